// Code that drops the oldest items of a list.
import type { FlowStep } from '../flow/step';
import { isOfWholeList } from '../flow/trace';
import { usesOf } from '../flow/writes';
import { frameworksOf } from '../frameworks';
import { literalOf } from '../semantic/constants';
import { conditionsAround, loopsAround } from '../syntax/control';
import { callOf, callOn, optionsOf, unwrap } from '../syntax/shapes';
import type { Node } from '../syntax/tree';
import { isHistory } from './messages';

export interface Window {
  node: Node;
  /** How many items stay. */
  size: Node | undefined;
  ofHistory: boolean;
  /** It changes the list, and gives no copy. */
  isInPlace?: boolean;
}

const LENGTH = /^(?:len\(.+\)|.+\.length)$/;
/** The head of a loop with `reversed(…)`, `[::-1]`, `.reverse()`, `i--` or `range(n, -1, -1)`. */
const RUNS_BACKWARDS = /reversed\(|\[::-1\]|[rR]everse(d)?\(\)|--|-1, -1\)/;
/**
 * What `del list[…]` has in its brackets to drop the oldest items: `0`, `:n`, or `1` and `1:n` behind a system message.
 */
const FRONT_OF_LIST = /^[01]$|^[01]?:./;
const MAX_NESTED_CALLS = 3;

/** Everything in a flow of messages that drops old ones, whether in a copy or in place. */
export function trimsIn(flow: FlowStep[]): { window: Window; step: FlowStep }[] {
  // The tail of one message's text is not a window over messages.
  return flow.filter(isOfWholeList).flatMap((step) => {
    const { node } = step;
    const uses = node.kind === 'name' || node.kind === 'member' ? usesOf(node) : [];
    return [windowAt(node), budgetAt(step), ...uses.map(inPlaceWindowAt)]
      .filter((window) => window !== undefined)
      .map((window) => ({ window, step }));
  });
}

/** An expression that gives the last items of a list. */
export function windowAt(node: Node): Window | undefined {
  if (node.kind === 'index') {
    const slice = node.child('subscript');
    const start = slice?.type === 'slice' && slice.text.endsWith(':') ? slice.children[0] : undefined;
    const size = start && sizeFrom(start);
    const [list] = node.children;
    return size && list && { node, size, ofHistory: isHistory(list) };
  }
  const call = node.kind === 'call' ? callOf(node) : undefined;
  if (!call) return undefined;
  if (call.name === 'slice' && call.receiver && call.args[0] && !call.args[1]) {
    const size = sizeFrom(call.args[0]);
    return size && { node, size, ofHistory: isHistory(call.receiver) };
  }
  const limit = call.name === 'deque' ? optionsOf(call).find(({ key }) => key === 'maxlen')?.value : undefined;
  if (limit) return { node, size: limit, ofHistory: false };
  if (call.name === 'takeRight') return { node, size: call.args[1], ofHistory: false };
  const known = frameworksOf(node.file).flatMap((framework) => framework.windowAt?.(call) ?? []);
  return (
    known[0] && { node: known[0], size: undefined, ofHistory: /message|histor|turn|chat|memory\(/i.test(known[0].text) }
  );
}

/** The `n` of a start that is written `-n`, `length - n` or `max(0, length - n)`. */
function sizeFrom(start: Node, depth = 0): Node | undefined {
  const node = start.kind === 'name' ? literalOf(start) : unwrap(start);
  if (node.operator === '-' && node.kind !== 'binary') return node.children[0] && unwrap(node.children[0]);
  if (node.operator === '-') return LENGTH.test(node.children[0]?.text ?? '') ? node.children[1] : undefined;
  if (node.operator === '*' && node.text.startsWith('-')) return node;
  const call = callOf(node);
  return call?.name === 'max' && depth < MAX_NESTED_CALLS
    ? call.args.map((arg) => sizeFrom(arg, depth + 1)).find(Boolean)
    : undefined;
}

/** A loop that takes messages from the newest backwards until a budget is spent. */
function budgetAt({ write }: FlowStep): Window | undefined {
  const loop = write?.kind === 'insert' ? loopsAround(write.node)[0] : undefined;
  const head = loop?.file.text.slice(loop.start, loop.child('body')?.start) ?? '';
  if (!loop || !RUNS_BACKWARDS.test(head) || !/\bbreak\b/.test(loop.text)) return undefined;
  const isBudget = (node: Node): boolean => /^[<>]=?$/.test(node.operator ?? '') && /max|limit|budget/i.test(node.text);
  return loop.all('binary').some(isBudget) ? { node: loop, size: undefined, ofHistory: true } : undefined;
}

/** A removal from the front of a list that is limited in length. */
function inPlaceWindowAt(list: Node): Window | undefined {
  const removal = removalFromFront(list);
  if (!removal) return undefined;
  const { node, count } = removal;
  const size = count && sizeFrom(count);
  // With no size to keep, it is a window if it drops a turn or two whenever the list passes a limit.
  const dropsFew = !count || /^[1-4]$/.test(count.text);
  const isWindow = size !== undefined || (dropsFew && limitsIn(conditionsAround(node)).length > 0);
  return isWindow ? { node, size, ofHistory: true, isInPlace: true } : undefined;
}

/** `del list[:count]`, `list.splice(0, count)`, `list.pop(0)` or `list.shift()`. With no `count` it drops one item. */
function removalFromFront(list: Node): { node: Node; count?: Node } | undefined {
  const statement = list.parent?.parent;
  const range = statement?.type === 'delete_statement' ? list.parent?.child('subscript') : undefined;
  if (statement && range) {
    if (!FRONT_OF_LIST.test(range.text)) return undefined;
    return { node: statement, count: range.type === 'slice' ? range.children.at(-1) : undefined };
  }
  const call = callOn(list);
  if (!call) return undefined;
  const { node, name, args } = call;
  const startsAtFront = /^[01]$/.test(args[0]?.text ?? '');
  if (name === 'shift' || name === 'popleft' || (name === 'pop' && startsAtFront)) return { node };
  return name === 'splice' && startsAtFront && args.length === 2 ? { node, count: args[1] } : undefined;
}

/** What the size of something is compared with. */
export function limitsIn(conditions: Node[]): Node[] {
  const limits: Node[] = [];
  for (const { operator, children } of conditions.flatMap((condition) => condition.all('binary'))) {
    const [left, right] = children;
    if (!left || !right || !/^[<>]=?$/.test(operator ?? '') || right.text === '0') continue;
    limits.push(LENGTH.test(right.text) ? left : right);
  }
  return limits;
}
