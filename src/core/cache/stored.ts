import { Ranges } from '../base/ranges';
import type { Entry, Lease, Timing } from './entries';
import type { Anchors, Measure } from './sizes';
import type { Leg } from './tree';

export interface Write {
  writer: Timing;
  /** It lay before its request's last breakpoint, and exists only if it is long enough. A read finds that out. */
  mayBeShort: boolean;
}

/** The marked request that ended at some position, and how many tokens its server tools left stored, if its bill tells. */
export interface Asked {
  timing: Timing;
  tokens?: number;
}

const NONE = new Ranges<never>();

/**
 * What the cache holds along one prompt, by position. A request changes a copy of its own, which shares all that it
 * leaves alone, and then hands that to the edges on its way.
 */
export class Stored {
  measures: Ranges<Measure> = NONE;
  anchors: Anchors = NONE;
  writes: Ranges<Write> = NONE;
  /** Apart from the writes, so that a read renews all the entries within it at once. */
  leases: Ranges<Lease> = NONE;
  /** Where a request ended, or two requests parted. */
  units: Ranges<true> = NONE;
  asked: Ranges<Asked> = NONE;

  /** A copy for a request. Each edge knows best about its own stretch. Nothing is stored after position `known`. */
  static along(legs: Leg<Stored>[], known: number): Stored {
    const stored = new Stored();
    let previous: Stored | undefined;
    for (const { edge, from } of legs) {
      if (edge.state && edge.state !== previous) stored.takeOver(edge.state, previous ? from : 1);
      previous = edge.state;
    }
    stored.takeOver(NOTHING, known + 1);
    return stored;
  }

  entryAt(position: number): Entry | undefined {
    const write = this.writes.get(position);
    const lease = this.leases.get(position);
    return write && lease && { ttl: lease.ttl, used: lease.used, writer: write.writer };
  }

  /** Stores an entry from one position to another. */
  addEntry(from: number, to: number, write: Write, lease: Lease): void {
    this.setLease(from, to, lease);
    this.writes = this.writes.set(from, to, write);
  }

  /** A lease also covers the positions back to the entry before, so that entries with one lease make one range. */
  setLease(from: number, to: number, lease: Lease): void {
    const before = this.writes.rangeAt(from - 1);
    this.leases = this.leases.set(before.value ? from : Math.min(before.from, from), to, lease);
  }

  private takeOver(other: Stored, from: number): void {
    this.measures = this.measures.join(from, other.measures);
    this.anchors = this.anchors.join(from, other.anchors);
    this.writes = this.writes.join(from, other.writes);
    this.leases = this.leases.join(from, other.leases);
    this.units = this.units.join(from, other.units);
    this.asked = this.asked.join(from, other.asked);
  }
}

const NOTHING = new Stored();
