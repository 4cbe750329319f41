import stableStringify from 'fast-json-stable-stringify';
import type { Journal } from '../base/journal';
import { PrefixNode } from '../model/prefix-tree';
import { blocksOf, LAYERS, type Block, type Param, type Prompt, type Usage } from '../model/prompt';
import type { Rules } from '../providers/provider';
import { planOf, type Breakpoint, type Plan } from './breakpoints';
import type { Split } from './cost';
import { stateOf, type Entry, type EntryState, type Prefix, type Timing } from './entries';
import { estimateBlock, estimateOverhead } from './estimate';
import { enterServerResults } from './server-tools';
import { sharedStarts } from './shared-start';
import { billedAnchors, interpolate, merged, readAnchor, type Anchors } from './sizes';
import { thinkingCutoff } from './thinking';

export interface CacheRequest {
  prompt: Prompt;
  params: Param[];
  rules: Rules;
  /** The model and host, whose cache no other shares. */
  scope: string;
  timing: Timing;
  continues: (n: number) => boolean;
  /** Learned from only after the prediction is made. */
  usage: Usage | null;
  /** The tokens that were stored once its server tools had run, where the bill tells. */
  storedByTools?: number;
  /** A refused request reads and writes nothing. */
  failed: boolean;
  /** The tokens up to and including each block, where a replay knows them better than an estimate. */
  sizes?: ArrayLike<number>;
}

export interface Simulation {
  /** The tokens up to and including each block, scaled to the bill where there is one. */
  sizes: Float32Array;
  /** Whether a bill stands behind `sizes`. */
  isBilled: boolean;
  predicted: Split;
  /** The predicted read before the provider's rounding. */
  matched: number;
  writes: Breakpoint[];
  /** How many tokens the request leaves in the cache. */
  cached: number;
  /** The longest stored prefix of this prompt that the request could not read, and why not. */
  unread?: { index: number; reason: Exclude<EntryState, 'live'> | 'lookback' | 'unmarked'; entry: Entry };
}

type Node = PrefixNode<Prefix>;

/** A prompt laid along the tree of prefixes. */
interface Path {
  blocks: Block[];
  nodes: Node[];
  prefixes: Prefix[];
  estimates: number[];
  /** Tokens shared with a stored prompt inside the first block that differs from it. */
  partial: number;
  /** The last block before it parts from every stored prompt. */
  parting: number;
}

/** A block counts as shared from this share of it on. */
const WHOLE_BLOCK = 0.95;

/** One cache across all threads. */
export class CacheSimulator {
  private readonly root: Node = new PrefixNode();
  /** Billed and estimated tokens so far, by scope. Their ratio corrects later estimates. */
  private readonly calibration = new Map<string, [billed: number, estimated: number]>();

  constructor(private readonly journal: Journal) {}

  run(request: CacheRequest): Simulation {
    const { prompt, rules, usage } = request;
    const path = this.lay(request);
    const plan = planOf(prompt, path.blocks, rules);
    if (rules.cachesServerTools) enterServerResults(path.blocks, path.prefixes, rules, this.journal);
    const { hit, unread } = this.find(request, path, plan);
    const sizeAt = (index: number): number => path.prefixes[index]?.size ?? 0;
    const isLongEnough = ({ index }: Breakpoint): boolean => sizeAt(index) >= rules.minimum;
    const found = sizeAt(hit) + (unread ? 0 : path.partial);
    const matched = found >= rules.minimum || rules.entries !== 'anywhere' ? found : 0;
    const predicted = splitOf(matched, plan.writes.filter(isLongEnough), path, rules);

    const isBilled = usage !== null && !usage.multiPass && path.blocks.length > 0;
    if (isBilled) this.learn(request, usage, path, plan, hit);
    // On Claude the bill tells whether anything was stored, which an estimate near the minimum cannot.
    const isStated = rules.entries === 'marked' && usage !== null && usage.read !== null && usage.written !== null;
    const isStored = (point: Breakpoint): boolean =>
      isStated
        ? Boolean(usage.read || usage.written) && (point === plan.writes.at(-1) || isLongEnough(point))
        : isLongEnough(point);
    const stored = request.failed ? [] : plan.writes.filter(isStored);
    if (!request.failed) this.store(request, path, stored, hit);
    const end = path.prefixes.at(-1);
    if (end && rules.cachesServerTools && plan.writes.length && !request.failed && prompt.tools.length) {
      this.journal.set(end, 'asked', { timing: request.timing, stored: request.storedByTools });
    }
    return {
      sizes: Float32Array.from(path.prefixes, ({ size }) => size),
      isBilled,
      predicted,
      matched,
      writes: plan.writes,
      cached: sizeAt(stored.at(-1)?.index ?? -1),
      unread,
    };
  }

  private lay({ prompt, params, rules, scope, timing, continues, sizes }: CacheRequest): Path {
    const blocks = blocksOf(prompt);
    const cutoff = blocks.length - prompt.messages.length + thinkingCutoff(prompt, rules);
    const isDropped = (block: Block, i: number): boolean => i < cutoff && block.content.kind === 'thinking';
    const nodes: Node[] = [];
    const parents: Node[] = [];
    let node = this.root.child(scope, this.journal);
    for (const layer of LAYERS) {
      const key = params.filter(({ name, value }) => value !== null && rules.invalidates[name] === layer);
      const salted = key.length ? node.child(stableStringify(key), this.journal) : node;
      const offset = nodes.length;
      const kept = prompt[layer].filter((block, i) => !isDropped(block, offset + i));
      const walked = salted.walk(kept, this.journal);
      let k = 0;
      node = salted;
      prompt[layer].forEach((block, i) => {
        parents.push(node);
        nodes.push((node = isDropped(block, offset + i) ? node : (walked[k++] as Node)));
      });
    }

    const [billed, estimated] = this.calibration.get(scope) ?? [1, 1];
    const estimates = blocks.map((block, i) =>
      isDropped(block, i) ? 0 : estimateBlock(block.content, rules.tokenizer),
    );
    if (blocks.length) estimates[0] = (estimates[0] ?? 0) + estimateOverhead(prompt, rules.tokenizer);
    const firstNew = nodes.findIndex(({ data }) => !data?.entry);
    let size = 0;
    const prefixes = nodes.map((node, i) => {
      const guess = sizes ? Math.max(size, sizes[i] ?? 0) : size + ((estimates[i] ?? 0) * billed) / estimated;
      if (!node.data) this.journal.set(node, 'data', { size: guess, isBilled: false, entry: undefined, isUnit: false });
      const prefix = node.data as Prefix;
      size = prefix.size;
      return prefix;
    });

    const isLive = (entry: Entry): boolean => stateOf(entry, timing, rules, continues) === 'live';
    const start = prefixes[firstNew - 1]?.size ?? 0;
    const [parent, block, end] = [parents[firstNew], blocks[firstNew], prefixes[firstNew]?.size ?? 0];
    const shared =
      rules.entries === 'anywhere' && parent && block ? sharedStarts(parent, block, [start, end], isLive) : [];
    const known = firstNew < 0 ? prefixes.length - 1 : firstNew - 1;
    const parting = (shared[0] ?? 0) > (end - start) * WHOLE_BLOCK ? firstNew : known;
    // A unit inside a block ends where two stored blocks agree.
    return { blocks, nodes, prefixes, estimates, partial: shared[rules.readsWholeUnits ? 1 : 0] ?? 0, parting };
  }

  /** The longest live entry that the request looks for. */
  private find(request: CacheRequest, { prefixes }: Path, plan: Plan): { hit: number; unread: Simulation['unread'] } {
    let unread: Simulation['unread'];
    for (let index = prefixes.length - 1; index >= 0; index--) {
      const entry = prefixes[index]?.entry;
      if (!entry || (request.rules.readsWholeUnits && !prefixes[index]?.isUnit)) continue;
      const state = stateOf(entry, request.timing, request.rules, request.continues);
      if (state === 'live' && plan.probes(index)) return { hit: index, unread };
      const isPastMarks = index > (plan.writes.at(-1)?.index ?? -1);
      unread ??= { index, entry, reason: state !== 'live' ? state : isPastMarks ? 'unmarked' : 'lookback' };
    }
    return { hit: -1, unread };
  }

  private learn({ rules, scope }: CacheRequest, usage: Usage, path: Path, plan: Plan, hit: number): void {
    const { prefixes, estimates, blocks } = path;
    const earlier: Anchors = new Map();
    prefixes.forEach(({ isBilled, size }, index) => isBilled && earlier.set(index, size));
    let anchors = merged(earlier, billedAnchors(usage, plan.writes, prefixes.length - 1, rules));
    if (usage.read && rules.entries === 'marked') {
      const candidates = [...plan.writes.map(({ index }) => index), ...(hit < 0 ? [] : [hit])];
      const index = readAnchor(usage.read, candidates, interpolate(estimates, anchors), hit);
      const withRead = merged(anchors, new Map([[index, usage.read]]));
      if (index >= 0 && withRead.size > anchors.size) anchors = withRead;
    }
    const sizes = interpolate(estimates, anchors);
    prefixes.forEach((prefix, index) => {
      // Blocks that the provider drops share the prefix of the block before them.
      if (prefix === prefixes[index - 1] && !anchors.has(index)) return;
      this.journal.set(prefix, 'size', sizes[index] ?? 0);
      this.journal.set(prefix, 'isBilled', anchors.has(index));
    });
    if (blocks.some(({ content }) => content.kind === 'gap' || content.kind === 'media')) return;
    const [billed, estimated] = this.calibration.get(scope) ?? [0, 0];
    const total = estimates.reduce((sum, tokens) => sum + tokens, 0);
    this.journal.put(this.calibration, scope, [billed + usage.prompt, estimated + total]);
  }

  /** Writes the new entries, and renews every entry within what was read. */
  private store(
    { rules, timing, continues }: CacheRequest,
    { prefixes, parting }: Path,
    stored: Breakpoint[],
    hit: number,
  ): void {
    const writes = new Map(stored.map(({ index, ttl }) => [index, ttl]));
    const everywhere = rules.entries === 'anywhere' ? stored[0]?.ttl : undefined;
    if (rules.readsWholeUnits && stored.length) {
      for (const end of [prefixes[parting], prefixes.at(-1)]) {
        if (end) this.journal.set(end, 'isUnit', true);
      }
    }
    const renewed = new Map<Entry | number, Entry>();
    prefixes.forEach((prefix, index) => {
      const { entry } = prefix;
      const ttl = everywhere ?? writes.get(index);
      if (ttl === undefined && (!entry || index > hit)) return;
      const isKept =
        entry && stateOf(entry, timing, rules, continues) !== 'expired' && (index <= hit || entry.ttl >= (ttl ?? 0));
      const source = isKept ? entry : ttl;
      if (source === undefined) return;
      const base = typeof source === 'number' ? { ttl: source, writer: timing } : source;
      if (!renewed.has(source)) renewed.set(source, { ...base, used: timing.time });
      this.journal.set(prefix, 'entry', renewed.get(source));
    });
  }
}

function splitOf(matched: number, writes: Breakpoint[], { prefixes }: Path, rules: Rules): Split {
  const sizeAt = (point: Breakpoint | undefined): number => Math.round(prefixes[point?.index ?? -1]?.size ?? 0);
  const read = Math.floor(Math.round(matched) / rules.step) * rules.step;
  const beyondRead = (point: Breakpoint | undefined): number =>
    rules.writeFees ? Math.max(0, sizeAt(point) - read) : 0;
  return {
    prompt: Math.round(prefixes.at(-1)?.size ?? 0),
    read,
    written: beyondRead(writes.at(-1)),
    writtenLong: beyondRead(writes.findLast(({ ttl }) => ttl > rules.ttl)),
  };
}

export function promptSize({ sizes }: Simulation): number {
  return Math.round(sizes.at(-1) ?? 0);
}
