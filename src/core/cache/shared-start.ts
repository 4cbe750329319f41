// Where an entry can end at any token, a read goes on into the first block that differs.
import { render } from '../diff/render';
import { commonPrefix } from '../diff/text';
import { stateOf, type Entry, type Reader } from './entries';
import type { Path } from './path';
import { sizeAt } from './sizes';
import type { Stored } from './stored';
import type { Leg } from './tree';

const MOST_RIVALS = 9;

interface SharedStart {
  tokens: number;
  entry: Entry;
}

/**
 * How many tokens the block at `position` starts with of each live block that is stored in its place, the most first.
 * A stored block that ended its request and is matched whole counts twice, as it is a unit.
 */
export function sharedStarts(
  path: Path,
  legs: Leg<Stored>[],
  own: Stored,
  position: number,
  reader: Reader,
): SharedStart[] {
  const parent = legs.findLast(({ from }) => from === position)?.parent;
  const content = path.contentAt(position);
  if (!parent || !content) return [];
  const shared: SharedStart[] = [];
  let seen = 0;
  for (let edge = parent.newest; edge && seen < MOST_RIVALS; edge = edge.older) {
    seen++;
    const rival = edge.contents.at(parent.contents.length);
    const stored = edge.state;
    const entry = stored?.entryAt(position);
    if (rival?.role !== content.role || !stored || !entry || stateOf(entry, reader) !== 'live') continue;
    const other = render(rival);
    const text = render(content);
    const length = commonPrefix(other, text);
    if (!length) continue;
    const start = sizeAt(own.measures, position - 1);
    const end = sizeAt(own.measures, position);
    // More of the shorter block is shared, so its size is the better measure.
    const [size, characters] =
      other.length <= text.length ? [sizeAt(stored.measures, position), other.length] : [end, text.length];
    const tokens = Math.min(end - start, ((size - start) * length) / characters);
    shared.push({ tokens, entry });
    if (stored.units.get(position) && length === other.length) shared.push({ tokens, entry });
  }
  return shared.sort((a, b) => b.tokens - a.tokens);
}
