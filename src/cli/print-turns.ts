// The table of one conversation's turns.
import { count, dollars, waitingTime } from '../core/base/format';
import { TOOL_CHANGES, VERDICT_MARKS, VERDICT_NAMES } from '../core/view/labels';
import type { Report } from '../api/report';
import type { ReportedTurn } from '../core/view/report';
import { paint, printLine, printTable } from './terminal';

const VERDICT_STYLES = {
  hit: 'green',
  miss: 'red',
  uncached: 'yellow',
  failed: 'yellow',
  first: 'dim',
  reset: 'dim',
  unknown: 'dim',
} as const;

const THREADS = { main: '', subagent: 'subagent', fork: 'side request', side: 'side request' };

/** A longer run of turns that fared alike is shown by its first and last. */
const LONGEST_RUN = 10;

interface Row {
  /** Absent in the row that stands for the middle of a run. */
  turn?: ReportedTurn;
  cells: string[];
}

/** `titles` has, for each turn with a cause, the title of its finding. */
export function printTurns(turns: ReportedTurn[], report: Report, titles: Map<number, string>): void {
  const rows = runsOf(turns, titles).flatMap((run) => rowsOf(run, report, titles));
  printTable(
    ['turn', '', 'tokens', 'read', 'lost', 'wasted', ''],
    rows.map(({ cells }) => cells),
    (cell, row, column) => (column === 1 ? paint(VERDICT_STYLES[rows[row]?.turn?.verdict ?? 'first'], cell) : cell),
  );
  const errors = new Set<string>();
  for (const { n, error, message } of turns) {
    if (error && !errors.has(error)) printLine(`  Turn ${n}: ${message}`);
    if (error) errors.add(error);
  }
}

function runsOf(turns: ReportedTurn[], titles: Map<number, string>): ReportedTurn[][] {
  const isAlike = (a: ReportedTurn, b: ReportedTurn): boolean =>
    a.verdict === b.verdict && a.thread === b.thread && titles.get(a.n) === titles.get(b.n);
  const runs: ReportedTurn[][] = [];
  for (const turn of turns) {
    const run = runs.at(-1);
    if (run?.[0] && isAlike(run[0], turn)) run.push(turn);
    else runs.push([turn]);
  }
  return runs;
}

function rowsOf(run: ReportedTurn[], report: Report, titles: Map<number, string>): Row[] {
  const rowOf = (turn: ReportedTurn): Row => ({ turn, cells: cellsOf(turn, report, titles.get(turn.n)) });
  if (run.length <= LONGEST_RUN) return run.map(rowOf);
  const middle = { cells: ['…', `${count(run.length - 2)} more`, '', '', '', '', ''] };
  return [...run.slice(0, 1).map(rowOf), middle, ...run.slice(-1).map(rowOf)];
}

function cellsOf(turn: ReportedTurn, report: Report, title: string | undefined): string[] {
  const { n, verdict, tokens, cost } = turn;
  const isUnknown = verdict === 'unknown';
  const estimated = turn.basis === 'billed' ? '' : '~';
  return [
    String(n),
    `${VERDICT_MARKS[verdict]} ${VERDICT_NAMES[verdict]}`,
    isUnknown && tokens.output === null ? '?' : estimated + count(tokens.prompt),
    isUnknown ? '?' : estimated + count(tokens.read ?? tokens.predictedRead),
    tokens.lost ? count(tokens.lost) : '',
    tokens.lost + tokens.unreadWrite > 0 ? wasteOf(cost) : '',
    remarksOn(turn, report, title).join(' · '),
  ];
}

function wasteOf({ wastedUsd, wastedSeconds }: ReportedTurn['cost']): string {
  if (wastedSeconds !== null) return waitingTime(wastedSeconds);
  return wastedUsd === null ? '?' : dollars(wastedUsd);
}

function remarksOn(turn: ReportedTurn, { turns }: Report, title: string | undefined): string[] {
  const { n, parent, thread, epoch, diagnosis } = turn;
  // Turns of other conversations may lie between, and are not worth a remark.
  const skipsBack = parent !== null && parent < n - 1 && turns[n - 2]?.conversation === turn.conversation;
  const remarks = [
    title,
    THREADS[thread],
    skipsBack && `continues turn ${parent}`,
    epoch.toolChange && epoch.toolChange !== 'definitions' && TOOL_CHANGES[epoch.toolChange],
    diagnosis && `the provider says: ${diagnosis}`,
  ];
  return remarks.filter((remark) => typeof remark === 'string').filter((remark) => remark !== '');
}
