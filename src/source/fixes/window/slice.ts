// Steps a window that is cut at an index: `history[-n:]`, `del history[:-n]`, `history.splice(0, history.length - n)`.
import { refuse } from '../../edit/refusal';
import { definitionsOf } from '../../semantic/symbols';
import { replacement, type CodeRange } from '../../syntax/change';
import { statementOf } from '../../syntax/layout';
import { bodyAround, callOf, unwrap } from '../../syntax/shapes';
import type { Node } from '../../syntax/tree';
import { BUDGET_STEP } from './budget';
import {
  asTerm,
  declareAbove,
  measuredBy,
  sizeOf,
  steppedCount,
  WHY_IN_STEPS,
  withoutFirst,
  type Stepping,
} from './size';

export interface Slice {
  list: Node;
  /** The index of the first item that is kept or, for `splice`, the number that are dropped. */
  bound: Node;
  isCount: boolean;
  /** How many items at the start stay in any case, such as a system message. */
  pinned: number;
}

/** The `n` in a bound of the form `length - n + shift`. */
interface Tail {
  node: Node;
  range: CodeRange;
  shift: number;
  /** What `n` counts, where that is not the sliced list, such as the indexes of the user's turns. */
  counted?: Node;
}

export function sliceAt(node: Node): Slice | undefined {
  const call = node.kind === 'call' ? callOf(node) : undefined;
  const [first, second] = call?.args ?? [];
  if (call?.name === 'slice' && call.receiver && first && (!second || measuredBy(second))) {
    return { list: call.receiver, bound: first, isCount: false, pinned: pinnedBeside(call.receiver) };
  }
  if (call?.name === 'splice' && call.receiver && second && /^\d$/.test(first?.text ?? '')) {
    return { list: call.receiver, bound: second, isCount: true, pinned: Number(first?.text) };
  }
  const index = node.type === 'delete_statement' ? node.children[0] : node;
  const range = index?.kind === 'index' ? index.child('subscript') : undefined;
  const list = index?.children[0];
  const bound = range?.children.at(-1);
  if (range?.type !== 'slice' || !list || !bound) return undefined;
  if (range.text.endsWith(':')) return { list, bound, isCount: false, pinned: pinnedBeside(list) };
  const dropsFrom = /^(\d?) ?:/.exec(range.text)?.[1];
  const isDeleted = index !== node && dropsFrom !== undefined;
  return isDeleted ? { list, bound, isCount: false, pinned: Number(dropsFrom) } : undefined;
}

/** Whether the slice keeps a number of items from the end. */
export function keepsTail({ bound }: Slice): boolean {
  return tailIn(definitionOf(bound)) !== undefined;
}

export function stepSlice(stepping: Stepping, slice: Slice): void {
  const { plan, turnFinder } = stepping;
  const bound = definitionOf(slice.bound);
  const tail = tailIn(bound);
  if (!tail) return roundStart(stepping, slice);

  const list = reusable(stepping, tail.counted ?? slice.list, bound);
  const { start, end } = tail.range;
  const size = sizeOf(tail.node, stepping, bound.file.text.slice(start, end).replace(/^\(([^()]*)\)$/, '$1'));
  const shift = tail.shift + (slice.isCount ? slice.pinned : 0);
  if (turnFinder && !tail.counted) {
    const least = shift < 0 ? `${size.code} + ${-shift}` : size.code;
    const dropped = `${turnFinder(bound)}(${withoutFirst(list, slice.pinned, bound)}, ${least})`;
    return plan.add(replacement(bound, slice.pinned && !slice.isCount ? `${slice.pinned} + ${dropped}` : dropped));
  }
  const count = steppedCount(size, list, bound, tail.counted ? 0 : slice.pinned - shift);
  const name = declareAbove(stepping, bound, ['keep', 'keepCount'], count, WHY_IN_STEPS);
  // Python's formatters put a space before the colon of a slice only after a longer expression.
  const isSpaced = name !== undefined && bound.file.text.startsWith(' :]', end) && bound.start === start - 1;
  plan.add(replacement({ file: bound.file, start, end: isSpaced ? end + 1 : end }, name ?? `(${count})`));
}

/** A start that some loop has worked out, such as from a budget of tokens, is rounded down. */
function roundStart({ plan, staysWithinLimit }: Stepping, { bound, pinned, isCount }: Slice): void {
  if (bound.kind !== 'name' || staysWithinLimit) refuse('Cacheblame cannot tell how many messages this keeps.');
  const pastPinned = pinned && !isCount ? `(${bound.text} - ${pinned})` : bound.text;
  plan.add(replacement(bound, `${bound.text} - ${asTerm(`${pastPinned} % ${BUDGET_STEP}`, bound)}`));
}

/** Code for the list that can be evaluated twice. */
function reusable(stepping: Stepping, list: Node, bound: Node): string {
  const measured = [...bound.all('call'), ...bound.all('member')].map(measuredBy).find(Boolean);
  if (measured) return measured;
  if (!list.all('call').length && !/\bawait\b/.test(list.text)) return list.text;
  const value = list.type === 'parenthesized_expression' ? (list.children[0] ?? list) : list;
  const name = declareAbove(stepping, list, ['stored', 'allMessages'], value.text);
  if (!name) refuse('The list has no name here.');
  stepping.plan.add(replacement(list, name));
  return name;
}

/** For a local variable, the expression that it starts as. */
function definitionOf(bound: Node): Node {
  const definitions = bound.kind === 'name' ? definitionsOf(bound) : [];
  const value = definitions.find(({ kind, path }) => kind === 'value' && !path.length)?.value;
  return value && bodyAround(value) === bodyAround(bound) ? value : bound;
}

function tailIn(wrapped: Node): Tail | undefined {
  const node = unwrap(wrapped);
  const [left, right] = node.children;
  const call = callOf(node);
  if (call?.name === 'max') return call.args.map(tailIn).find(Boolean);
  let picked: Node | undefined;
  if (node.kind === 'index') picked = right;
  else if (call?.name === 'at') picked = call.args[0];
  if (picked) {
    const tail = tailIn(picked);
    return tail && { ...tail, counted: call?.receiver ?? left };
  }
  if (!left) return undefined;
  if (node.kind !== 'binary' || !right)
    return node.operator === '-' ? { node: left, range: left, shift: 0 } : undefined;
  if (node.operator === '*' && node.text.startsWith('-')) {
    return { node, range: { file: node.file, start: node.start + 1, end: node.end }, shift: 0 };
  }
  return node.operator === '+' || node.operator === '-' ? tailInSum(node.operator, left, right) : undefined;
}

function tailInSum(operator: '+' | '-', left: Node, right: Node): Tail | undefined {
  if (operator === '-' && measuredBy(left)) return { node: right, range: right, shift: 0 };
  const shortened = /^(len\(.+\)|.+\.length) - (\d)$/.exec(left.text)?.[2];
  if (operator === '-' && shortened && !/^\d$/.test(right.text))
    return { node: right, range: right, shift: -Number(shortened) };
  const isConstantFirst = operator === '+' && /^\d$/.test(left.text);
  const constant = isConstantFirst ? left : right;
  const tail = /^\d$/.test(constant.text) ? tailIn(isConstantFirst ? right : left) : undefined;
  return tail && { ...tail, shift: tail.shift + Number(operator + constant.text) };
}

/** 1 where the same statement, or one before it, takes the list's first item apart. */
function pinnedBeside(list: Node): number {
  const text = list.file.text.slice(bodyAround(list).start, statementOf(list).end);
  const firsts = ['[0]', '[:1]', '[0:1]', '.slice(0, 1)', '.at(0)'];
  return firsts.some((first) => text.includes(list.text + first)) ? 1 : 0;
}
