// Finds where a list can be sorted. Only the list itself counts, never a string or a list that it became part of.
import { firstForward } from '../../flow/forward';
import { isSorted } from '../../flow/order';
import { sourcesOf } from '../../flow/values';
import { writesTo } from '../../flow/writes';
import { readsOf } from '../../semantic/uses';
import { loopsAround } from '../../syntax/control';
import type { Order } from '../../syntax/languages/writer';
import { bodyAround, callAround, callOf, callOn, joinOf, nameOf, ternaryOf, wrapped } from '../../syntax/shapes';
import { isSubstitution } from '../../syntax/strings';
import type { CallNode, Node } from '../../syntax/tree';

export interface Sort {
  list: Node;
  order: Order;
}

const LISTS_NAMES = /^(readdir(Sync)?|listdir|iterdir|[ir]?glob(by)?(Sync)?)$/;
export const GIVES_NAMED = /^(scandir|iter_modules|entry_points|(list|get|load)_?(mcp_?)?tools)$/i;
const KEEPS_ITEMS = /^(union|intersection|difference|copy|filter|set|frozenset)$/;

/** The listing itself or, for a set or a reply, the first places that go through it. */
export function whereListed(node: Node): Sort[] {
  const call = callOf(node);
  if (call && LISTS_NAMES.test(call.name)) return folderListing(call);
  if (call?.name === 'values') {
    const isMap =
      call.args.length === 1 ||
      sourcesOf(call.receiver ?? node).some(({ text }) => /^(new Map|\{\}|dict\()/.test(text));
    return isMap && (isIterated(node) || callAround(node)?.name === 'from') ? [{ list: node, order: 'values' }] : [];
  }
  const makesSet = ({ type, text }: Node): boolean =>
    /^set(_comprehension)?$/.test(type) || /^(frozen)?set\(/.test(text);
  const isSet = node.file.language.hasUnorderedSets && [node, ...node.children].some(makesSet);
  const name = call?.name ?? '';
  let order: 'name' | 'first' | undefined;
  if (GIVES_NAMED.test(name)) order = 'name';
  else if (name === 'items' || name === 'entries') order = 'first';
  if (!order && !isSet) return [];
  const isRead = (each: Node): boolean => isIterated(each) || (isSet && isSubstitution(each.parent));
  return readersOf(node, isRead, isSameList).flatMap((list): Sort[] => {
    // Items of any type can be in a set, and only some can be compared.
    const isText = callAround(list)?.name === 'join' || /["']|name|str\b|import|module|tag|path|file/i.test(node.text);
    return isInAsyncLoop(list) ? [] : [{ list, order: order ?? (isText ? 'item' : 'text') }];
  });
}

function folderListing({ node, name, args }: CallNode): Sort[] {
  const list = wrapped(node);
  const isAsync = node.file.language.hasAsyncFiles && !name.endsWith('Sync');
  const isPending = isAsync && (list === node || args.some(({ kind }) => kind === 'function'));
  return isPending || isInAsyncLoop(list)
    ? []
    : [{ list, order: /withFileTypes|objectMode/.test(node.text) ? 'name' : 'item' }];
}

/** The lines of a listing where the same function joins them, if there is one line for each item and no other. */
export function whereJoined(node: Node): Sort[] {
  const isJoined = (each: Node): boolean => each.parent?.kind !== 'wrapper' && joinOf(each) !== undefined;
  const isPerItem = (source: Node): boolean =>
    (source.kind === 'comprehension' || callOf(source)?.name === 'map') &&
    !/\benumerate\(|\(\w+, \w+\) =>/.test(source.text);
  return readersOf(node, isJoined, (each) => bodyAround(each) === bodyAround(node)).flatMap((list): Sort[] => {
    const [start, addition, more] = list.kind === 'name' ? writesTo(list) : [];
    const isRepeated =
      addition?.kind === 'insert' &&
      (loopsAround(addition.node).length > 0 || callAround(addition.node.closest('function') ?? list) !== undefined);
    const isCollected = start?.value?.text === '[]' && isRepeated && !more;
    const isShuffled = changedBy(node)?.text === list.text && /shuffle|random/.test(node.text);
    return isShuffled || isCollected || (!addition && sourcesOf(list).every(isPerItem))
      ? [{ list, order: 'item' }]
      : [];
  });
}

/** The first wanted places that a list reaches unsorted, or the variable that a shuffle or a push changes. */
function readersOf(
  node: Node,
  isWanted: (node: Node) => boolean,
  isAllowed: (node: Node, from: Node) => boolean,
): Node[] {
  const changed = changedBy(node);
  const isOpen = (next: Node, from: Node): boolean => isAllowed(next, from) && !isSorted(next);
  const starts = [node, ...(changed ? readsOf(changed) : [])];
  return [...new Set(starts.flatMap((start) => firstForward(start, isWanted, isOpen)))];
}

/** Whether an expression still holds the same items, under another name or in another set. */
function isSameList(node: Node, from: Node): boolean {
  if (node.kind === 'call') return KEEPS_ITEMS.test(nameOf(node)) || !node.contains(from);
  if (node.kind === 'member') return !node.contains(from) || nameOf(node) === 'tools';
  if (node.kind === 'ternary') return ternaryOf(node).branches.includes(from);
  if (node.kind === 'binary') return /^(\||&|-|\^|or|\?\?|\|\|)$/.test(node.operator ?? '');
  return node.kind === 'name' || node.kind === 'wrapper';
}

function isIterated(node: Node): boolean {
  const { parent } = node;
  if (!parent || parent.kind === 'wrapper') return false;
  const isLooped = node.field === 'right' && (parent.kind === 'loop' || parent.type === 'for_in_clause');
  const isRead =
    /^(list|tuple|enumerate|extend)$/.test(callAround(node)?.name ?? '') ||
    /^(map|flatMap|forEach)$/.test(callOn(node)?.name ?? '');
  return (
    isLooped || isRead || joinOf(node) !== undefined || (parent.kind === 'spread' && parent.parent?.kind !== 'object')
  );
}

function isInAsyncLoop({ parent }: Node): boolean {
  return /^(for await|async for)\b/.test(parent?.text ?? '');
}

/** The variable that a shuffle or a push changes. */
export function changedBy(node: Node): Node | undefined {
  const call = callOf(node);
  const receiver = /^(push|unshift|set|sort)$/.test(call?.name ?? '') ? call?.receiver : undefined;
  const changed = call?.name === 'shuffle' ? call.args[0] : receiver;
  return changed?.kind === 'name' || changed?.kind === 'member' ? changed : undefined;
}
