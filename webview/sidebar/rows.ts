import { plural } from '../../src/core/base/format';
import { TOOL_CHANGES } from '../../src/core/view/labels';
import type { Overview, TurnRow } from '../../src/core/view/overview';
import { isMiss } from '../../src/core/view/steps';

export type Row =
  | { kind: 'turn'; key: string; turn: TurnRow }
  | { kind: 'group'; key: string; id: number; text: string; isOpen: boolean }
  | { kind: 'heading'; key: string; id: number; text: string }
  | { kind: 'epoch'; key?: undefined; text: string };

interface Folding {
  /** The groups that the user has opened or closed, by their first turn. */
  toggled: Record<number, boolean>;
  selected: number | null;
}

/**
 * The lines of the turn list. Healthy subagents and side calls fold into one line, unless it was opened or holds the
 * selected turn. Without `folding` the turns are a selection, which gets neither folds nor epoch lines.
 */
export function rowsOf(turns: TurnRow[], conversations: Overview['conversations'], folding: Folding | null): Row[] {
  const titles = new Map(conversations.map(({ id, title }) => [id, title]));
  const ordered = titles.size ? turns.toSorted((a, b) => a.conversation - b.conversation) : turns;
  const rows: Row[] = [];
  let wasNewEpoch = false;
  for (let i = 0; i < ordered.length;) {
    const turn = ordered[i] as TurnRow;
    const title = titles.get(turn.conversation);
    if (title !== undefined && turn.conversation !== ordered[i - 1]?.conversation)
      rows.push({ kind: 'heading', key: `conversation ${turn.conversation}`, id: turn.conversation, text: title });
    let end = i;
    while (
      isFoldable(ordered[end]) &&
      ordered[end]?.thread === turn.thread &&
      ordered[end]?.conversation === turn.conversation
    )
      end++;
    if (folding && end - i > 1) {
      const group = ordered.slice(i, end);
      const isOpen = folding.toggled[turn.n] || group.some(({ n }) => n === folding.selected);
      const text = turn.thread === 'side' ? plural(end - i, 'side call') : `subagent · ${plural(end - i, 'turn')}`;
      rows.push({ kind: 'group', key: `group ${turn.n}`, id: turn.n, text, isOpen });
      if (isOpen) for (const one of group) rows.push(turnRow(one));
      i = end;
      continue;
    }
    // A prefix that changes on every turn gets one line, not one for each.
    if (folding && turn.epoch && !(wasNewEpoch && !turn.epoch.toolChange))
      rows.push({ kind: 'epoch', text: epochText(turn.epoch) });
    if (turn.thread === 'main') wasNewEpoch = turn.epoch !== undefined;
    rows.push(turnRow(turn));
    i++;
  }
  return rows;
}

function turnRow(turn: TurnRow): Row {
  return { kind: 'turn', key: `turn ${turn.n}`, turn };
}

function isFoldable(turn: TurnRow | undefined): boolean {
  return (turn?.thread === 'side' || turn?.thread === 'subagent') && !isMiss(turn) && turn.verdict !== 'failed';
}

function epochText({ n, tools, system, toolChange }: NonNullable<TurnRow['epoch']>): string {
  if (toolChange && toolChange !== 'definitions') return TOOL_CHANGES[toolChange];
  return `epoch ${n} · ${toolChange ? `tools ${tools?.slice(0, 4)}` : `system ${system?.slice(0, 4)}`}`;
}
