import type { Usage } from '../model/prompt';
import type { Rules } from '../providers/provider';
import type { Breakpoint } from './breakpoints';
import type { Path } from './path';
import { Interpolated, type Anchors } from './sizes';

/** How far a billed read may lie from the estimate of an entry and still be taken for that entry. */
const NEAR = 0.25;

/** The anchors of a path, with what one more bill states. The simulator expected it to read up to position `hit`. */
export function withBill(
  earlier: Anchors,
  usage: Usage,
  { path, writes, hit, rules }: { path: Path; writes: Breakpoint[]; hit: number; rules: Rules },
): Anchors {
  const { read, written, writtenLong } = usage;
  const stated = new Map<number, number>().set(path.end, usage.prompt);
  // Past a provider's maximum, what is cached no longer tells where a breakpoint lies.
  const isCapped = usage.prompt > (rules.maximum ?? Infinity);
  if (rules.entries !== 'anywhere' && read !== null && written !== null && !isCapped) {
    const final = writes.at(-1);
    const long = writes.findLast(({ ttl }) => ttl > rules.ttl);
    if (long && writtenLong) stated.set(path.positionOf(long.index), read + writtenLong);
    if (final && (written > 0 || (read > 0 && rules.entries === 'marked'))) {
      stated.set(path.positionOf(final.index), read + written);
    }
  }
  let anchors = earlier;
  stated.forEach((size, position) => {
    anchors = withoutMisfits(anchors, position, size);
  });
  stated.forEach((size, position) => {
    if (anchors.get(position) !== size) anchors = anchors.set(position, position, size);
  });
  if (!read || rules.entries !== 'marked' || isCapped) return anchors;
  const candidates = writes.map(({ index }) => path.positionOf(index));
  if (hit) candidates.push(hit);
  if (candidates.some((position) => anchors.get(position) === read)) return anchors;
  // The read came from the entry that is nearest in size, or else from the predicted one.
  const sizes = new Interpolated(path, anchors);
  const distance = (position: number): number => Math.abs(sizes.at(position) - read);
  const [nearest] = candidates.sort((a, b) => distance(a) - distance(b));
  const position = nearest !== undefined && distance(nearest) <= read * NEAR ? nearest : hit;
  const fits = position && anchors.get(position) === undefined && withoutMisfits(anchors, position, read) === anchors;
  return fits ? anchors.set(position, position, read) : anchors;
}

/** Less the anchors that a size at a position contradicts. Sizes only grow, so those lie next to it. */
function withoutMisfits(anchors: Anchors, position: number, size: number): Anchors {
  let from = position;
  let to = position;
  for (
    let range = anchors.rangeAt(position - 1);
    range.length && (range.last ?? Infinity) > size;
    range = range.parent
  ) {
    if (range.last !== undefined) from = range.from;
  }
  const hasLater = anchors.from > position || anchors.last !== undefined;
  if (hasLater) {
    for (const { end, value } of anchors.within(position + 1, Infinity)) if ((value ?? size) < size) to = end;
  }
  return from === to ? anchors : anchors.set(from, to, undefined);
}
