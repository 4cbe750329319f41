// Lines that a loop, a spread or an `extend` adds to a text, read as one value.
import { usesOf } from '../../flow/writes';
import { bindingOf } from '../../semantic/scopes';
import type { Node } from '../../syntax/node';
import { callOf, isJoinOf, isSelf, targetOf, unwrap, valueOf } from '../../syntax/shapes';
import { decode } from '../../syntax/strings';
import { isBlock, operand, quoted, styleOf } from '../../edit/style';
import { freeNames } from './reach';

export interface Listing {
  /** What the lines are made from. */
  items: Node;
  /** The list or string that they are added to. */
  target: Node | undefined;
  /** What a loop adds for each item. */
  line?: Node;
  /** The code that a loop runs for each item, which is copied with it. */
  perItem: Node[];
  /** The line breaks that a loop's own lines start and end with, where no join adds them. */
  breaks: [string, string];
  /** The code for all the lines as one string, from the code for the items. */
  join(code: string): string;
}

/** `...lines` among the items of a list that is joined. */
export function spreadListing(spread: Node, target: Node | undefined): Listing | undefined {
  const isText = target ? isJoined(target) : isJoinOf(spread.parent!);
  return spread.kind === 'spread' && isText ? linesIn(spread.children[0]!, target) : undefined;
}

/** `text.extend(lines)`, or a loop that does nothing but add a line for each item, or for some. */
export function statementListing(statement: Node): Listing | undefined {
  if (statement.kind === 'loop') return loopListing(statement);
  const call = statement.type === 'expression_statement' ? callOf(statement.children[0]) : undefined;
  const lines = call?.name === 'extend' ? call.args[0] : undefined;
  return lines && call!.receiver && isJoined(call!.receiver) ? linesIn(lines, call!.receiver) : undefined;
}

/** The items of a listing, for a node that stands for one of its lines or for all of them. Any other node is itself. */
export function wholeListing(node: Node): Node {
  if (node.kind === 'spread') return node.children[0]!;
  const loop = node.closest('loop');
  const listing = loop && loopListing(loop);
  return listing?.line!.contains(node) && freeNames(node).some((name) => isElementOf(loop!, name))
    ? listing.items
    : node;
}

function linesIn(items: Node, target: Node | undefined): Listing {
  const glue = quoted('\n', styleOf(items.file));
  const isArray = /^(map|flatMap|filter|slice)$/.test(callOf(items)?.name ?? '');
  const join = (code: string): string => {
    if (!items.file.python) return `${isArray ? code : `[...${code}]`}.join(${glue})`;
    return items.field === 'arguments' ? `${glue}.join${code}` : `${glue}.join(${code})`;
  };
  return { items, target, perItem: [], breaks: ['', ''], join };
}

function loopListing(loop: Node): Listing | undefined {
  const [pattern, items, body] = ['left', 'right', 'body'].map((field) => loop.child(field));
  if (!pattern || !items || !body || loop.child('alternative')) return undefined;
  const { python, text } = loop.file;
  const isPlain =
    !/^(async|for await)\b/.test(loop.text) && (python || /\bof\b/.test(text.slice(pattern.end, items.start)));
  const only = isPlain ? onlyStatementIn(body) : undefined;
  const isFiltered = only?.type === 'if_statement' && !only.child('alternative');
  const test = isFiltered ? unwrap(only.child('condition')!) : undefined;
  const statement = isFiltered ? onlyStatementIn(only.child('consequence')!) : only;
  const added = statement?.type === 'expression_statement' && addedBy(statement.children[0]!);
  if (!added) return undefined;

  const { line } = added;
  const perItem = test ? [line, test] : [line];
  const isAtHand = (name: Node): boolean =>
    isElementOf(loop, name) || (!isSelf(name) && [undefined, name.file.root].includes(bindingOf(name)?.scope));
  if (perItem.some((code) => /\b(await|yield)\b/.test(code.text) || !freeNames(code).every(isAtHand))) return undefined;
  const glue = quoted(added.breaks.join('') ? '' : '\n', styleOf(loop.file));
  const join = (code: string): string => {
    const filter = test ? ` if ${test.kind === 'ternary' ? `(${test.text})` : test.text}` : '';
    if (python) return `${glue}.join(${line.text} for ${pattern.text} in ${operand(items, code)}${filter})`;
    const lines = test
      ? `Array.from(${code}).flatMap((${pattern.text}) => (${operand(test)} ? [${line.text}] : []))`
      : `Array.from(${code}, (${pattern.text}) => ${line.text})`;
    return `${lines}.join(${glue})`;
  };
  return { ...added, items, perItem, join };
}

function onlyStatementIn(body: Node): Node | undefined {
  const [statement, another] = isBlock(body) ? body.children : [body];
  return another ? undefined : statement;
}

function addedBy(expression: Node): Required<Pick<Listing, 'target' | 'line' | 'breaks'>> | undefined {
  if (expression.kind === 'assignment' && expression.operator === '+=') {
    const line = valueOf(expression)!;
    const text = line.kind === 'string' ? decode(line).text : '';
    const breaks: Listing['breaks'] = [text.startsWith('\n') ? '\n' : '', text.endsWith('\n') ? '\n' : ''];
    return breaks.join('') ? { target: targetOf(expression), line, breaks } : undefined;
  }
  const call = callOf(expression);
  if (!call?.receiver || !/^(push|append)$/.test(call.name) || call.args.length !== 1) return undefined;
  const line = call.args[0]!;
  return line.kind !== 'spread' && isJoined(call.receiver)
    ? { target: call.receiver, line, breaks: ['', ''] }
    : undefined;
}

function isElementOf(loop: Node, name: Node): boolean {
  return bindingOf(name)?.definitions.some(({ node }) => node === loop) ?? false;
}

function isJoined(list: Node): boolean {
  return usesOf(list).some(isJoinOf);
}
