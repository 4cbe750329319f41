// Tells a sort by name, which is stable, from a sort by a score such as use, whose order changes with the scores.
import { callOf, callOn, wrapped } from '../syntax/shapes';
import type { CallNode, Node } from '../syntax/tree';
import { isSorted } from './order';
import { usesOf } from './writes';

/** What the arguments of a sort by name look like. */
const BY_NAME = [
  // `key=lambda tool: tool["function"]["name"].lower()`
  /lambda (\w+): \1(\.\w+|\[["']\w+["']\]|\.get\(["']\w+["'].*?\))*?(\.(name|__name__)|\[(["']name["']|0)\]|\.get\(["']name["'].*?\))(\.lower\(\))?\s*[,)]/,
  // `key=itemgetter("name")` or `key=str`
  /getter\(["']name|key=str\b/,
  // `a.name.localeCompare(b.name)`, `a.name < b.name` or `a < b`
  /\blocaleCompare\(|(\.name|\b[ab]|\[0\]|stringify\(\w\)) [<>] /,
];

/** Like `isSorted`, but not where the sort is seen to go by something other than a name. */
export function isSortedByName(node: Node): boolean {
  return sortsOf(node).some(goesByName);
}

/** The call that sorts an expression or a variable, if it goes by something other than a name. */
export function sortByScoreAt(node: Node): Node | undefined {
  return isSortedByName(node) ? undefined : sortsOf(node)[0]?.node;
}

function sortsOf(node: Node): CallNode[] {
  if (!isSorted(node)) return [];
  const calls = node.kind === 'call' ? [callOf(node)] : usesOf(node).map((use) => callOn(wrapped(use)));
  return calls.filter((call) => call !== undefined).filter(({ name }) => /sort/i.test(name));
}

function goesByName({ node }: CallNode): boolean {
  const options = node.child('arguments')?.text ?? '';
  const hasCallback = /\blambda\b|=>/.test(options);
  return !hasCallback || BY_NAME.some((pattern) => pattern.test(options));
}
