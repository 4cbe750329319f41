import type { Usage } from '../model/prompt';
import type { Rules } from '../providers/provider';
import type { Breakpoint } from './breakpoints';
import type { Path } from './path';
import { Interpolated, type Anchors } from './sizes';

/** How far a billed read may lie from the estimate of an entry and still be taken for that entry. */
const NEAR = 0.25;

/** A request that has a bill. The simulator expected it to read up to position `hit`. */
interface Billed {
  usage: Usage;
  path: Path;
  writes: Breakpoint[];
  hit: number;
  rules: Rules;
}

/** The anchors of a path, with what one more bill states. */
export function withBill(earlier: Anchors, billed: Billed): Anchors {
  const stated = statedSizes(billed);
  let anchors = earlier;
  for (const { position, size } of stated) anchors = withoutMisfits(anchors, position, size);
  for (const { position, size } of stated) {
    if (anchors.get(position) !== size) anchors = anchors.set(position, position, size);
  }
  return withRead(anchors, billed);
}

/** The size of the whole prompt, and those at the breakpoints where its writes end. */
function statedSizes(billed: Billed): { position: number; size: number }[] {
  const { usage, path, writes, rules } = billed;
  const { read, written, writtenLong } = usage;
  const stated = [{ position: path.end, size: usage.prompt }];
  if (rules.entries === 'anywhere' || read === null || written === null || isCapped(billed)) return stated;
  const state = ({ index }: Breakpoint, size: number): void => {
    const position = path.positionOf(index);
    const known = stated.find((one) => one.position === position);
    if (known) known.size = size;
    else stated.push({ position, size });
  };
  const long = writtenLong ? writes.findLast(({ ttl }) => ttl > rules.ttl) : undefined;
  if (long && writtenLong) state(long, read + writtenLong);
  const final = writes.at(-1);
  if (final && (written > 0 || (read > 0 && rules.entries === 'marked'))) state(final, read + written);
  return stated;
}

/** The read came from the entry that is nearest in size, or else from the predicted one. */
function withRead(anchors: Anchors, billed: Billed): Anchors {
  const { usage, path, writes, hit, rules } = billed;
  const { read } = usage;
  if (!read || rules.entries !== 'marked' || isCapped(billed)) return anchors;
  if (hit && anchors.get(hit) === read) return anchors;
  const candidates = writes.map(({ index }) => path.positionOf(index));
  if (candidates.some((position) => anchors.get(position) === read)) return anchors;
  if (hit) candidates.push(hit);
  const sizes = new Interpolated(path, anchors);
  const distance = (position: number): number => Math.abs(sizes.at(position) - read);
  const [nearest] = candidates.sort((a, b) => distance(a) - distance(b));
  const position = nearest !== undefined && distance(nearest) <= read * NEAR ? nearest : hit;
  const fits = position && anchors.get(position) === undefined && withoutMisfits(anchors, position, read) === anchors;
  return fits ? anchors.set(position, position, read) : anchors;
}

/** Past a provider's maximum, what is cached no longer tells where a breakpoint lies. */
function isCapped({ usage, rules }: Billed): boolean {
  return usage.prompt > (rules.maximum ?? Infinity);
}

/** Less the anchors that a size at a position contradicts. Sizes only grow, so those lie next to it. */
function withoutMisfits(anchors: Anchors, position: number, size: number): Anchors {
  let from = position;
  let earlier = anchors.rangeAt(position - 1);
  while (earlier.length && (earlier.value ?? Infinity) > size) {
    if (earlier.value !== undefined) from = earlier.from;
    earlier = earlier.before;
  }
  let to = position;
  const hasLater = anchors.from > position || anchors.value !== undefined;
  if (hasLater) {
    for (const { end, value } of anchors.within(position + 1, Infinity)) if ((value ?? size) < size) to = end;
  }
  return from === to ? anchors : anchors.set(from, to, undefined);
}
