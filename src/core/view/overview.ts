import { compactionWarnings } from '../findings/compaction-warnings';
import type { Finding } from '../findings/findings';
import type { Thread } from '../lineage/conversations';
import type { Skipped } from '../model/exchange';
import { isBilled } from '../turns/bill';
import { totalsOf, type Totals } from '../turns/totals';
import type { Epoch, Turn, Verdict } from '../turns/turn';
import { unavoidableIn, type Unavoidable } from '../turns/unavoidable';
import { wastedSecondsOf } from '../turns/waiting';
import { worstTurnOf, type Scope } from './scope';

/** All that the sidebar shows. Totals, findings, turns and warnings are those of the chosen conversation, if any. */
export interface Overview {
  chosen: number | null;
  totals: Totals;
  conversations: ConversationRow[];
  findings: (Omit<Finding, 'evidence'> & { worstTurn: number })[];
  unavoidable: Unavoidable[];
  turns: TurnRow[];
  warnings: string[];
  skipped: Skipped[];
  skippedCount: number;
}

export interface ConversationRow {
  id: number;
  title: string;
  model: string | null;
  /** The start of its last request, in epoch milliseconds. */
  time: number | null;
  lastTurn: number;
  totals: Totals;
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
  usd: number | null;
  wastedUsd: number | null;
  wastedSeconds: number | null;
  isBilled: boolean;
  /** Set where the turn starts an epoch or changes its tools. */
  epoch?: Epoch;
}

const MOST_SKIPPED = 100;

export function overviewOf(all: Turn[], scope: Scope, skipped: Skipped[]): Overview {
  const { chosen, conversations, places, turns, findings } = scope;
  return {
    chosen: chosen?.id ?? null,
    totals: totalsOf(turns),
    conversations: conversations.map(({ id, title, turns: own }) => ({
      id,
      title,
      model: all[id - 1]?.prompt.model ?? null,
      time: own.at(-1)?.call.exchange.time ?? null,
      lastTurn: own.at(-1)?.n ?? id,
      totals: totalsOf(own),
    })),
    findings: findings.map((finding) => ({ ...finding, evidence: undefined, worstTurn: worstTurnOf(finding, all) })),
    unavoidable: unavoidableIn(turns, all),
    turns: turns.map((turn) => {
      const { n, verdict, lost, usd, wastedUsd, split, epoch, parent, faults } = turn;
      const isNews = parent !== null && (epoch.n > parent.epoch.n || epoch.toolChange !== null);
      const isBlank = verdict === 'unknown' && !turn.call.usage;
      const { prompt, read, written } = isBlank ? { prompt: 0, read: 0, written: 0 } : split;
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
        usd: isBlank ? null : usd,
        wastedUsd,
        wastedSeconds: wastedSecondsOf(turn),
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
