// Where an entry can end at any token, a read goes on into the first block that differs.
import { render } from '../diff/render';
import { commonPrefix } from '../diff/text';
import type { PrefixNode } from '../model/prefix-tree';
import type { Block } from '../model/prompt';
import type { Entry, Prefix } from './entries';

const MOST_RIVALS = 8;

/**
 * How many tokens `block` starts with of each live block that is stored after `parent`, the most first. The block runs
 * from token `start` to `end`. A stored block that ended its request and is matched whole counts twice, as it is a unit.
 */
export function sharedStarts(
  parent: PrefixNode<Prefix>,
  block: Block,
  [start, end]: [number, number],
  isLive: (entry: Entry) => boolean,
): number[] {
  const stored = [...(parent.others?.values() ?? [])].slice(-MOST_RIVALS).concat(parent.newest ?? []);
  const shared = stored.flatMap(({ key, data }) => {
    if (typeof key !== 'object' || key.role !== block.content.role || !data?.entry || !isLive(data.entry)) return [];
    const [other, text] = [render(key), render(block.content)];
    const length = commonPrefix(other, text);
    // More of the shorter block is shared, so its size is the better measure.
    const [size, characters] = other.length <= text.length ? [data.size, other.length] : [end, text.length];
    const tokens = Math.min(end - start, ((size - start) * length) / Math.max(characters, 1));
    return data.isUnit && length === other.length ? [tokens, tokens] : [tokens];
  });
  return shared.sort((a, b) => b - a);
}
