// The text around a value as the model reads it, with the way back to the code that writes each character.
import { ingredientsOf } from '../../flow/values';
import { isInsertion } from '../../flow/writes';
import { loopsAround } from '../../syntax/control';
import { statementOf } from '../../syntax/layout';
import { callAround, callOf, callOn, targetOf, valueOf, wrapped } from '../../syntax/shapes';
import { constantOf, decode, HOLE, isSubstitution, wholeString } from '../../syntax/strings';
import type { Node, SourceFile } from '../../syntax/tree';
import { wordsOf } from '../../syntax/words';

/** Stands for other text of any length, such as the standing rules. No span reaches across it. */
export const BREAK = '\uFFF9';

/** One character of the text, or a `HOLE` or `BREAK` for all that a hole puts there. */
export interface Char {
  char: string;
  /** Undefined for the separator that a join adds. */
  piece: Piece | undefined;
  start: number;
  end: number;
  /** The expression in a hole. */
  value?: Node;
  /** It stands beside the string literals, and not in one. */
  isOperand?: boolean;
  /** It is a template's block, with its tags. */
  isBlock?: boolean;
}

/** One expression, or the text of a template file. */
export interface Piece {
  file: SourceFile;
  node: Node | undefined;
  /** It is an item of a list that is joined, so a separator comes with it. */
  isItem: boolean;
}

export interface Text {
  chars: Char[];
  /** Where the changing value is. */
  index: number;
}

const NAMES_PROMPT = /\b(rules|prompt|instructions?|base|persona|guide\w*|included|prefix|preamble|sections?|system)\b/;

export function stringOf(chars: Char[]): string {
  return chars.map(({ char }) => char).join('');
}

/** The string or `+` chain that a value is written into, if it is in one. */
export function stringAround(value: Node): Node | undefined {
  const inner = isSubstitution(value.parent) ? value.parent?.parent : value;
  const whole = inner && wholeString(inner);
  return whole && whole !== wrapped(value) && leavesOf(whole).some(({ kind }) => kind === 'string') ? whole : undefined;
}

/** The text of the expression that holds a value, between the fixed lines that the code adds before and after it. */
export function textAround(value: Node): Text {
  const expression = stringAround(value) ?? value;
  const own = charsOf(expression).map((each) =>
    each.value && !each.value.contains(value) && !value.contains(each.value) && isLong(each.value)
      ? { ...each, char: BREAK }
      : each,
  );
  const separator: Char[] = isItem(expression) ? [{ char: '\n', piece: undefined, start: 0, end: 0 }] : [];
  const [before, after] = [neighbourOf(expression, -1), neighbourOf(expression, 1)];
  const chars = [
    ...(before ? [...charsOf(before), ...separator] : []),
    ...own,
    ...(after ? [...separator, ...charsOf(after)] : []),
  ];
  return {
    chars,
    index: chars.findIndex((each) => each.value && (each.value.contains(value) || value.contains(each.value))),
  };
}

export function charsOf(expression: Node): Char[] {
  const piece = { file: expression.file, node: expression, isItem: isItem(expression) };
  const leaves = leavesOf(expression);
  return (leaves.some(({ kind }) => kind === 'string') ? leaves : [expression]).flatMap((leaf): Char[] => {
    const { start, end } = leaf === expression ? leaf : wrapped(leaf);
    if (leaf.kind !== 'string') return [{ char: HOLE, piece, start, end, value: leaf, isOperand: true }];
    const { text, offsets, holes } = decode(leaf);
    const body = leaf.file.language.bodyOf(leaf);
    const values = new Map(holes.map((hole) => [hole.index, hole.value]));
    return offsets.map((offset, index) => ({
      char: text.charAt(index),
      piece,
      start: offset,
      end: offsets[index + 1] ?? body.end,
      value: values.get(index),
    }));
  });
}

function leavesOf(node: Node): Node[] {
  const isJoint = node.type === 'concatenated_string' || (node.kind === 'binary' && node.operator === '+');
  const inner = isJoint || node.type === 'parenthesized_expression' ? node.children.flatMap(leavesOf) : [];
  return inner.some(({ kind }) => kind === 'string') || (isJoint && node.parent?.operator === '+') ? inner : [node];
}

/** Whether a hole is filled with more than a few words. */
function isLong(value: Node): boolean {
  const isProse = (node: Node): boolean =>
    node.kind === 'string' ? node.text.length > 120 || decode(node).text.includes('\n') : /^read/.test(wordsOf(node));
  return NAMES_PROMPT.test(wordsOf(value)) || ingredientsOf(value).slice(0, 30).some(isProse);
}

/** The outermost expression that gives the same words: around a choice, `trim`, `dedent` and the filling of placeholders. */
export function outermost(node: Node): Node {
  const outer = wrapped(node);
  const { parent } = outer;
  const [method, around] = [callOn(outer), callAround(outer)];
  if (method && /^(trim\w*|[lr]?strip|format)$/.test(method.name)) return outermost(method.node);
  if (around && /^(dedent|cleandoc|outdent|stripIndent)$/.test(around.name)) return outermost(around.node);
  const isChoice = parent?.kind === 'ternary' || /^(&&|and)$/.test(parent?.operator ?? '');
  return parent && (isChoice || (parent.operator === '%' && outer.field === 'left')) ? outermost(parent) : outer;
}

/** The spread of a `map` or a comprehension that gives this item, or else the item. */
function itemAround(expression: Node): Node {
  const node = outermost(expression);
  const fn = node.field === 'body' || node.parent?.kind === 'return' ? node.closest('function') : undefined;
  const list = node.parent?.kind === 'comprehension' ? node.parent : fn && callAround(fn)?.node;
  return list?.parent?.kind === 'spread' ? list.parent : (list ?? node);
}

function isItem(expression: Node): boolean {
  const node = itemAround(expression);
  const call = callAround(node);
  const isAdded = call !== undefined && isInsertion(call) && !/^write/.test(call.name);
  return node !== outermost(expression) || node.parent?.kind === 'list' || isAdded;
}

/** The fixed text that the code puts right before or after an expression, as an item or in a statement of its own. */
function neighbourOf(expression: Node, side: 1 | -1): Node | undefined {
  const node = itemAround(expression);
  const addition = additionOf(node.closest(({ type }) => type === 'expression_statement') ?? statementOf(node));
  const added = addition?.values.includes(node) ? addition.values : [];
  const siblings = node.parent?.kind === 'list' ? node.parent.children : added;
  let beside = siblings[siblings.indexOf(node) + side];
  if (!beside && addition && added.length) {
    const statement =
      loopsAround(node).findLast((loop) => loop.child('body')?.children.length === 1) ?? statementOf(node);
    const statements = statement.parent?.children ?? [];
    const next = statements[statements.indexOf(statement) + side];
    const other = next && additionOf(next);
    if (other?.container === addition.container) beside = other.values.at(side < 0 ? -1 : 0);
  }
  return beside && constantOf(beside) !== undefined ? beside : undefined;
}

/** What a statement puts into a string or a list. */
function additionOf(statement: Node): { container: string; values: Node[] } | undefined {
  const [node] = statement.children;
  const call = callOf(node);
  if (call?.receiver && /^(push|append|extend|write)$/.test(call.name))
    return { container: call.receiver.text, values: call.args };
  const [target, value] = node?.kind === 'assignment' ? [targetOf(node), valueOf(node)] : [];
  return target && value && { container: target.text, values: value.kind === 'list' ? value.children : [value] };
}
