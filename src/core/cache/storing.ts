// What a request changes in the cache.
import { memoised } from '../base/memoise';
import { isExpired, type Lease, type Reader } from './entries';
import { sizeAt } from './sizes';
import type { Stored, Write } from './stored';

/** A stretch of positions that a request stores, and for how many seconds. */
export interface Stretch {
  from: number;
  to: number;
  ttl: number;
}

/** All leases of one length that have run out are one, so that they make one range. */
const lapsed = memoised((ttl): Lease => ({ ttl: Number(ttl), used: -Infinity }));

/** Renews every entry up to position `hit`, and writes those of the stretches that are not there already. */
export function applyRequest(stored: Stored, hit: number, stretches: Stretch[], reader: Reader): void {
  const update = new Update(stored, hit, reader);
  update.renew();
  for (const stretch of stretches) update.write(stretch, stretch !== stretches.at(-1));
}

class Update {
  private readonly freshLeases: Lease[] = [];

  constructor(
    private readonly stored: Stored,
    private readonly hit: number,
    private readonly reader: Reader,
  ) {}

  renew(): void {
    const { stored, hit, reader } = this;
    let { leases } = stored;
    for (const { start, value } of leases.within(1, Infinity)) {
      const isLive = value && !isExpired(value, reader);
      if (!isLive) leases = leases.setFrom(start, value && lapsed(`${value.ttl}`));
      else if (start > hit) leases = leases.setFrom(start, value);
      else leases = leases.setFrom(start, this.freshLease(value.ttl)).setFrom(hit + 1, value);
    }
    stored.leases = leases;
  }

  write(stretch: Stretch, mayBeShort: boolean): void {
    const { stored, hit, reader } = this;
    const own: Write = { writer: reader.timing, mayBeShort };
    for (const { start, end, value } of stored.leases.within(stretch.from, stretch.to)) {
      // In a cache that stores everywhere, one lease covers many writes, and all of them are there.
      const there = value && !isExpired(value, reader) ? stored.writes.get(end) : undefined;
      if (!value || !there) {
        stored.addEntry(start, end, own, this.freshLease(stretch.ttl));
      } else if (end > hit) {
        const from = Math.max(start, hit + 1);
        const wasTooShort = there.mayBeShort && !mayBeShort && isShort(stored, end, reader.rules.minimum);
        if (value.ttl >= stretch.ttl && !wasTooShort) stored.setLease(from, end, this.freshLease(value.ttl));
        else stored.addEntry(from, end, own, this.freshLease(stretch.ttl));
      }
    }
  }

  /** All entries of one lifetime get the same lease, so that they make one range. */
  private freshLease(ttl: number): Lease {
    for (const lease of this.freshLeases) if (lease.ttl === ttl) return lease;
    const lease = { ttl, used: this.reader.timing.time };
    this.freshLeases.push(lease);
    return lease;
  }
}

function isShort({ measures }: Stored, position: number, minimum: number): boolean {
  return sizeAt(measures, position) < minimum;
}
