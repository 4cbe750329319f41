// The text around a value as the model reads it, with the way back to the code that writes each character.
import type { Node } from '../../syntax/node';
import { callAround, callOn, targetOf, unwrap, wrapped, type Call } from '../../syntax/shapes';
import { constantOf, decode, HOLE, wholeString } from '../../syntax/strings';

import type { Range } from '../../edit/statements';
import type { Listing } from './listing';
import { runAround, type Item, type Run } from './run';

/** A value in the text. */
export interface Value {
  node: Node;
  /** What follows it in a template, such as Python's format `:%H:%M`. */
  format: string;
  /** Set where the text holds a placeholder, which this argument or entry fills. */
  filler?: Node;
  /** Set where the node holds the items of several lines. */
  listing?: Listing;
  /** It is a section of its own, which is left out of the prompt when it is false or nothing. */
  isOptional?: boolean;
}

export interface Letter {
  char: string;
  value?: Value | undefined;
  /** Absent for the separator that a join puts after an item. */
  source?: Range;
  /** The string literal, or the operand of `+`, that writes it. */
  leaf?: Node;
  item?: Item;
  /** It is in a template's block that can only go as a whole. */
  isTied?: boolean;
}

export interface Prose {
  letters: Letter[];
  /** The expression that holds the text, from which it flows on. */
  origin: Node;
  /** Whether the text is a value of its own, and not a run of statements that add to more text. */
  standsAlone: boolean;
  /** For a listing that stands alone: the text that its lines end up in. */
  whole?: Node | undefined;
}

export function textOf({ letters }: Pick<Prose, 'letters'>): string {
  return letters.map(({ char }) => char).join('');
}

/** The text that an expression is put into as a whole, if this is such a place. */
export function proseAround(node: Node): Prose | undefined {
  const isHole = /^(template_substitution|interpolation)$/.test(node.parent?.type ?? '');
  const whole = wholeString(isHole ? node.parent!.parent! : node);
  if (whole !== wrapped(node) && leavesOf(whole).some((leaf) => leaf.kind === 'string')) return proseOf(whole);
  const prose = node.kind === 'spread' || node.parent?.kind === 'wrapper' ? undefined : proseOf(node);
  return prose?.letters.some(({ item }) => item?.removable) ? prose : namedSection(node);
}

/** The text of an expression, with its neighbours in a list or in a run of statements. */
export function proseOf(expression: Node, read = lettersOf): Prose {
  const outer = trimmed(expression);
  const alone: Run = { items: [{ expression, removable: undefined }], separator: '' };
  const { items, separator, whole } = runAround(outer) ?? alone;
  const letters = items.flatMap((each): Letter[] => {
    const isOwn = !each.listing && each.expression.contains(expression);
    const item = isOwn ? { ...each, expression } : each;
    const own = each.listing ? listed(each.listing) : isOwn ? read(expression) : lettersOf(item.expression);
    return [...own, ...Array.from(separator, (char) => ({ char }))].map((letter) => ({ ...letter, item }));
  });
  const listing = items.find((item) => item.expression === expression)?.listing;
  if (listing) return { letters, origin: listing.line ?? expression, standsAlone: whole !== undefined, whole };
  const target = outer.parent?.kind === 'assignment' ? targetOf(outer.parent) : undefined;
  const grows = target !== undefined && target.symbols.definitions(target).some(({ kind }) => kind === 'append');
  return {
    letters,
    origin: expression,
    standsAlone: outer.parent?.kind === 'list' || (!items.at(-1)!.removable && !grows),
  };
}

export function lettersOf(expression: Node): Letter[] {
  const leaves = leavesOf(expression);
  return (leaves.some((leaf) => leaf.kind === 'string') ? leaves : [expression]).flatMap((leaf): Letter[] => {
    if (leaf.kind !== 'string') return [{ char: HOLE, value: { node: leaf, format: '' }, source: leaf, leaf }];
    const { file } = leaf;
    const { text, offsets, holes } = decode(leaf);
    const last = file.python ? leaf.children.at(-1)!.start : leaf.end - 1;
    return text.split('').map((char, index) => {
      const hole = char === HOLE ? holes.find((each) => each.index === index) : undefined;
      const value = hole && { node: hole.value, format: file.text.slice(hole.value.end, hole.node.end - 1).trim() };
      return { char, value, leaf, source: { file, start: offsets[index]!, end: offsets[index + 1] ?? last } };
    });
  });
}

function listed(listing: Listing): Letter[] {
  const { items: leaf, breaks } = listing;
  const [before, after] = breaks.map((text) => Array.from(text, (char) => ({ char, leaf })));
  return [...before!, { char: HOLE, value: { node: leaf, format: '', listing }, source: leaf, leaf }, ...after!];
}

function leavesOf(node: Node): Node[] {
  const isJoint = node.type === 'concatenated_string' || (node.kind === 'binary' && node.operator === '+');
  const inner = node.type === 'parenthesized_expression' ? node.children.flatMap(leavesOf) : [];
  if (inner.some((leaf) => leaf.kind === 'string')) return inner;
  return isJoint ? node.children.flatMap(leavesOf) : [node];
}

/** The outermost expression that gives the same words: around `trim`, `dedent` and the filling of placeholders. */
export function trimmed(node: Node): Node {
  const outer = wrapped(node);
  const method = callOn(outer);
  const around = callAround(outer);
  if (method && /^(trim\w*|[lr]?strip|format)$/.test(method.name)) return trimmed(method.node);
  if (around && /^(dedent|cleandoc|outdent|stripIndent)$/.test(around.name)) return trimmed(around.node);
  return outer.parent?.operator === '%' && outer.field === 'left' ? trimmed(outer.parent) : outer;
}

/** `builder.addSection('Memory', value)`. */
function namedSection(node: Node): Prose | undefined {
  const call = builderCallAround(node);
  const title = call?.args[1] === node ? constantOf(unwrap(call.args[0]!)) : undefined;
  if (title === undefined) return undefined;
  const item = { expression: node, removable: call!.node };
  const label = Array.from(`${title}:\n`, (char) => ({ char }));
  const letters = [...label, { char: HOLE, value: { node, format: '' } }].map((letter) => ({ ...letter, item }));
  return { letters, origin: node, standsAlone: false };
}

/** The call of a prompt builder's method that adds this argument, as a statement or as a link in a chain. */
export function builderCallAround(node: Node): Call | undefined {
  const call = callAround(node);
  if (!call?.receiver || !/^(add|append|with|section|line)/i.test(call.name) || /message/i.test(call.name))
    return undefined;
  const standsApart = call.node.parent?.type === 'expression_statement' || callOn(call.node) !== undefined;
  return standsApart && node.symbols.callees(call.node).length > 0 ? call : undefined;
}
