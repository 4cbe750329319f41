// What a request changes in the cache.
import { memoised } from '../base/memoise';
import { isExpired, type Lease, type Reader } from './entries';
import { sizeAt } from './sizes';
import { withEntry, withLease, type Stored } from './stored';

/** A stretch of positions that a request stores, and for how many seconds. */
export interface Stretch {
  from: number;
  to: number;
  ttl: number;
}

/** All leases of one length that have run out are one, so that they make one range. */
const lapsed = memoised((ttl): Lease => ({ ttl: Number(ttl), used: -Infinity }));

/** Renews every entry up to position `hit`, and writes those of the stretches that are not there already. */
export function afterRequest(before: Stored, hit: number, stretches: Stretch[], reader: Reader): Stored {
  const { timing, rules } = reader;
  const leases: Lease[] = [];
  const leaseOf = (ttl: number): Lease => {
    const known = leases.find((one) => one.ttl === ttl);
    const lease = known ?? { ttl, used: timing.time };
    if (!known) leases.push(lease);
    return lease;
  };

  let renewed = before.leases;
  for (const { start, value } of before.leases.within(1, Infinity)) {
    const isLive = value && !isExpired(value, reader);
    if (!isLive) renewed = renewed.setFrom(start, value && lapsed(`${value.ttl}`));
    else if (start > hit) renewed = renewed.setFrom(start, value);
    else renewed = renewed.setFrom(start, leaseOf(value.ttl)).setFrom(hit + 1, value);
  }
  let stored = { ...before, leases: renewed };

  for (const stretch of stretches) {
    const write = { writer: timing, mayBeShort: stretch !== stretches.at(-1) };
    for (const { start, end, value } of stored.leases.within(stretch.from, stretch.to)) {
      const isLive = value && !isExpired(value, reader);
      // In a cache that stores everywhere, one lease covers many writes, and all of them are there.
      const there = isLive && stored.writes.get(end);
      if (there && end <= hit) continue;
      const from = there ? Math.max(start, hit + 1) : start;
      const isKept =
        there &&
        value.ttl >= stretch.ttl &&
        (write.mayBeShort || !there.mayBeShort || !isShort(before, end, rules.minimum));
      stored = isKept
        ? withLease(stored, from, end, leaseOf(value.ttl))
        : withEntry(stored, from, end, write, leaseOf(stretch.ttl));
    }
  }
  return stored;
}

function isShort({ measures }: Stored, position: number, minimum: number): boolean {
  return sizeAt(measures, position) < minimum;
}
