// Puts the map's turns into rows, with labelled lines between them. It imports no analysis, so a webview can bundle it.
import { duration, shortCount } from '../base/format';
import { groupBy } from '../base/group';
import { sumUsd } from '../cache/cost';
import type { MapTurn, MapView, Pause, Waste } from './map';

/** A labelled line, which stands before a turn. */
export interface Note {
  kind: 'conversation' | 'compaction' | 'pause' | 'finding';
  turn: MapTurn;
  title: string;
  detail: string;
  finding?: string;
  /** The turns whose waste it explains. */
  misses: MapTurn[];
}

/** One turn, or the folded turns of a subagent. */
export interface TurnsRow {
  turns: [MapTurn, ...MapTurn[]];
  /** For a subagent of several turns, the number of the first. */
  group?: number;
}

export type MapRow = TurnsRow | Note;

export interface Filter {
  text: string;
  /** The turns at which the text enters the prompt, once the log has been searched. */
  found: number[];
  isOnlyMisses: boolean;
}

/** A finding that comes back after more turns than this is labelled again. */
const LONGEST_GAP = 8;

export function isNote(row: MapRow): row is Note {
  return 'kind' in row;
}

export function isWasteful({ verdict, lost, wastedUsd }: MapTurn): boolean {
  return verdict === 'miss' || lost > 0 || (wastedUsd ?? 0) > 0;
}

/** The turns that pass a filter, one conversation after the other. */
export function shownTurns({ turns, findings }: MapView, { text, found, isOnlyMisses }: Filter): MapTurn[] {
  const sought = text.trim().toLowerCase();
  const has = (words: string): boolean => words.toLowerCase().includes(sought);
  const causes = new Set(findings.filter(({ title, cause }) => has(title) || has(cause)).map(({ id }) => id));
  const holders = new Set(found);
  const matches = (turn: MapTurn): boolean =>
    has(turn.label.text) || causes.has(turn.finding ?? '') || holders.has(turn.n);
  const passing = turns.filter((turn) => (!isOnlyMisses || isWasteful(turn)) && (!sought || matches(turn)));
  return [...groupBy(passing, ({ conversation }) => conversation).values()].flat();
}

/** The lines between some turns, in their order. */
export function notesOf(view: MapView, turns: MapTurn[]): Note[] {
  const findingTitles = new Map(view.findings.map(({ id, title }) => [id, title]));
  const conversationTitles = new Map(view.conversations.map(({ id, title }) => [id, title]));
  const hasHeadings = view.chosen === null && view.conversations.length > 1;
  const notes: Note[] = [];
  let latest: { note: Note; index: number } | undefined;
  for (const [index, turn] of turns.entries()) {
    const { conversation, compactedFrom, pause, finding } = turn;
    if (hasHeadings && conversation !== turns[index - 1]?.conversation) {
      const title = conversationTitles.get(conversation) ?? '';
      notes.push({ kind: 'conversation', turn, title, detail: '', misses: [] });
      latest = undefined;
    }
    if (pause && (pause.hasExpired || turn.thread === 'main')) notes.push(pauseNote(turn, pause));
    if (compactedFrom !== undefined) {
      const detail = `${shortCount(compactedFrom)} to ${shortCount(turn.prompt)} tokens`;
      notes.push({ kind: 'compaction', turn, title: 'Compacted', detail, misses: [] });
    }
    if (finding === undefined || pause?.hasExpired) continue;

    if (latest?.note.finding === finding && index - latest.index <= LONGEST_GAP) {
      latest.note.misses.push(turn);
      latest.index = index;
    } else {
      const title = findingTitles.get(finding) ?? '';
      latest = { note: { kind: 'finding', turn, title, detail: turn.subject ?? '', finding, misses: [turn] }, index };
      notes.push(latest.note);
    }
  }
  return notes;
}

function pauseNote(turn: MapTurn, { seconds, lifetime, hasExpired }: Pause): Note {
  const wholeMinutes = seconds < 60 ? seconds : Math.round(seconds / 60) * 60;
  // Rounding must not hide that the pause was longer than the lifetime.
  const idle = wholeMinutes === lifetime ? seconds : wholeMinutes;
  const note: Note = { kind: 'pause', turn, title: `Idle for ${duration(idle)}`, detail: '', misses: [] };
  if (!hasExpired) return note;
  const detail = lifetime === null ? 'the cache probably expired' : `the cache lasts ${duration(lifetime)}`;
  return { ...note, detail, misses: [turn] };
}

/** `isOpen` tells whether a subagent's turns are unfolded. */
export function rowsOf(turns: MapTurn[], notes: Note[], isOpen: (group: number) => boolean): MapRow[] {
  const notesByTurn = groupBy(notes, ({ turn }) => turn);
  const notesAt = (turn: MapTurn): Note[] => notesByTurn.get(turn) ?? [];
  const rows: MapRow[] = [];
  for (const run of runsOf(turns)) {
    const group = run.length > 1 ? run[0].n : undefined;
    if (group === undefined || isOpen(group)) {
      for (const turn of run) rows.push(...notesAt(turn), { turns: [turn], group });
    } else {
      const inside = run.slice(1).flatMap(notesAt);
      rows.push(...notesAt(run[0]), ...inside.filter(({ misses }) => misses.length > 0), { turns: run, group });
    }
  }
  return rows;
}

/** A subagent's consecutive turns are one run, and every other turn is a run of its own. */
function runsOf(turns: MapTurn[]): TurnsRow['turns'][] {
  const runs: TurnsRow['turns'][] = [];
  for (const turn of turns) {
    const run = runs.at(-1);
    const continues = run?.[0].thread === 'subagent' && run[0].conversation === turn.conversation;
    if (continues && turn.thread === 'subagent') run.push(turn);
    else runs.push([turn]);
  }
  return runs;
}

export function totalWaste(turns: Waste[]): Waste {
  const timed = turns.filter(({ wastedSeconds }) => wastedSeconds !== null);
  return {
    lost: turns.reduce((sum, { lost }) => sum + lost, 0),
    wastedUsd: sumUsd(turns.map(({ wastedUsd }) => wastedUsd)),
    wastedSeconds: timed.length > 0 ? timed.reduce((sum, { wastedSeconds }) => sum + (wastedSeconds ?? 0), 0) : null,
  };
}

/** The nearest miss after or before a turn. The search wraps around. */
export function missFrom(turns: MapTurn[], from: number | null, direction: 'next' | 'previous'): MapTurn | undefined {
  const ordered = direction === 'next' ? turns : turns.toReversed();
  const index = ordered.findIndex(({ n }) => n === from);
  return ordered.slice(index + 1).find(isWasteful) ?? ordered.find(isWasteful);
}
