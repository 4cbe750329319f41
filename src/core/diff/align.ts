import { isReply, sameContents, type Block } from '../model/block';
import type { PromptLayer } from '../model/exchange';
import { History } from '../model/history';
import { hasSameHead, LAYERS, type Layers } from '../model/prompt';
import { hunks } from './hunks';
import { isSimilar } from './text';

/** A block that was removed (no `after`), added (no `before`) or edited. Equal blocks have no row. */
export interface Row {
  layer: PromptLayer;
  before?: Block;
  after?: Block;
  /** The place in the earlier layer, or where the added block would go in it. */
  from: number;
  /** The place in the later layer, or where the removed block would go in it. */
  to: number;
}

const PAIRING_WINDOW = 12;

/** How two prompts differ, in cache order. Messages from `retoldBlocks` on are new, and no difference. */
export function align(before: Layers, after: Layers, retoldBlocks: number): Row[] {
  const same = Math.min(before.messages.sameLength(after.messages), retoldBlocks);
  if (same === before.messages.length && same === retoldBlocks && hasSameHead(before, after)) return [];
  const rows = [
    ...alignLayer('tools', before.tools, after.tools, 0),
    ...alignLayer('system', before.system, after.system, 0),
    ...alignLayer('messages', before.messages.slice(same), after.messages.slice(same, retoldBlocks), same),
  ];
  if (!rows.length) return rows;
  // What comes after the end of the earlier prompt is only appended, in whichever layer it lies, unless it moved there.
  const last = LAYERS.findLastIndex((layer) => before[layer].length > 0);
  const gone = new Set(rows.map((row) => row.before?.content));
  return rows.filter(
    ({ layer, from, after }) =>
      (after && gone.has(after.content)) ||
      LAYERS.indexOf(layer) < last ||
      (LAYERS.indexOf(layer) === last && from < before[layer].length),
  );
}

/** The earlier history with each reply that the log lacks taken from the later one, which shows it. */
export function fillGaps(earlier: History, later: History): History {
  if (!earlier.has('gap') || later.startsWith(earlier)) return earlier;
  return History.of(filled(earlier.slice(), later.slice()));
}

function filled(earlier: Block[], later: Block[]): Block[] {
  if (isStoredStart(earlier[0]) && !isStoredStart(later[0])) {
    const places = earlier.map(({ content }) => later.findIndex((block) => block.content === content));
    const shared = places.findIndex((place) => place >= 0);
    if (shared >= 0) return filled([...later.slice(0, places[shared]), ...earlier.slice(shared)], later);
  }
  if (!earlier.some(isReplyGap)) return earlier;
  const blocks: Block[] = [];
  for (const block of earlier) {
    const previous = blocks.at(-1)?.content;
    const isAligned = later[blocks.length - 1]?.content === previous;
    const start = isAligned ? blocks.length : later.findIndex(({ content }) => content === previous) + 1;
    let end = start;
    while (isReplyGap(block) && end < later.length && isReply(later[end] as Block)) end++;
    blocks.push(...(end > start ? later.slice(start, end) : [block]));
  }
  return blocks;
}

/** The earlier history goes on from a response that the log lacks, and the later one is sent whole. */
export function lacksStart(earlier: History, later: History): boolean {
  return earlier.has('gap') && isStoredStart(earlier.at(0)) && !isStoredStart(later.at(0));
}

function isStoredStart(block: Block | undefined): boolean {
  return block?.content.role === 'stored';
}

function isReplyGap(block: Block): boolean {
  return block.content.kind === 'gap' && isReply(block);
}

/** Both lists leave out the first `offset` blocks of their layer. */
function alignLayer(layer: PromptLayer, before: Block[], after: Block[], offset: number): Row[] {
  if (sameContents(before, after)) return [];
  const rows: Row[] = [];
  const contents = (blocks: Block[]): unknown[] => blocks.map(({ content }) => content);
  for (const hunk of hunks(contents(before), contents(after))) {
    const [start, end] = hunk.before;
    const [first, last] = hunk.after;
    const isSwap = end - start === last - first;
    let to = first;
    for (let from = start; from < end; from++) {
      const old = before[from] as Block;
      const window = after.slice(to, Math.min(last, to + PAIRING_WINDOW));
      const found = window.findIndex((block, k) => isEditOf(old, block, isSwap && to + k - first === from - start));
      if (found < 0) {
        rows.push({ layer, before: old, from, to });
        continue;
      }
      for (const [k, block] of window.slice(0, found).entries()) rows.push({ layer, after: block, from, to: to + k });
      to += found;
      rows.push({ layer, before: old, after: after[to], from, to });
      to++;
    }
    for (; to < last; to++) rows.push({ layer, after: after[to], from: end, to });
  }
  return rows.map((row) => ({ ...row, from: row.from + offset, to: row.to + offset }));
}

function isEditOf({ content: old }: Block, { content: fresh }: Block, isSamePlace: boolean): boolean {
  if (old.role !== fresh.role || old.kind !== fresh.kind) return false;
  if (old.kind === 'tool')
    return old.name === fresh.name && (old.name !== undefined || old.value.type === fresh.value.type);
  if (old.callId && old.callId === fresh.callId) return true;
  if (isSamePlace || old.kind !== 'text') return isSamePlace;
  const a = old.text;
  const b = fresh.text;
  return isSimilar(a, b) || (b.length > 0 && a.includes(b)) || (a.length > 0 && b.includes(a));
}
