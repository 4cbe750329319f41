import stableStringify from 'fast-json-stable-stringify';
import { Chain } from '../base/chain';
import type { Journal } from '../base/journal';
import { memoisedLast } from '../base/memoise';
import type { PromptLayer } from '../model/exchange';
import type { Prefixes } from '../model/prefixes';
import type { Param, Prompt, Usage } from '../model/prompt';
import type { Rules } from '../providers/provider';
import { withBill } from './anchors';
import { planOf, type Breakpoint, type BreakpointPlan } from './breakpoints';
import { withTellingBill, type Bills } from './calibration';
import type { Entry, Reader } from './entries';
import { Path } from './path';
import { predict, type Unread } from './prediction';
import { addServerResults } from './server-tools';
import { Estimated, Interpolated, PathSizes, type Sizes } from './sizes';
import { Stored } from './stored';
import { applyRequest, type Stretch } from './storing';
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
  unread?: Unread;
}

const NO_BILLS: Bills = new Chain();

/** One cache across all threads. A request costs what is new in it, and a step for each fork on its way. */
export class CacheSimulator {
  private readonly tree: PromptTree<Stored>;
  /** By scope. */
  private readonly bills = new Map<string, Bills>();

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
    const stored = Stored.along(legs, known);
    const bills = this.bills.get(scope) ?? NO_BILLS;
    if (known < path.end) {
      const estimated = new Estimated(path, known, stored.measures.get(known), request.sizes ?? bills);
      stored.measures = stored.measures.setFrom(known + 1, estimated);
    }
    if (rules.cachesServerTools) addServerResults(stored, path, rules);
    const predictedSizes = new PathSizes(path, stored.measures);
    const { hit, unread, entry, matched, units } = predict(stored, legs, path, plan, request);

    const isBilled = usage !== null && !usage.multiPass && path.end > 0;
    if (isBilled) {
      stored.anchors = withBill(stored.anchors, { usage, path, writes: plan.writes, hit, rules });
      stored.measures = stored.measures.setFrom(1, new Interpolated(path, stored.anchors));
      this.journal.put(this.bills, scope, withTellingBill(bills, usage.prompt, path));
    }
    const sizes = isBilled ? new PathSizes(path, stored.measures) : predictedSizes;
    // An estimate builds on the one before it, and a long line of them must not be left to work out at once.
    sizes.upTo(sizes.length - 1);

    const final = plan.writes.at(-1);
    const isStored = final !== undefined && storesAnything(sizes, final, request);
    if (!request.failed) applyRequest(stored, hit, isStored ? stretchesOf(path, plan, request) : [], request);
    if (isStored) for (const unit of units) stored.units = stored.units.set(unit, unit, true);
    if (rules.cachesServerTools && final && !request.failed && prompt.tools.length) {
      stored.asked = stored.asked.set(path.end, path.end, { timing: request.timing, tokens: request.storedByTools });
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

/** On Claude the bill tells whether anything was stored, which an estimate near the minimum cannot. */
function storesAnything(sizes: Sizes, final: Breakpoint, { usage, rules, failed }: CacheRequest): boolean {
  const isStated = rules.entries === 'marked' && usage !== null && usage.read !== null && usage.written !== null;
  return !failed && (isStated ? Boolean(usage.read || usage.written) : sizes.upTo(final.index) >= rules.minimum);
}

function stretchesOf(path: Path, { writes }: BreakpointPlan, { rules }: Reader): Stretch[] {
  return writes.map(({ index, ttl }) => {
    const to = path.positionOf(index);
    return { from: rules.entries === 'anywhere' ? 1 : to, to, ttl };
  });
}
