import { withoutBill, type Call } from '../apis/call';
import { promptSize } from '../cache/simulator';
import { modelChanged } from '../causes/model-changed';
import { outlineBetween } from '../diff/changes';
import type { Finding } from '../findings/findings';
import { retoldBlocksOf } from '../lineage/lineage';
import type { Session } from '../session';
import { billOf } from '../turns/bill';
import type { Turn } from '../turns/turn';
import { worstTurnOf } from './scope';

/** Two turns to compare. */
export interface Pair {
  /** Null for a turn that continues no other. */
  earlier: Turn | null;
  later: Turn;
  /** The two are not parent and child, so `later` is judged as if it had been sent right after `earlier`. */
  isSupposed: boolean;
  /** The same two turns as the log has them, with their bills and times. */
  logged: { earlier: Turn | null; later: Turn };
  /** The findings of the whole log. */
  findings: Finding[];
}

/** Long enough for the earlier turn's entry to be ready, and too short for any to expire. */
const SUPPOSED_GAP_MS = 60_000;

export function pairOf(session: Session, n: number, against?: number, findings = session.findings()): Pair {
  const turns = session.turns();
  const turnAt = (number: number): Turn => {
    const turn = turns[number - 1];
    if (!turn) throw new Error(`There is no turn ${number}: the log has ${turns.length}.`);
    return turn;
  };
  const later = turnAt(n);
  const natural = later.parent ?? later.sibling;
  if (against === undefined || against === natural?.n) {
    const logged = { earlier: natural, later };
    return { ...logged, isSupposed: false, logged, findings };
  }
  const earlier = turnAt(against);
  return { ...supposed(session, earlier, later), isSupposed: true, logged: { earlier, later }, findings };
}

/** Sends one turn and then the other to an empty cache. They keep their sizes, and lose their bills. */
function supposed(session: Session, earlier: Turn, later: Turn): { earlier: Turn; later: Turn } {
  const replay = session.blankAnalysis();
  const time = later.call.exchange.time ?? earlier.call.exchange.time;
  const first = replay.addLinked(
    resent(earlier, time === undefined ? undefined : time - SUPPOSED_GAP_MS),
    earlier.prompt,
    { parent: null, retoldBlocks: 0, reset: false },
    earlier.n,
    earlier.cache.sizes,
  );
  const retoldBlocks = retoldBlocksOf(earlier.prompt.messages, later.prompt.messages);
  const link = { parent: first, retoldBlocks, reset: false };
  const second = replay.addLinked(resent(later, time), later.prompt, link, later.n, later.cache.sizes);

  const lacksMessages = [earlier, later].some(({ prompt }) => prompt.missing.includes('messages'));
  // Another model reads nothing of the earlier prompt, however long that is.
  const changes = { ...outlineBetween(first, second, retoldBlocks), edits: [] };
  const switched = modelChanged({ turn: second, earlier: first, changes, read: 0, isUncovered: false });
  if (switched.length > 0) {
    const others = second.faults.filter(({ cause }) => cause !== 'model-changed' && cause !== 'below-minimum');
    const lost = lacksMessages ? resentTokens(earlier, later) : second.lost;
    const bill = billOf(second, { lost }, session.prices);
    return { earlier: first, later: { ...second, ...bill, verdict: 'miss', faults: [...switched, ...others], lost } };
  }
  // With no bill and no messages, nothing shows what would have been read.
  if (lacksMessages && !second.mismatch) {
    return { earlier: first, later: { ...second, verdict: 'unknown', faults: [], lost: 0, wastedUsd: 0 } };
  }
  return { earlier: first, later: second };
}

/** Where a log has no messages, a turn is known to repeat only the prompts that it continues. */
function resentTokens(earlier: Turn, later: Turn): number {
  let turn: Turn | null = later;
  while (turn && turn !== earlier && !turn.reset) turn = turn.parent;
  return turn === earlier ? Math.min(promptSize(earlier.cache), promptSize(later.cache)) : 0;
}

function resent({ call }: Turn, time: number | undefined): Call {
  const exchange = { ...call.exchange, time, firstByteMs: undefined, durationMs: undefined };
  return { ...withoutBill(call), failed: false, exchange };
}

/** The turns to compare for two request files: the last of each. */
export function filePair(turns: Turn[], earlier: string, later: string): { turn: number; against: number } {
  const lastTurnOf = (file: string): number => {
    const found = turns.findLast(({ call }) => call.exchange.source.file === file);
    if (!found) throw new Error(`${file} is not a file that holds a request.`);
    return found.n;
  };
  const against = lastTurnOf(earlier);
  return { turn: lastTurnOf(later), against };
}

/** The turn on which the costliest finding cost the most. In a log with no finding, the last turn. */
export function costliestTurn(turns: Turn[], findings: Finding[]): number | undefined {
  const causes = findings.filter(({ hidden }) => !hidden);
  const costliest = causes.toSorted((a, b) => (b.wastedUsd ?? 0) - (a.wastedUsd ?? 0) || b.lost - a.lost)[0];
  return costliest ? worstTurnOf(costliest, turns) : lastTurn(turns)?.n;
}

/** The latest miss, else the latest turn with any other loss or fault, else the last turn. */
export function latestMiss(turns: Turn[]): Turn | undefined {
  return (
    turns.findLast(({ verdict }) => verdict === 'miss') ??
    turns.findLast(({ lost }) => lost > 0) ??
    turns.findLast(({ faults }) => faults.length > 0) ??
    lastTurn(turns)
  );
}

function lastTurn(turns: Turn[]): Turn | undefined {
  return turns.findLast(({ parent }) => parent) ?? turns.at(-1);
}
