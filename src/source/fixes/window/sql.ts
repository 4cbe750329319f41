// Steps a window that a query keeps.
//
//   before: … FROM turns WHERE chat = ? ORDER BY id DESC LIMIT ?
//   after:  … FROM turns WHERE chat = ? ORDER BY id DESC LIMIT ? + (SELECT COUNT(*) FROM turns WHERE chat = ?) % ?
import type { EditPlan } from '../../edit/plan';
import { refuse } from '../../edit/refusal';
import { readsOf } from '../../semantic/uses';
import { insertion } from '../../syntax/change';
import { isPython } from '../../syntax/file';
import { indentOf, startsLine } from '../../syntax/layout';
import { callAround, callOn, entryOf, nameOf, targetOf, unwrap, wrapped } from '../../syntax/shapes';
import { decode, HOLE, wholeString, type Literal } from '../../syntax/strings';
import type { Node } from '../../syntax/tree';
import { extraItems, sizeOf, type Stepping } from './size';

/** The last `FROM table WHERE …` before the order. */
const ROWS = String.raw`\b(?<rows>FROM\s+(?<table>\S+)(?:(?!\bFROM\b)[^])*?)`;
/** `ORDER BY id DESC LIMIT`, or `… LIMIT -1 OFFSET` where a DELETE spares the newest rows. */
const NEWEST_FIRST = String.raw`\s+ORDER\s+BY\s[^()]*?\bDESC\b[^()]*?\bLIMIT\s+(?:(?:-1|ALL)\s+OFFSET\s+)?`;
/** A number, a hole, or a placeholder such as `?`, `%s`, `%(n)s` or `:n`. It ends the query or subquery. */
const COUNT = String.raw`(?<limit>\?\d*|%s|%\(\w+\)s|[:@$]\w+|\d+|${HOLE})(?=\s*(?:[);]|$))`;
const NEWEST = new RegExp(ROWS + NEWEST_FIRST + COUNT, 'di');
const POSITIONAL = /\?(?!\d)|%s/g;

export interface Query {
  string: Node;
  literal: Literal;
  table: string;
  /** Ranges of the decoded text: `FROM … WHERE …`, and the limit. */
  rows: [number, number];
  limit: [number, number];
  deletes: boolean;
}

export function queryAt(node: Node): Query | undefined {
  if (node.kind !== 'string' && node.type !== 'concatenated_string') return undefined;
  const string = unwrap(wholeString(node));
  const literal = decode(string);
  const match = NEWEST.exec(literal.text);
  const { rows, limit } = match?.indices?.groups ?? {};
  const table = match?.groups?.table;
  // The newest row alone is no history.
  if (!table || !rows || !limit || match.groups?.limit === '1') return undefined;
  return { string, literal, table, rows, limit, deletes: /^\s*DELETE\b/i.test(literal.text) };
}

export function stepQuery(stepping: Stepping, query: Query): void {
  if (stepping.staysWithinLimit) refuse('A query is only stepped upwards.');
  const { string, literal, rows, limit } = query;
  const { file } = string;
  const lastHole = literal.holes.find(({ index }) => index === limit[0]);
  const at = lastHole?.node.end ?? (literal.offsets[limit[1] - 1] ?? 0) + 1;
  const piece = string.all('string').findLast(({ start, end }) => start < at && at < end);
  if (!piece) refuse('The limit of this query is added to its text.');

  const limitText = sourceOf(query, limit, piece);
  const limitValue = repeatArguments(stepping.plan, query) ?? lastHole?.value;
  const isOdd = limitValue ? sizeOf(limitValue, stepping).isOdd : Number(limitText) % 2 === 1;
  const total = `(SELECT COUNT(*) ${sourceOf(query, rows, piece)})`;
  const rest = `+ ${extraItems({ code: limitText, isOdd }, total)}`;
  // A driver whose placeholders start with a percent sign wants any other doubled.
  const code = /%s|%\(/.test(literal.text) ? rest.replace(') % ', ') %% ') : rest;
  stepping.plan.add(insertion(file, at, separatorIn(piece, at) + code));
}

/** What keeps the line short: a line break in a string that has some, or else a string of its own in Python. */
function separatorIn(piece: Node, at: number): string {
  const { text } = piece.file;
  if (piece.text.includes('\n')) return `\n${/^[ \t]*/.exec(text.slice(text.lastIndexOf('\n', at) + 1))?.[0]}  `;
  const opening = /^\w*["']/.exec(piece.text)?.[0] ?? '';
  const isInBrackets = piece.closest(({ type }) => /^(argument_list|parenthesized_expression)$/.test(type));
  const canContinue = isPython(piece.file) && startsLine(piece) && isInBrackets && at === piece.end - 1;
  return canContinue ? `${opening.at(-1)}\n${indentOf(piece)}${opening} ` : ' ';
}

/** A stretch of the query on one line, as it has to be written inside `piece`. */
function sourceOf({ literal }: Query, [start, end]: [number, number], piece: Node): string {
  const quote = piece.text.at(-1) ?? '"';
  const holes = literal.holes.filter(({ index }) => start <= index && index < end);
  if (holes.some(({ node }) => !piece.contains(node))) refuse('This query is put together from several parts.');
  const text = literal.text.slice(start, end).replace(/\s+/g, ' ').replaceAll(quote, `\\${quote}`);
  return holes.reduce((result, { node }) => result.replace(HOLE, () => node.text), text);
}

/** Passes the values for the placeholders that now stand twice. Returns the value of the limit, if that is one. */
function repeatArguments(plan: EditPlan, query: Query): Node | undefined {
  const { literal, rows, limit } = query;
  const offsets = [...literal.text.matchAll(POSITIONAL)].map(({ index }) => index);
  const isRepeated = (offset: number): boolean => (rows[0] <= offset && offset < rows[1]) || offset === limit[0];
  if (!offsets.some(isRepeated)) return undefined;
  const lists = argumentsFor(query.string);
  if (!lists.length || lists.some((values) => values.length !== offsets.length))
    refuse("Cacheblame did not find the values for this query's placeholders.");
  for (const values of lists) {
    const repeated = values.filter((_, index) => isRepeated(offsets[index] ?? -1));
    const last = values[offsets.findLastIndex((offset) => offset <= limit[0])];
    if (last) plan.add(insertion(last.file, last.end, repeated.map(({ text }) => `, ${text}`).join('')));
  }
  return lists[0]?.[offsets.indexOf(limit[0])];
}

/** For each time that a query is run, its values: `execute(sql, (a, b))` or `prepare(sql).all(a, b)`. */
function argumentsFor(string: Node): Node[][] {
  return usesOfValue(string).flatMap((use) => {
    const call = callAround(use);
    if (!call) return [[]];
    const runs =
      call.args.length > 1 ? [call.args.slice(1)] : usesOfValue(call.node).map((each) => callOn(each)?.args ?? []);
    return runs.map((args) => (args[0]?.kind === 'list' ? args[0].children : args));
  });
}

/** The expression itself, or the reads of the variable or key that holds it. */
function usesOfValue(value: Node): Node[] {
  const holder = wrapped(value).parent;
  const key = holder?.kind === 'pair' ? entryOf(holder)?.key : undefined;
  if (key) return value.file.root.all('member').filter((member) => nameOf(member) === key);
  const target = holder?.kind === 'assignment' ? targetOf(holder) : undefined;
  return target ? readsOf(target) : [value];
}
