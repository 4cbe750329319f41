import { isBilled } from '../bill';
import type { Epoch } from '../epoch';
import type { Skipped } from '../exchange';
import type { Finding } from '../findings';
import { threadingOf, type Thread } from '../lineage/conversations';
import { compactionWarnings } from '../loadout/compaction';
import { totalsOf, type Totals } from '../totals';
import type { Turn, Verdict } from '../turn';

/** All that the sidebar shows of a log. */
export interface Overview {
  totals: Totals;
  conversations: { id: number; title: string; model: string | null; totals: Totals }[];
  findings: Omit<Finding, 'evidence'>[];
  turns: TurnRow[];
  warnings: string[];
  skipped: Skipped[];
  skippedCount: number;
}

export interface TurnRow {
  n: number;
  conversation: number;
  thread: Thread;
  verdict: Verdict;
  /** The cause, in a few words. */
  title?: string;
  prompt: number;
  read: number;
  written: number;
  lost: number;
  isBilled: boolean;
  /** Set where the turn starts an epoch or changes its tools. */
  epoch?: Epoch;
}

const MOST_SKIPPED = 100;

export function overviewOf(turns: Turn[], findings: Finding[], skipped: Skipped[]): Overview {
  const { conversations, places } = threadingOf(turns);
  return {
    totals: totalsOf(turns),
    conversations: conversations.map(({ id, title, turns: own }) => ({
      id,
      title,
      model: turns[id - 1]?.prompt.model ?? null,
      totals: totalsOf(own),
    })),
    findings: findings.map((finding) => ({ ...finding, evidence: undefined })),
    turns: turns.map((turn) => {
      const { n, verdict, lost, split, epoch, parent, faults } = turn;
      const isNews = parent !== null && (epoch.n > parent.epoch.n || epoch.toolChange !== null);
      const { prompt, read, written } = split;
      const place = places.get(turn) ?? { conversation: n, thread: 'main' };
      return {
        n,
        ...place,
        verdict,
        title: faults[0]?.title,
        prompt,
        read,
        written,
        lost,
        isBilled: isBilled(turn),
        epoch: isNews ? epoch : undefined,
      };
    }),
    warnings: compactionWarnings(turns).map(({ message }) => message),
    skipped: skipped.slice(0, MOST_SKIPPED),
    skippedCount: skipped.length,
  };
}

/** When the entry that the newest turn of a dialogue left will lapse, in epoch milliseconds. */
export function expiryOf(turns: Turn[]): number | null {
  const turn = turns.findLast(({ cache, call }) => cache.cached > 0 && !call.hints.subagent);
  const [time, ttl] = [turn?.call.exchange.time, turn?.cache.writes.at(-1)?.ttl];
  return time === undefined || ttl === undefined || !Number.isFinite(ttl) ? null : time + ttl * 1000;
}

/** Where previous, next and next miss lead from a turn. They stay in its conversation, and pass over side calls. */
export function neighboursOf(
  turns: Turn[],
  n: number,
): { previous: number | null; next: number | null; nextMiss: number | null } {
  const { places } = threadingOf(turns);
  const own = places.get(turns[n - 1] as Turn);
  const line = turns.filter((turn) => {
    const place = places.get(turn);
    return place?.conversation === own?.conversation && (place?.thread !== 'side' || own?.thread === 'side');
  });
  const misses = turns.filter((turn) => turn.n !== n && (turn.verdict === 'miss' || turn.lost > 0));
  return {
    previous: line.findLast((turn) => turn.n < n)?.n ?? null,
    next: line.find((turn) => turn.n > n)?.n ?? null,
    nextMiss: (misses.find((turn) => turn.n > n) ?? misses[0])?.n ?? null,
  };
}
