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

/** What the cache holds along one prompt, by position. A request leaves a new one, which shares all that it left alone. */
export interface Stored {
  measures: Ranges<Measure>;
  anchors: Anchors;
  writes: Ranges<Write>;
  /** Apart from the writes, so that a read renews all the entries within it at once. */
  leases: Ranges<Lease>;
  /** Where a request ended, or two requests parted. */
  units: Ranges<true>;
  asked: Ranges<Asked>;
}

const NONE = new Ranges<never>();
const NOTHING: Stored = { measures: NONE, anchors: NONE, writes: NONE, leases: NONE, units: NONE, asked: NONE };

/** Each edge knows best about its own stretch. Nothing is stored after position `known`. */
export function storedAlong(legs: Leg<Stored>[], known: number): Stored {
  let stored = NOTHING;
  let previous: Stored | undefined;
  for (const { edge, from } of legs) {
    if (edge.state && edge.state !== previous) stored = previous ? joined(stored, from, edge.state) : edge.state;
    previous = edge.state;
  }
  return joined(stored, known + 1, NOTHING);
}

export function entryAt({ writes, leases }: Stored, position: number): Entry | undefined {
  const write = writes.get(position);
  const lease = leases.get(position);
  return write && lease && { ttl: lease.ttl, used: lease.used, writer: write.writer };
}

/** With an entry from one position to another. */
export function withEntry(stored: Stored, from: number, to: number, write: Write, lease: Lease): Stored {
  return { ...stored, writes: stored.writes.set(from, to, write), leases: leasesWith(stored, from, to, lease) };
}

export function withLease(stored: Stored, from: number, to: number, lease: Lease): Stored {
  return { ...stored, leases: leasesWith(stored, from, to, lease) };
}

/** A lease also covers the positions back to the entry before, so that entries with one lease make one range. */
function leasesWith({ writes, leases }: Stored, from: number, to: number, lease: Lease): Ranges<Lease> {
  const before = writes.rangeAt(from - 1);
  return leases.set(before.last ? from : Math.min(before.from, from), to, lease);
}

function joined(start: Stored, from: number, rest: Stored): Stored {
  return {
    measures: start.measures.join(from, rest.measures),
    anchors: start.anchors.join(from, rest.anchors),
    writes: start.writes.join(from, rest.writes),
    leases: start.leases.join(from, rest.leases),
    units: start.units.join(from, rest.units),
    asked: start.asked.join(from, rest.asked),
  };
}
