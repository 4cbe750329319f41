import type { Rules } from '../providers/provider';

/** What is known of the prompt up to one block. */
export interface Prefix {
  size: number;
  isBilled: boolean;
  entry: Entry | undefined;
  /** A request ended here, or two requests parted here. */
  isUnit: boolean;
  /** The marked request that ended here, and how many tokens its server tools left stored, if its bill tells. */
  asked?: { timing: Timing; stored?: number };
}

/** A stored prefix. Times are epoch milliseconds, and undefined in a log without times. */
export interface Entry {
  /** Seconds. */
  ttl: number;
  /** The start of the request that last wrote or read it. */
  used?: number;
  writer: Timing;
}

export interface Timing {
  n: number;
  time?: number;
  /** Whether `time` is known to a fraction of a second. */
  isExact: boolean;
  firstByteMs?: number;
}

export type EntryState = 'live' | 'expired' | 'pending';

/** `continues` says whether the request goes on from the reply of an earlier turn, which then cannot be concurrent. */
export function stateOf(entry: Entry, now: Timing, rules: Rules, continues: (n: number) => boolean): EntryState {
  if (now.time === undefined) return 'live';
  if (entry.used !== undefined && now.time - entry.used > lifetime(entry.ttl, rules) * 1000) return 'expired';
  const { n, time, firstByteMs, isExact } = entry.writer;
  if (time === undefined || !isExact || !now.isExact) return 'live';
  const isEarly = firstByteMs === undefined ? now.time === time : now.time < time + firstByteMs;
  return isEarly && !continues(n) ? 'pending' : 'live';
}

/** Predictions for a best-effort cache are an upper bound: a day with the usual retention, an hour in memory. */
function lifetime(ttl: number, rules: Rules): number {
  if (rules.longestTtl === undefined) return ttl;
  return ttl < rules.ttl ? 3600 : rules.longestTtl;
}
