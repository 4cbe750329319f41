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
/** The code of a set that has a quote, or a word for something that is a string. */
const SPEAKS_OF_STRINGS = /["']|name|str\b|import|module|tag|path|file/i;
const KEEPS_ITEMS = /^(union|intersection|difference|copy|filter|set|frozenset)$/;

/** The listing itself or, for a set, a map or a server's tools, the first places that go through it. */
export function whereListed(node: Node): Sort[] {
  const call = callOf(node);
  if (call && LISTS_NAMES.test(call.name)) return folderListing(call);
  if (call?.name === 'values') return mapValues(call);
  const isSet = node.file.language.hasUnorderedSets && [node, ...node.children].some(makesSet);
  const order = call && orderOfResult(call);
  if (!order && !isSet) return [];
  const isRead = (each: Node): boolean => isIterated(each) || (isSet && isSubstitution(each.parent));
  const lists = readersOf(node, isRead, isSameList).filter((list) => !isInAsyncLoop(list));
  return lists.map((list) => ({ list, order: order ?? orderOfSet(node, list) }));
}

function makesSet({ type, text }: Node): boolean {
  return /^set(_comprehension)?$/.test(type) || /^(frozen)?set\(/.test(text);
}

function orderOfResult({ name }: CallNode): Order | undefined {
  if (GIVES_NAMED.test(name)) return 'name';
  return name === 'items' || name === 'entries' ? 'first' : undefined;
}

/** Strings sort as they are. A set may hold items that cannot be compared, so any others sort by their text. */
function orderOfSet(set: Node, read: Node): Order {
  const holdsStrings = callAround(read)?.name === 'join' || SPEAKS_OF_STRINGS.test(set.text);
  return holdsStrings ? 'item' : 'as-text';
}

/** `Object.values(table)`, or `values()` of a map or a dict. */
function mapValues({ node, args, receiver }: CallNode): Sort[] {
  const isMap =
    args.length === 1 || sourcesOf(receiver ?? node).some(({ text }) => /^(new Map|\{\}|dict\()/.test(text));
  const isRead = isIterated(node) || callAround(node)?.name === 'from';
  return isMap && isRead ? [{ list: node, order: 'values' }] : [];
}

function folderListing({ node, name, args }: CallNode): Sort[] {
  const list = wrapped(node);
  const isAsync = node.file.language.hasAsyncFiles && !name.endsWith('Sync');
  const isAwaited = list !== node;
  const isPending = isAsync && (!isAwaited || args.some(({ kind }) => kind === 'function'));
  return isPending || isInAsyncLoop(list)
    ? []
    : [{ list, order: /withFileTypes|objectMode/.test(node.text) ? 'name' : 'item' }];
}

/** The lines of a listing where the same function joins them, if there is one line for each item and no other. */
export function whereJoined(node: Node): Sort[] {
  const isJoined = (each: Node): boolean => each.parent?.kind !== 'wrapper' && joinOf(each) !== undefined;
  const isShuffled = (list: Node): boolean => changedBy(node)?.text === list.text && /shuffle|random/.test(node.text);
  const lists = readersOf(node, isJoined, (each) => bodyAround(each) === bodyAround(node));
  return lists.filter((list) => isShuffled(list) || hasOneLinePerItem(list)).map((list) => ({ list, order: 'item' }));
}

/** Whether a list is made by one `map` with no index, or starts empty and is added to in one loop or callback. */
function hasOneLinePerItem(list: Node): boolean {
  const [start, addition, more] = list.kind === 'name' ? writesTo(list) : [];
  if (!addition) {
    const isMapped = (source: Node): boolean => source.kind === 'comprehension' || callOf(source)?.name === 'map';
    return sourcesOf(list).every((source) => isMapped(source) && !/\benumerate\(|\(\w+, \w+\) =>/.test(source.text));
  }
  if (start?.value?.text !== '[]' || addition.kind !== 'insert' || more) return false;
  return loopsAround(addition.node).length > 0 || callAround(addition.node.closest('function') ?? list) !== undefined;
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
