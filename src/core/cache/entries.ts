import type { Rules } from '../providers/provider';

/** A stored prefix. */
export interface Entry extends Lease {
  writer: Timing;
}

/** How long an entry lives. Times are epoch milliseconds, and undefined in a log without times. */
export interface Lease {
  /** Seconds. */
  ttl: number;
  /** The start of the request that last wrote or read it. */
  used?: number;
}

export interface Timing {
  n: number;
  time?: number;
  /** Whether `time` is known to a fraction of a second. */
  isExact: boolean;
  firstByteMs?: number;
}

export type EntryState = 'live' | 'expired' | 'pending';

/** The request that meets an entry. */
export interface Reader {
  timing: Timing;
  rules: Rules;
  /** Whether it goes on from the reply of an earlier turn, which then cannot be concurrent. */
  continues: (n: number) => boolean;
}

export function isExpired({ ttl, used }: Lease, { timing: { time }, rules }: Reader): boolean {
  return time !== undefined && used !== undefined && time - used > lifetime(ttl, rules) * 1000;
}

export function stateOf(entry: Entry, reader: Reader): EntryState {
  const { timing: now, continues } = reader;
  if (now.time === undefined) return 'live';
  if (isExpired(entry, reader)) return 'expired';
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
