// Lays the blocks of two prompts out in one list, with what became of each.
import { estimateBlock, estimateOverhead } from '../cache/estimate';
import type { Sizes } from '../cache/sizes';
import { outlineBetween, type Outline } from '../diff/changes';
import type { Block } from '../model/block';
import type { PromptLayer } from '../model/exchange';
import { History } from '../model/history';
import { LAYERS, type Layers, type Prompt } from '../model/prompt';
import { cacheOrder } from '../providers/engines';
import type { Tokenizer } from '../providers/provider';
import { recordOf, shownOf, shownPrompt } from '../turns/shown';
import type { Turn } from '../turns/turn';
import type { Pair } from './pair';

/**
 * `lost`: the same as before, but paid for again. `same`: the same, and nothing could have been read. A block that
 * moved has `left` one place and `arrived` at another.
 */
export type BlockStatus = 'read' | 'lost' | 'same' | 'new' | 'edited' | 'added' | 'removed' | 'left' | 'arrived';

/** A block of either prompt, in the order in which a diff shows them. */
export interface Placed {
  layer: PromptLayer;
  status: BlockStatus;
  before?: Block;
  after?: Block;
  /** Its stretch of the later prompt, in tokens. */
  start: number;
  end: number;
  /** The tokens at the start of the first tool's stretch that the provider puts there. */
  preamble: number;
  hasBreakpoint: boolean;
}

export interface PlacedBlocks {
  changes: Outline | undefined;
  placed: Placed[];
  /** The tokens that the later turn read. */
  read: number;
  isRecord: boolean;
}

/** A block whose token positions are not known yet. With no status both prompts have it, and `place` gives it one. */
interface Entry extends Pick<Placed, 'layer' | 'before' | 'after'> {
  status?: BlockStatus;
}

interface SizedEntry extends Entry, Pick<Placed, 'preamble' | 'hasBreakpoint'> {
  tokens: number;
}

/** A smaller overhead only frames the request, and gets no row. */
const LEAST_PREAMBLE = 50;

export function layOut({ earlier, later, logged }: Pair): PlacedBlocks {
  const read = later.verdict === 'unknown' ? 0 : (later.call.firstPass?.read ?? later.split.read);
  const changes = earlier ? outlineBetween(comparable(earlier, later), later, later.retoldBlocks) : undefined;
  const isRecord = recordOf(later) !== undefined;
  const entries = entriesOf(shownPrompt(later), changes, isRecord ? ['tools', 'system'] : LAYERS);
  if (isRecord) {
    const before = logged.earlier && later.parent ? shownPrompt(logged.earlier).messages : History.EMPTY;
    for (const entry of recordedEntries(before, shownPrompt(later).messages)) entries.push(entry);
  }
  const sizes = isRecord ? shownOf(logged.later).sizes : later.cache.sizes;
  return { changes, placed: place(entries, sizes, read, later), read, isRecord };
}

/** Separate conversations share at most their tools and system prompt. */
function comparable(earlier: Turn, later: Turn): Turn {
  return later.parent ? earlier : { ...earlier, prompt: { ...earlier.prompt, messages: History.EMPTY } };
}

function entriesOf(prompt: Layers, changes: Outline | undefined, layers: readonly PromptLayer[]): Entry[] {
  const entries: Entry[] = [];
  for (const layer of layers) {
    const rows = changes?.rows.filter((row) => row.layer === layer) ?? [];
    const known = changes?.before[layer].length ?? 0;
    const onlyBefore = new Set(rows.filter(({ after }) => !after).map(({ before }) => before?.content));
    const onlyAfter = new Set(rows.filter(({ before }) => !before).map(({ after }) => after?.content));
    const blocks = prompt[layer].slice();
    let from = 0;
    let to = 0;
    const addEqual = (until: number): void => {
      for (const after of blocks.slice(to, until)) {
        // The block for what a transcript lacks was sent before too, though nobody can say whether it has changed.
        const wasSent = from < known || (changes !== undefined && layer === 'system' && after.content.kind === 'gap');
        entries.push({ layer, after, status: wasSent ? undefined : 'new' });
        from++;
        to++;
      }
    };
    for (const { before, after, to: index } of rows) {
      addEqual(index);
      let status: BlockStatus = 'edited';
      if (!after) status = onlyAfter.has(before?.content) ? 'left' : 'removed';
      else if (!before) status = onlyBefore.has(after.content) ? 'arrived' : 'added';
      entries.push({ layer, status, before, after });
      if (before) from++;
      if (after) to++;
    }
    addEqual(blocks.length);
  }
  return entries;
}

/** A client never edits its record. It adds to it, and drops from it on a compaction or a rewind. */
function recordedEntries(earlier: History, later: History): Entry[] {
  const shared = later.sameLength(earlier);
  const old = earlier.slice(shared);
  const fresh = later.slice(shared);
  const oldContents = new Set(old.map(({ content }) => content));
  const freshContents = new Set(fresh.map(({ content }) => content));
  const layer = 'messages';
  return [
    ...later.slice(0, shared).map((after): Entry => ({ layer, after })),
    ...old
      .filter(({ content }) => !freshContents.has(content))
      .map((before): Entry => ({ layer, before, status: 'removed' })),
    ...fresh.map((after): Entry => ({ layer, after, status: oldContents.has(after.content) ? undefined : 'new' })),
  ];
}

function place(entries: Entry[], sizes: Sizes, read: number, turn: Turn): Placed[] {
  const placed: Placed[] = [];
  let start = 0;
  let lostEnd = read + turn.lost;
  for (const { layer, status: known, before, after, tokens, preamble, hasBreakpoint } of sized(entries, sizes, turn)) {
    const end = start + tokens;
    const isRead = read > 0 && (start + end) / 2 <= read;
    let status = known ?? (turn.lost > 0 && start < lostEnd - 0.5 ? 'lost' : 'same');
    // What is new to this conversation may have been cached by another.
    if (isRead && (known === undefined || known === 'new')) status = 'read';
    // An added block was never cached, so the loss lies in the blocks around it.
    if (status === 'added' && start < lostEnd) lostEnd += Math.max(0, end - Math.max(start, read));
    placed.push({ layer, status, before, after, start, end, preamble, hasBreakpoint });
    start = end;
  }
  return placed;
}

/** Sizes are counted with the tools first. The entries come back in the order in which the cache holds them. */
function sized(entries: Entry[], sizes: Sizes, { rules, prompt, cache }: Turn): SizedEntry[] {
  const hasMessages = !prompt.missing.includes('messages');
  const breakpoints = new Set(
    hasMessages && rules.entries !== 'anywhere' ? cache.writes.map(({ index }) => index) : [],
  );
  const all: SizedEntry[] = [];
  let index = 0;
  for (const entry of entries) {
    const { layer, after } = entry;
    const tokens = after ? sizes.upTo(index) - sizes.upTo(index - 1) : 0;
    const isFirstTool = after && hasMessages && layer === 'tools' && index === 0;
    const preamble = isFirstTool ? preambleIn(tokens, after, prompt, rules.tokenizer) : 0;
    all.push({ ...entry, tokens, preamble, hasBreakpoint: after !== undefined && breakpoints.has(index) });
    if (after) index++;
  }
  const order = cacheOrder(rules);
  return all.sort((a, b) => order.indexOf(a.layer) - order.indexOf(b.layer));
}

/** How many of the first tool's `tokens` are the provider's preamble. */
function preambleIn(tokens: number, firstTool: Block, prompt: Prompt, tokenizer: Tokenizer): number {
  const overhead = estimateOverhead(prompt, tokenizer);
  const preamble = Math.round((tokens * overhead) / (overhead + estimateBlock(firstTool.content, tokenizer)));
  return preamble >= LEAST_PREAMBLE ? preamble : 0;
}

/** The stretches of the later prompt that were lost, in tokens. */
export function lostSpans(placed: Placed[], read: number, lost: number): [start: number, end: number][] {
  if (!placed.some(({ status }) => status === 'added')) return lost ? [[read, read + lost]] : [];
  const spans: [number, number][] = [];
  let left = lost;
  for (const block of placed.filter(({ status }) => status !== 'added' && status !== 'new')) {
    const start = Math.max(Math.round(block.start), read);
    const end = Math.min(Math.round(block.end), start + left);
    if (end <= start) continue;
    left -= end - start;
    const last = spans.at(-1);
    if (last?.[1] === start) last[1] = end;
    else spans.push([start, end]);
  }
  return spans;
}
