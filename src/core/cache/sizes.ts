// The size of each prefix of a prompt: estimated at first, then pinned to whatever bills reveal.
import type { Usage } from '../model/prompt';
import type { Rules } from '../providers/provider';
import type { Breakpoint } from './breakpoints';

/** Billed sizes, by the index of the block that ends the prefix. */
export type Anchors = Map<number, number>;

/** How far a billed read may lie from the estimate of an entry and still be taken for that entry. */
const NEAR = 0.25;

/** The prefix sizes that one bill states outright. */
export function billedAnchors(usage: Usage, writes: Breakpoint[], last: number, rules: Rules): Anchors {
  const anchors: Anchors = new Map([[last, usage.prompt]]);
  const { read, written, writtenLong } = usage;
  if (rules.entries === 'anywhere' || read === null || written === null) return anchors;
  const [final, long] = [writes.at(-1), writes.findLast(({ ttl }) => ttl > rules.ttl)];
  if (long && writtenLong) anchors.set(long.index, read + writtenLong);
  if (final && (written > 0 || (read > 0 && rules.entries === 'marked'))) anchors.set(final.index, read + written);
  return anchors;
}

/** The entry that a billed read came from: the nearest in size, or else the predicted one. */
export function readAnchor(read: number, candidates: number[], sizes: ArrayLike<number>, predicted: number): number {
  const distance = (index: number): number => Math.abs((sizes[index] ?? 0) - read);
  const [nearest] = candidates.toSorted((a, b) => distance(a) - distance(b));
  return nearest !== undefined && distance(nearest) <= read * NEAR ? nearest : predicted;
}

/** Earlier anchors stay where they fit between the new ones. */
export function merged(earlier: Anchors, fresh: Anchors): Anchors {
  const pinned = [...fresh];
  const fits = ([index, size]: [number, number]): boolean =>
    pinned.every(([other, tokens]) => (other < index ? tokens <= size : other > index && tokens >= size));
  return new Map([...[...earlier].filter(fits), ...pinned].sort((a, b) => a[0] - b[0]));
}

/** Shares the tokens between each two anchors among the blocks, in proportion to their estimates. */
export function interpolate(estimates: ArrayLike<number>, anchors: Anchors): Float64Array {
  const sizes = new Float64Array(estimates.length);
  let [from, base] = [0, 0];
  for (const [index, billed] of anchors) {
    const size = Math.max(billed, base);
    let total = 0;
    for (let i = from; i <= index; i++) sizes[i] = total += estimates[i] ?? 0;
    for (let i = from; i < index; i++) sizes[i] = base + (total ? ((sizes[i] ?? 0) / total) * (size - base) : 0);
    sizes[index] = size;
    [from, base] = [index + 1, size];
  }
  return sizes;
}
