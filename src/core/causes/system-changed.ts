import { quote } from '../base/format';
import { isHeading } from '../base/prose';
import type { PromptEdit } from '../diff/changes';
import { isRespaced } from '../diff/text';
import type { Block } from '../model/block';
import type { Fault } from '../model/fault';
import { areBlocksShuffled } from './lines-reordered';
import { describeChange, isDiagnosed, located, RANK, type MissContext } from './miss-context';

/** A heading further above a change than this does not name it. */
const LINES_TO_HEADING = 12;

export function systemChanged(miss: MissContext): Fault[] {
  const base = { cause: 'system-changed', key: '', title: 'System prompt changed' } as const;
  if (isDiagnosed(miss, 'system')) {
    const message = 'The provider reports that the system prompt changed; this log does not hold it.';
    return [{ ...base, message, rank: RANK.behindText, layer: 'system' }];
  }
  const edit = miss.changes.edits.find(({ row, nature }) => row.layer === 'system' && nature === 'other');
  if (!edit || areBlocksShuffled(miss)) return [];
  const heading = headingAbove(edit);
  const message = isResplit(miss.changes.before.system, miss.turn.prompt.system)
    ? 'The system prompt has the same text, but is split into other blocks.'
    : `The system prompt changed${heading ? ` under ${quote(heading, 40)}` : ''}: ${describeChange(edit)}.`;
  return [{ ...base, key: heading ?? '', message, ...located(edit, miss) }];
}

function headingAbove({ change }: PromptEdit): string | undefined {
  const above = change.left.split('\n').slice(0, -1).slice(-LINES_TO_HEADING);
  return above.findLast(isHeading)?.replace(/^#+ |:\s*$/g, '');
}

function isResplit(before: Block[], after: Block[]): boolean {
  const joined = (blocks: Block[]): string => blocks.map(({ content }) => content.text).join('');
  return before.length !== after.length && isRespaced(joined(before), joined(after));
}
