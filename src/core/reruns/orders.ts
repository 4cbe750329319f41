// An order that holds may be luck. One that is sorted is the usual cure.
import { toolName } from '../apis/message';
import { isObject, type Json } from '../base/json';
import { render } from '../diff/render';
import { blocksOf } from '../model/prompt';
import type { Strike } from '../reminders/strikes';
import type { Turn } from '../turns/turn';

/** A listing has an item on each line, or several in one. */
const SEPARATORS = [/\\n|\n/, /\\n|[\n,;:|"'()[\]{}]|\.(?=\s|$)/, /\\n|[\s,;:"]/];

/** Whether a later turn has in sorted order what a fault shuffled. */
export function isNowSorted({ turn, fault }: Strike, later: Turn): boolean {
  const earlier = turn.parent ?? turn.sibling;
  if (!earlier) return false;
  if (fault.cause === 'tools-reordered') return isSorted(later.prompt.tools.map(toolName));
  const lists = (fault.cause === 'key-order' ? movedKeys : movedItems)(earlier, turn, later);
  return lists.length > 0 && lists.every((list) => list.length > 1 && isSorted(list));
}

/** The keys of each object in `later` whose order differs between the other two. */
function movedKeys(earlier: Turn, struck: Turn, later: Turn): string[][] {
  const listsOf = ({ prompt }: Turn): string[][] => prompt.tools.flatMap(({ content }) => keysIn(content.value));
  const known = new Set(listsOf(earlier).map((keys) => keys.join()));
  const moved = new Set(listsOf(struck).flatMap((keys) => (known.has(keys.join()) ? [] : setOf(keys))));
  return listsOf(later).filter((keys) => moved.has(setOf(keys)));
}

/** The items that changed places between the first two, in the order of `later`. */
function movedItems(earlier: Turn, struck: Turn, later: Turn): string[][] {
  const length = blocksOf(earlier.prompt).length;
  for (const separator of SEPARATORS) {
    const itemsOf = ({ prompt }: Turn): string[] =>
      blocksOf(prompt)
        .slice(0, length)
        .flatMap(({ content }) => render(content).split(separator))
        .map((item) => item.trim())
        .filter(Boolean);
    const [old, fresh] = [itemsOf(earlier), itemsOf(struck)];
    const displaced = new Set(fresh.filter((item, i) => item !== old[i]));
    const moved = new Set(old.filter((item, i) => item !== fresh[i] && displaced.has(item)));
    if (moved.size > 1) return [[...new Set(itemsOf(later).filter((item) => moved.has(item)))]];
  }
  return [];
}

function keysIn(value: Json | undefined): string[][] {
  if (Array.isArray(value)) return value.flatMap(keysIn);
  return isObject(value) ? [Object.keys(value), ...Object.values(value).flatMap(keysIn)] : [];
}

function setOf(items: string[]): string {
  return items.toSorted().join();
}

function isSorted(items: string[]): boolean {
  return [setOf(items), items.toSorted((a, b) => a.localeCompare(b)).join()].includes(items.join());
}
