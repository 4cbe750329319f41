import { toolName } from '../apis/message';
import { capitalised } from '../base/format';
import type { Block } from '../model/block';
import type { Fault } from '../model/fault';
import { type History } from '../model/history';
import { isDiagnosed, RANK, rankOf, toolList, toolOf, type MissContext } from './miss-context';

export function toolSetChanged(miss: MissContext): Fault[] {
  const base = { cause: 'tool-set-changed', layer: 'tools' } as const;
  if (isDiagnosed(miss, 'tools')) {
    const message = 'The provider reports that the tools changed; this log does not hold them.';
    return [{ ...base, key: '', title: 'Tools changed', message, rank: RANK.behindText }];
  }
  const { before, edits } = miss.changes;
  if (!edits.some(toolOf)) return [];
  const { prompt, retoldBlocks } = miss.turn;
  // A deferred tool counts only once it is loaded, and from there on.
  const loaded = (system: Block[], messages: History): Block[] =>
    [...system, ...(messages.has('tool') ? messages.slice() : [])].filter(({ content }) => content.kind === 'tool');
  const sides = [
    { isDeferred: false, old: before.tools, fresh: prompt.tools },
    {
      isDeferred: true,
      old: loaded(before.system, before.messages),
      fresh: loaded(prompt.system, prompt.messages.take(retoldBlocks)),
    },
  ];
  return sides.flatMap(({ isDeferred, old, fresh }): Fault[] => {
    const added = onlyIn(fresh, old);
    const removed = onlyIn(old, fresh);
    const tools = [...added, ...removed];
    const ofSide = edits.filter((edit) => toolOf(edit) && (edit.row.layer !== 'tools') === isDeferred);
    const edit = ofSide.find((one) => tools.includes(toolOf(one) ?? '')) ?? ofSide.at(-1);
    if (!tools.length || !edit) return [];
    const told = (names: string[], verb: string): string[] =>
      names.length
        ? [`${isDeferred ? 'the loaded ' : ''}${toolList(names)} ${names.length > 1 ? 'were' : 'was'} ${verb}`]
        : [];
    const damage = isDeferred ? 'the history after the place where it was loaded' : 'everything from the tools on';
    const message = `${capitalised([...told(added, 'added'), ...told(removed, 'removed')].join(', and '))}, which loses ${damage}.`;
    const title =
      added.length && removed.length
        ? 'Tool set changed'
        : `${tools.length > 1 ? 'Tools' : 'Tool'} ${added.length ? 'added' : 'removed'}`;
    return [{ ...base, key: tools.toSorted().join(), title, message, tools, rank: rankOf(edit, miss) }];
  });
}

function onlyIn(blocks: Block[], others: Block[]): string[] {
  const known = new Set(others.map(toolName));
  return blocks.map(toolName).filter((name) => !known.has(name));
}
