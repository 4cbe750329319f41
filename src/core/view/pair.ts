import { withoutBill, type Call } from '../apis/call';
import type { Finding } from '../findings/findings';
import { retoldBlocksOf } from '../lineage/lineage';
import type { Session } from '../session';
import type { Turn } from '../turns/turn';

/** Two turns to compare. */
export interface Pair {
  /** Null for a turn that continues no other. */
  earlier: Turn | null;
  later: Turn;
  /** The two are not parent and child, so `later` is judged as if it had been sent right after `earlier`. */
  isSupposed: boolean;
  /** The findings of the whole log. */
  findings: Finding[];
}

export function pairOf(session: Session, n: number, against?: number, findings = session.findings()): Pair {
  const turns = session.turns();
  const turnAt = (number: number): Turn => {
    const turn = turns[number - 1];
    if (!turn) throw new Error(`There is no turn ${number}: the log has ${turns.length}.`);
    return turn;
  };
  const later = turnAt(n);
  const natural = later.parent ?? later.sibling;
  if (against === undefined || against === natural?.n) return { earlier: natural, later, isSupposed: false, findings };

  const earlier = turnAt(against);
  const replay = session.blankAnalysis();
  const parent = replay.addLinked(
    unbilled(earlier),
    earlier.prompt,
    { parent: null, retoldBlocks: 0, reset: false },
    against,
  );
  const retoldBlocks = retoldBlocksOf(earlier.prompt.messages, later.prompt.messages);
  return {
    earlier: parent,
    later: replay.addLinked(unbilled(later), later.prompt, { parent, retoldBlocks, reset: false }, n),
    isSupposed: true,
    findings,
  };
}

/** The turns to compare for two request files: the last of each. */
export function filePair(turns: Turn[], earlier: string, later: string): { turn: number; against: number } {
  const [against = 0, turn = 0] = [earlier, later].map((file) => {
    const found = turns.findLast(({ call }) => call.exchange.source.file === file);
    if (!found) throw new Error(`${file} is not a file that holds a request.`);
    return found.n;
  });
  return { turn, against };
}

/** The turn worth showing first: a miss, else any other loss, else the last turn. */
export function telling(turns: Turn[], which: 'first' | 'latest'): Turn | undefined {
  const ordered = which === 'first' ? turns : turns.toReversed();
  return (
    ordered.find(({ verdict }) => verdict === 'miss') ??
    ordered.find(({ lost }) => lost > 0) ??
    ordered.find(({ verdict, faults }) => verdict !== 'uncached' && faults.length > 0) ??
    turns.findLast(({ parent }) => parent) ??
    turns.at(-1)
  );
}

/** A bill and a time belong to the order in which the requests really came. */
function unbilled({ call }: Turn): Call {
  return {
    ...withoutBill(call),
    failed: false,
    exchange: { ...call.exchange, time: undefined },
  };
}
