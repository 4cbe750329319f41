import { plural } from '../../src/core/format';
import { TOOL_CHANGES } from '../../src/core/view/labels';
import type { Overview, TurnRow } from '../../src/core/view/overview';

export type Row =
  | { kind: 'turn'; turn: TurnRow }
  | { kind: 'group'; id: number; text: string; isOpen: boolean }
  | { kind: 'heading' | 'epoch'; text: string };

/** The lines of the turn list. Healthy subagents and side calls fold into one line, unless `opened` names them. */
export function rowsOf(turns: TurnRow[], conversations: Overview['conversations'], opened: Set<number>): Row[] {
  const titles = new Map(conversations.map(({ id, title }) => [id, title]));
  const ordered = titles.size ? turns.toSorted((a, b) => a.conversation - b.conversation) : turns;
  const rows: Row[] = [];
  let wasNewEpoch = false;
  for (let i = 0; i < ordered.length;) {
    const turn = ordered[i] as TurnRow;
    const title = titles.get(turn.conversation);
    if (title !== undefined && turn.conversation !== ordered[i - 1]?.conversation)
      rows.push({ kind: 'heading', text: title });
    let end = i;
    while (
      isFoldable(ordered[end]) &&
      ordered[end]?.thread === turn.thread &&
      ordered[end]?.conversation === turn.conversation
    )
      end++;
    if (end - i > 1) {
      const isOpen = opened.has(turn.n);
      const text = turn.thread === 'side' ? plural(end - i, 'side call') : `subagent · ${plural(end - i, 'turn')}`;
      rows.push({ kind: 'group', id: turn.n, text, isOpen });
      if (isOpen) for (const one of ordered.slice(i, end)) rows.push({ kind: 'turn', turn: one });
      i = end;
      continue;
    }
    // A prefix that changes on every turn gets one line, not one for each.
    if (turn.epoch && !(wasNewEpoch && !turn.epoch.toolChange))
      rows.push({ kind: 'epoch', text: epochText(turn.epoch) });
    if (turn.thread === 'main') wasNewEpoch = turn.epoch !== undefined;
    rows.push({ kind: 'turn', turn });
    i++;
  }
  return rows;
}

function isFoldable(turn: TurnRow | undefined): boolean {
  return (
    (turn?.thread === 'side' || turn?.thread === 'subagent') && turn.verdict !== 'miss' && turn.verdict !== 'failed'
  );
}

function epochText({ n, tools, system, toolChange }: NonNullable<TurnRow['epoch']>): string {
  if (toolChange && toolChange !== 'definitions') return TOOL_CHANGES[toolChange];
  return `epoch ${n} · ${toolChange ? `tools ${tools?.slice(0, 4)}` : `system ${system?.slice(0, 4)}`}`;
}
