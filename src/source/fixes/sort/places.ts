// Finds where a list can be sorted. Only the list itself counts, never a string or a list that it became part of.
import { isSorted } from '../../flow/order';
import { writesTo } from '../../flow/writes';
import { loopsAround } from '../../syntax/control';
import type { Node } from '../../syntax/node';
import { callAround, callOf, callOn, isJoinOf, nameOf, ternaryOf, wrapped } from '../../syntax/shapes';
import { bodyAround } from '../../edit/statements';
import { sourcesOf } from '../trace/backward';
import { firstStep, follow, trail, type Step } from '../trace/forward';
import { usesAnywhere } from '../trace/uses';

/**
 * What to compare: the items, their `name`, their first element, their whole text or the keys that lead to their name.
 * `key` sorts an object by its keys, and `values` reads the values of a map in that order.
 */
export type Order = 'item' | 'name' | 'first' | 'text' | string[] | 'key' | 'values';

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
  const name = call?.name ?? '';
  const hasEntries = /withFileTypes|objectMode/.test(node.text);
  if (LISTS_NAMES.test(name)) {
    const listing = wrapped(node);
    const isPending =
      !node.file.python &&
      !name.endsWith('Sync') &&
      (listing === node || call!.args.some(({ kind }) => kind === 'function'));
    return isPending || isAsyncLoop(listing.parent!) ? [] : [{ list: listing, order: hasEntries ? 'name' : 'item' }];
  }
  if (name === 'values') {
    const isMap =
      call!.args.length === 1 || sourcesOf(call!.receiver!).some(({ text }) => /^(new Map|\{\}|dict\()/.test(text));
    return isMap && (isIterated(node) || callAround(node)?.name === 'from') ? [{ list: node, order: 'values' }] : [];
  }
  const isSet =
    node.file.python &&
    [node, ...node.children].some(
      (each) => /^set(_comprehension)?$/.test(each.type) || /^(frozen)?set\(/.test(each.text),
    );
  const order = GIVES_NAMED.test(name) ? 'name' : /^(items|entries)$/.test(name) ? 'first' : undefined;
  if (!order && !isSet) return [];
  const isRead = ({ node: each, path }: Step): boolean =>
    !path.length &&
    !/cursor|meta/i.test(nameOf(each)) &&
    (isIterated(each) || (isSet && each.parent!.type === 'interpolation'));
  return reached(node, isRead, isSameList).flatMap(({ node: list }): Sort[] => {
    // Items of any type can be in a set, and only some can be compared.
    const isText = callAround(list)?.name === 'join' || /["']|name|str\b|import|module|tag|path|file/i.test(node.text);
    return isAsyncLoop(list.parent!) ? [] : [{ list, order: order ?? (isText ? 'item' : 'text') }];
  });
}

/** The lines of a listing where the same function joins them, if there is one line for each item and no other. */
export function whereJoined(node: Node): Sort[] {
  const isJoined = ({ node: each }: Step): boolean => each.parent!.kind !== 'wrapper' && isJoinOf(each);
  const isNear = (step: Step): boolean => bodyAround(step.node) === bodyAround(node);
  return reached(node, isJoined, isNear).flatMap((step): Sort[] => {
    const list = step.node;
    const passed = trail(step);
    const isPerItem = (source: Node): boolean => {
      const items =
        source.kind === 'comprehension'
          ? source.children[1]?.child('right')
          : callOf(source)?.name === 'map'
            ? callOf(source)!.receiver
            : undefined;
      return items !== undefined && passed.includes(items) && !/\benumerate\(|\(\w+, \w+\) =>/.test(source.text);
    };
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

/** Whether a step still holds the same items, under another name or in another set. */
function isSameList({ node, from, path }: Step): boolean {
  if (!from || path.length) return true;
  if (node.kind === 'call') return KEEPS_ITEMS.test(nameOf(node)) || !node.contains(from.node);
  if (node.kind === 'member') return !node.contains(from.node) || from.path.length > 0 || nameOf(node) === 'tools';
  if (node.kind === 'ternary') return ternaryOf(node).branches.includes(from.node);
  if (node.kind === 'binary') return /^(\||&|-|\^|or|\?\?|\|\|)$/.test(node.operator ?? '');
  return node.kind === 'name' || node.kind === 'wrapper';
}

function isIterated(node: Node): boolean {
  const parent = node.parent!;
  if (parent.kind === 'wrapper') return false;
  const isLooped = node.field === 'right' && (parent.kind === 'loop' || parent.type === 'for_in_clause');
  const isRead =
    /^(list|tuple|enumerate|extend)$/.test(callAround(node)?.name ?? '') ||
    /^(map|flatMap|forEach)$/.test(callOn(node)?.name ?? '');
  return isLooped || isRead || isJoinOf(node) || (parent.kind === 'spread' && parent.parent?.kind !== 'object');
}

function isAsyncLoop({ text }: Node): boolean {
  return /^(for await|async for)\b/.test(text.slice(0, 10));
}

/** The variable that a shuffle or a push changes. */
function changedBy(node: Node): Node | undefined {
  const call = callOf(node);
  const changed =
    call?.name === 'shuffle'
      ? call.args[0]
      : /^(push|unshift|set|sort)$/.test(call?.name ?? '')
        ? call!.receiver
        : undefined;
  return changed?.kind === 'name' || changed?.kind === 'member' ? changed : undefined;
}

/** The first steps that are wanted, along the steps that are allowed. */
export function reached(
  node: Node,
  isWanted: (step: Step) => boolean,
  isAllowed: (step: Step) => boolean,
  otherStarts: Node[] = [],
): Step[] {
  const changed = changedBy(node);
  const found = new Map<Node, Step>();
  for (const start of [node, ...otherStarts, ...(changed ? usesAnywhere(changed) : [])]) {
    follow(firstStep(start), (step) => {
      if (!step.node.parent || !isAllowed(step) || (step.from && isSorted(step.node))) return false;
      return !(isWanted(step) && found.set(step.node, step));
    });
  }
  return [...found.values()];
}
