import type { PromptLayer } from '../model/exchange';
import { isReply, LAYERS, textOf, type Block, type Layers } from '../model/prompt';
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

/** How two prompts differ, in cache order. Messages from `reach` on are new, and no difference. */
export function align(before: Layers, after: Layers, reach: number): Row[] {
  const rows = LAYERS.flatMap((layer) => {
    const later = layer === 'messages' ? after.messages.slice(0, reach) : after[layer];
    return alignLayer(layer, before[layer], later);
  });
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
export function fillGaps(earlier: Block[], later: Block[]): Block[] {
  if (lacksStart(earlier, later)) {
    const places = earlier.map(({ content }) => later.findIndex((block) => block.content === content));
    const shared = places.findIndex((place) => place >= 0);
    if (shared >= 0) return fillGaps([...later.slice(0, places[shared]), ...earlier.slice(shared)], later);
  }
  if (!earlier.some(isReplyGap)) return earlier;
  const filled: Block[] = [];
  for (const block of earlier) {
    const previous = filled.at(-1)?.content;
    const isAligned = later[filled.length - 1]?.content === previous;
    const start = isAligned ? filled.length : later.findIndex(({ content }) => content === previous) + 1;
    let end = start;
    while (isReplyGap(block) && end < later.length && isReply(later[end] as Block)) end++;
    filled.push(...(end > start ? later.slice(start, end) : [block]));
  }
  return filled;
}

/** The earlier history goes on from a response that the log lacks, and the later one is sent whole. */
export function lacksStart([earlier]: Block[], [later]: Block[]): boolean {
  return earlier?.content.role === 'stored' && later?.content.role !== 'stored';
}

function isReplyGap(block: Block): boolean {
  return block.content.kind === 'gap' && isReply(block);
}

function alignLayer(layer: PromptLayer, before: Block[], after: Block[]): Row[] {
  const rows: Row[] = [];
  const contents = (blocks: Block[]): unknown[] => blocks.map(({ content }) => content);
  for (const hunk of hunks(contents(before), contents(after))) {
    const [[start, end], [first, last]] = [hunk.before, hunk.after];
    const isSwap = end - start === last - first;
    let to = first;
    for (let from = start; from < end; from++) {
      const old = before[from] as Block;
      const window = after.slice(to, Math.min(last, to + PAIRING_WINDOW));
      const found = window.findIndex((block, k) => isEditOf(old, block, isSwap && to + k - first === from - start));
      for (const block of window.slice(0, Math.max(found, 0))) rows.push({ layer, after: block, from, to: to++ });
      rows.push(
        found < 0 ? { layer, before: old, from, to } : { layer, before: old, after: after[to], from, to: to++ },
      );
    }
    for (; to < last; to++) rows.push({ layer, after: after[to], from: end, to });
  }
  return rows;
}

function isEditOf({ content: old }: Block, { content: fresh }: Block, isSamePlace: boolean): boolean {
  if (old.role !== fresh.role || old.kind !== fresh.kind) return false;
  if (old.kind === 'tool')
    return old.name === fresh.name && (old.name !== undefined || old.value.type === fresh.value.type);
  if (old.callId && old.callId === fresh.callId) return true;
  if (isSamePlace || old.kind !== 'text') return isSamePlace;
  const [a, b] = [textOf(old), textOf(fresh)];
  return isSimilar(a, b) || (b.length > 0 && a.includes(b)) || (a.length > 0 && b.includes(a));
}
