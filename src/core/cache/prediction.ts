// What a request finds in the cache, before its bill is known.
import type { BreakpointPlan } from './breakpoints';
import { stateOf, type Entry, type EntryState, type Reader } from './entries';
import type { Path } from './path';
import { sharedStarts } from './shared-start';
import { sizeAt } from './sizes';
import type { Stored } from './stored';
import type { Leg } from './tree';

/** A stored prefix that a request could not read. */
export interface Unread {
  /** The block at which it ends. */
  index: number;
  /**
   * `lookback`: the entry lies too far before the next breakpoint. `unmarked`: it lies after the last one.
   * `short-lived`: a breakpoint asks for a longer lifetime than it has.
   */
  reason: Exclude<EntryState, 'live'> | 'lookback' | 'unmarked' | 'short-lived';
  entry: Entry;
}

interface Search {
  /** The position of the longest live entry that the request looks for, or 0. */
  hit: number;
  unread: Unread | undefined;
}

export interface Prediction extends Search {
  entry: Entry | undefined;
  /** The tokens that it reads, before the provider's rounding. */
  matched: number;
  /** In a cache that reads only whole units, the positions at which this request ends one. */
  units: number[];
}

/** A block counts as shared from this share of it on. */
const WHOLE_BLOCK = 0.95;
const NO_UNITS: number[] = [];

export function predict(
  stored: Stored,
  legs: Leg<Stored>[],
  path: Path,
  plan: BreakpointPlan,
  reader: Reader,
): Prediction {
  const { rules } = reader;
  const { hit, unread } = search(stored, path, plan, reader);
  const firstNew = stored.writes.get(1) ? stored.writes.from : 1;
  const shared = rules.entries === 'anywhere' ? sharedStarts(path, legs, stored, firstNew, reader) : [];
  // A unit inside a block ends where two stored blocks agree.
  const partial = unread ? undefined : shared[rules.readsWholeUnits ? 1 : 0];
  const found = Math.min(sizeAt(stored.measures, hit) + (partial?.tokens ?? 0), rules.maximum ?? Infinity);
  return {
    hit,
    unread,
    entry: stored.entryAt(hit) ?? partial?.entry,
    matched: found >= rules.minimum || rules.entries !== 'anywhere' ? found : 0,
    units: rules.readsWholeUnits
      ? [partingOf(stored, firstNew, shared[0]?.tokens), path.end].filter(Boolean)
      : NO_UNITS,
  };
}

/** Goes back from the end of the prompt, a range of positions at a time. */
function search(stored: Stored, path: Path, plan: BreakpointPlan, reader: Reader): Search {
  const { minimum, readsWholeUnits, entries } = reader.rules;
  let unread: Unread | undefined;
  for (let position = path.end; position > 0; position--) {
    const written = stored.writes.rangeAt(position);
    if (!written.value) {
      position = written.from;
      continue;
    }
    if (readsWholeUnits && !stored.units.get(position)) {
      position = stored.units.rangeAt(position).from;
      continue;
    }
    const entry = stored.entryAt(position);
    if (!entry || (written.value.mayBeShort && sizeAt(stored.measures, position) < minimum)) continue;

    const state = stateOf(entry, reader);
    // Blocks that the provider drops end where the block before them does.
    const index = path.indexOf(position + 1) - 1;
    if (state === 'live' && (plan.probes(index) || plan.probes(path.indexOf(position)))) {
      if (entries === 'anywhere' || !asksForLonger(plan, index, entry)) return { hit: position, unread };
      unread ??= { index, entry, reason: 'short-lived' };
      continue;
    }
    const whyOutOfReach = index > (plan.writes.at(-1)?.index ?? -1) ? 'unmarked' : 'lookback';
    unread ??= { index, entry, reason: state === 'live' ? whyOutOfReach : state };
    const { from } = stored.leases.rangeAt(position);
    if (state !== 'live') position = state === 'expired' ? from : Math.max(from, written.from);
  }
  return { hit: 0, unread };
}

/** Whether a breakpoint at or after the block `index` asks for a longer lifetime than the entry there has. */
function asksForLonger({ writes }: BreakpointPlan, index: number, entry: Entry): boolean {
  return writes.some((point) => point.index >= index && point.ttl > entry.ttl);
}

/** The last position before a prompt parts from every stored one. `shared` tokens of its first new block are stored. */
function partingOf({ measures }: Stored, firstNew: number, shared = 0): number {
  const isWhole = shared > 0 && shared > (sizeAt(measures, firstNew) - sizeAt(measures, firstNew - 1)) * WHOLE_BLOCK;
  return isWhole ? firstNew : firstNew - 1;
}
