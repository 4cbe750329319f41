import stableStringify from 'fast-json-stable-stringify';
import type { Journal } from '../base/journal';
import { memoisedLast } from '../base/memoise';
import type { PromptLayer } from '../model/exchange';
import type { Prefixes } from '../model/prefixes';
import type { Param, Prompt, Usage } from '../model/prompt';
import type { Rules } from '../providers/provider';
import { withBill } from './anchors';
import { planOf, type Breakpoint, type BreakpointPlan } from './breakpoints';
import { Calibration } from './calibration';
import { stateOf, type Entry, type EntryState, type Reader } from './entries';
import { Path } from './path';
import { withServerResults } from './server-tools';
import { sharedStarts } from './shared-start';
import { Estimated, Interpolated, PathSizes, sizeAt, type Sizes } from './sizes';
import { entryAt, storedAlong, type Stored } from './stored';
import { afterRequest, type Stretch } from './storing';
import { PromptTree, type Keyed } from './tree';

export interface CacheRequest extends Reader {
  prompt: Prompt;
  params: Param[];
  /** The model and host, whose cache no other shares. */
  scope: string;
  /** Learned from only after the prediction is made. */
  usage: Usage | null;
  /** The tokens that were stored once its server tools had run, where the bill tells. */
  storedByTools?: number;
  /** A refused request reads and writes nothing. */
  failed: boolean;
  /** Where a replay knows them better than an estimate. */
  sizes?: Sizes;
}

export interface Simulation {
  /** Scaled to the bill where there is one. */
  sizes: Sizes;
  /** Whether a bill stands behind `sizes`. */
  isBilled: boolean;
  /** The sizes as they were known before that bill. */
  predictedSizes: Sizes;
  predictedRead: number;
  /** The predicted read before the provider's rounding. */
  matched: number;
  /** The entry that it is predicted to read. */
  entry?: Entry;
  /** The last block up to which an earlier request sent the same prompt to this cache, or -1. */
  lastRepeated: number;
  writes: Breakpoint[];
  /** How many tokens the request leaves in the cache. */
  cached: number;
  /** The longest stored prefix of this prompt that the request could not read, and why not. */
  unread?: { index: number; reason: WhyUnread; entry: Entry };
}

/**
 * `lookback`: the entry lies too far before the next breakpoint. `unmarked`: it lies after the last one.
 * `short-lived`: a breakpoint asks for a longer lifetime than it has.
 */
type WhyUnread = Exclude<EntryState, 'live'> | 'lookback' | 'unmarked' | 'short-lived';

/** A block counts as shared from this share of it on. */
const WHOLE_BLOCK = 0.95;

/** One cache across all threads. A request costs what is new in it, and a step for each fork on its way. */
export class CacheSimulator {
  private readonly tree: PromptTree<Stored>;
  private readonly calibrations = new Map<string, Calibration>();

  constructor(
    private readonly journal: Journal,
    private readonly prefixes: Prefixes,
  ) {
    this.tree = new PromptTree(journal);
  }

  run(request: CacheRequest): Simulation {
    const { prompt, rules, usage, scope } = request;
    const path = new Path(prompt, rules, this.prefixes);
    const plan = planOf(prompt, rules);
    const { legs, known } = this.tree.enter(keyed(path, request));
    const calibration = this.calibrations.get(scope) ?? new Calibration();

    let stored = storedAlong(legs, known);
    if (known < path.end) {
      const estimated = new Estimated(path, known, stored.measures.get(known), request.sizes ?? calibration);
      stored = { ...stored, measures: stored.measures.setFrom(known + 1, estimated) };
    }
    if (rules.cachesServerTools) stored = withServerResults(stored, path, rules);
    const predictedSizes = new PathSizes(path, stored.measures);

    const { hit, unread } = find(stored, path, plan, request);
    const firstNew = stored.writes.get(1) ? stored.writes.from : 1;
    const shared = rules.entries === 'anywhere' ? sharedStarts(path, legs, stored, firstNew, request) : [];
    // A unit inside a block ends where two stored blocks agree.
    const partial = unread ? undefined : shared[rules.readsWholeUnits ? 1 : 0];
    const entry = entryAt(stored, hit) ?? partial?.entry;
    const found = Math.min(sizeAt(stored.measures, hit) + (partial?.tokens ?? 0), rules.maximum ?? Infinity);
    const matched = found >= rules.minimum || rules.entries !== 'anywhere' ? found : 0;
    const units = rules.readsWholeUnits ? [partingOf(stored, firstNew, shared[0]?.tokens), path.end] : [];

    const isBilled = usage !== null && !usage.multiPass && path.end > 0;
    if (isBilled) {
      const anchors = withBill(stored.anchors, usage, { path, writes: plan.writes, hit, rules });
      stored = { ...stored, anchors, measures: stored.measures.setFrom(1, new Interpolated(path, anchors)) };
      this.journal.put(this.calibrations, scope, calibration.with(usage.prompt, path));
    }
    const sizes = isBilled ? new PathSizes(path, stored.measures) : predictedSizes;
    // An estimate builds on the one before it, and a long line of them must not be left to work out at once.
    sizes.upTo(sizes.length - 1);

    const final = plan.writes.at(-1);
    const isStored = final !== undefined && storesAnything(() => sizes.upTo(final.index), request);
    if (!request.failed) stored = afterRequest(stored, hit, isStored ? stretchesOf(path, plan, request) : [], request);
    for (const unit of isStored ? units : [])
      if (unit) stored = { ...stored, units: stored.units.set(unit, unit, true) };
    if (rules.cachesServerTools && final && !request.failed && prompt.tools.length) {
      const asked = { timing: request.timing, tokens: request.storedByTools };
      stored = { ...stored, asked: stored.asked.set(path.end, path.end, asked) };
    }
    for (const { edge } of legs) this.journal.set(edge, 'state', stored);

    return {
      sizes,
      isBilled,
      predictedSizes,
      predictedRead: Math.floor(Math.round(matched) / rules.step) * rules.step,
      matched,
      entry,
      lastRepeated: path.indexOf(known),
      writes: plan.writes,
      cached: isStored ? Math.min(sizes.upTo(final.index), rules.maximum ?? Infinity) : 0,
      unread,
    };
  }
}

export function promptSize({ sizes }: Simulation): number {
  return Math.round(sizes.upTo(sizes.length - 1));
}

function keyed(path: Path, { params, rules, scope }: CacheRequest): Keyed {
  const keys = keysOf(params, rules, scope);
  return [
    { key: keys.tools, contents: path.tools },
    { key: keys.system, contents: path.system },
    { key: keys.messages, contents: path.messages },
  ];
}

/** A parameter that loses a layer is part of that layer's key. */
const keysOf = memoisedLast((params: Param[], rules: Rules, scope: string) => {
  const keyOf = (layer: PromptLayer): string => {
    const losing = params.filter(({ name, value }) => value !== null && rules.invalidates[name] === layer);
    return losing.length ? stableStringify(losing) : '';
  };
  return { tools: scope + keyOf('tools'), system: keyOf('system'), messages: keyOf('messages') };
});

/** The position of the longest live entry that the request looks for, or 0. */
function find(
  stored: Stored,
  path: Path,
  plan: BreakpointPlan,
  reader: Reader,
): { hit: number } & Pick<Simulation, 'unread'> {
  const { minimum, readsWholeUnits, entries } = reader.rules;
  let unread: Simulation['unread'];
  for (let position = path.end; position > 0; position--) {
    const written = stored.writes.rangeAt(position);
    const absent = !written.last
      ? written
      : readsWholeUnits && !stored.units.get(position) && stored.units.rangeAt(position);
    const entry = absent ? undefined : entryAt(stored, position);
    if (absent) position = absent.from;
    if (!entry || (written.last?.mayBeShort && sizeAt(stored.measures, position) < minimum)) continue;
    const state = stateOf(entry, reader);
    // Blocks that the provider drops end where the block before them does.
    const index = path.indexOf(position + 1) - 1;
    if (state === 'live' && (plan.probes(index) || plan.probes(path.indexOf(position)))) {
      const isOutlived = plan.writes.some((point) => point.index >= index && point.ttl > entry.ttl);
      if (!isOutlived || entries === 'anywhere') return { hit: position, unread };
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

/** The last position before a prompt parts from every stored one. `shared` tokens of its first new block are stored. */
function partingOf({ measures }: Stored, firstNew: number, shared = 0): number {
  const isWhole = shared > 0 && shared > (sizeAt(measures, firstNew) - sizeAt(measures, firstNew - 1)) * WHOLE_BLOCK;
  return isWhole ? firstNew : firstNew - 1;
}

/** On Claude the bill tells whether anything was stored, which an estimate near the minimum cannot. */
function storesAnything(size: () => number, { usage, rules, failed }: CacheRequest): boolean {
  const isStated = rules.entries === 'marked' && usage !== null && usage.read !== null && usage.written !== null;
  return !failed && (isStated ? Boolean(usage.read || usage.written) : size() >= rules.minimum);
}

function stretchesOf(path: Path, { writes }: BreakpointPlan, { rules }: Reader): Stretch[] {
  return writes.map(({ index, ttl }) => {
    const to = path.positionOf(index);
    return { from: rules.entries === 'anywhere' ? 1 : to, to, ttl };
  });
}
