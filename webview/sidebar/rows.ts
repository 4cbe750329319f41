// Folds turns into the rows of the list.
import type { TurnEvent, TurnRow } from '../../src/core/view/overview';
import { isMiss } from '../../src/core/view/steps';
import { hasWaste } from './words';

/** Turns in a row that are alike. */
export interface Run {
  kind: 'hits' | 'misses' | 'subagent' | 'side' | 'single';
  turns: [TurnRow, ...TurnRow[]];
}

export type Row =
  | { kind: 'turn'; key: string; turn: TurnRow; parent?: string }
  | { kind: 'run'; key: string; run: Run; isExpanded: boolean }
  | { kind: 'event'; key: string; event: TurnEvent; isDivider: true }
  | { kind: 'title'; key: string; conversation: number; text: string };

const SHORTEST: Record<Run['kind'], number> = { hits: 3, misses: 3, subagent: 2, side: 2, single: Infinity };

/** `apart` is a turn that stays out of any run, as the newest one of a live log does. */
export function runsOf(turns: TurnRow[], apart?: number): Run[] {
  const runs: Run[] = [];
  for (const turn of turns) {
    const kind = turn.n === apart ? 'single' : kindOf(turn);
    const run = runs.at(-1);
    if (run?.kind === kind && continues(run, turn)) run.turns.push(turn);
    else runs.push({ kind, turns: [turn] });
  }
  return runs;
}

function kindOf(turn: TurnRow): Run['kind'] {
  if (isMiss(turn) || hasWaste(turn)) return 'misses';
  if (turn.verdict === 'failed') return 'single';
  if (turn.thread !== 'main') return turn.thread === 'subagent' ? 'subagent' : 'side';
  return turn.verdict === 'hit' && turn.label.kind !== 'summary' ? 'hits' : 'single';
}

function continues({ kind, turns: [first] }: Run, turn: TurnRow): boolean {
  if (turn.conversation !== first.conversation) return false;
  if (kind === 'misses') return turn.finding === first.finding && isMiss(turn) === isMiss(first);
  return kind !== 'hits' || turn.event === undefined;
}

export function isFoldable({ kind, turns }: Run): boolean {
  return turns.length >= SHORTEST[kind];
}

export function keyOfRun({ turns: [first] }: Run): string {
  return `run ${first.n}`;
}

export function keyOfTurn(n: number): string {
  return `turn ${n}`;
}

/** `titles` has the conversations whose turns get a title above them. */
export function rowsOf(runs: Run[], titles: Map<number, string>, isExpanded: (run: Run) => boolean): Row[] {
  const rows: Row[] = [];
  let conversation: number | undefined;
  const addTurn = (turn: TurnRow, parent?: string): void => {
    if (turn.event && !(parent && rows.at(-1)?.key === parent)) rows.push(eventRow(turn, turn.event));
    rows.push({ kind: 'turn', key: keyOfTurn(turn.n), turn, parent });
  };
  for (const run of runs) {
    const [first] = run.turns;
    const title = first.conversation === conversation ? undefined : titles.get(first.conversation);
    conversation = first.conversation;
    if (title !== undefined) rows.push({ kind: 'title', key: `title ${conversation}`, conversation, text: title });
    if (!isFoldable(run)) {
      for (const turn of run.turns) addTurn(turn);
      continue;
    }
    if (first.event) rows.push(eventRow(first, first.event));
    rows.push({ kind: 'run', key: keyOfRun(run), run, isExpanded: isExpanded(run) });
    if (isExpanded(run)) for (const turn of run.turns) addTurn(turn, keyOfRun(run));
  }
  return rows;
}

function eventRow({ n }: TurnRow, event: TurnEvent): Row {
  return { kind: 'event', key: `event ${n}`, event, isDivider: true };
}
