// A sort by a score, such as how often a tool was used, gives another order as the scores change.
import { callOf, callOn, wrapped } from '../syntax/shapes';
import type { Node } from '../syntax/tree';
import { isSorted } from './order';
import { usesOf } from './writes';

/** The end of a key that is the item's name, or a comparison of two such keys or of the items themselves. */
const BY_NAME =
  /lambda (\w+): \1(\.\w+|\[["']\w+["']\]|\.get\(["']\w+["'].*?\))*?(\.(name|__name__)|\[(["']name["']|0)\]|\.get\(["']name["'].*?\))(\.lower\(\))?\s*[,)]|getter\(["']name|key=str\b|\blocaleCompare\(|(\.name|\b[ab]|\[0\]|stringify\(\w\)) [<>] /;

/** Like `isSorted`, but not where the sort is seen to go by something other than a name. */
export function isSortedByName(node: Node): boolean {
  if (!isSorted(node)) return false;
  const sorts = node.kind === 'call' ? [callOf(node)] : usesOf(node).map((use) => callOn(wrapped(use)));
  return sorts.some((call) => {
    if (!call || !/sort/i.test(call.name)) return false;
    const options = call.node.child('arguments')?.text ?? '';
    return !/\blambda\b|=>/.test(options) || BY_NAME.test(options);
  });
}
