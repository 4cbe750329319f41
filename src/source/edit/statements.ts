// Takes code out of one place and writes it in another.
import { isStringText } from '../syntax/strings';
import { refuse } from './refusal';
import { lookup } from '../semantic/scopes';
import { applied, insertion, replacement, type CodeChange, type CodeRange } from '../syntax/change';
import { endOfLine, indentOf, lineStart, startsLine, startWithComments, statementOf } from '../syntax/layout';
import type { Node } from '../syntax/tree';

const LONGEST_BLANK_LINE = 200;

/** Removes items of anything that commas separate. */
export function withoutItems(items: Node[]): CodeChange[] {
  const runs: { first: Node; last: Node }[] = [];
  for (const item of items.toSorted((a, b) => a.start - b.start)) {
    const siblings = item.parent?.children ?? [];
    const run = runs.find(({ last }) => last === siblings[siblings.indexOf(item) - 1]);
    if (run) run.last = item;
    else runs.push({ first: item, last: item });
  }
  return runs.map(({ first, last }) => withoutRun(first, last));
}

function withoutRun(first: Node, last: Node): CodeChange {
  const { file } = first;
  const siblings = first.parent?.children ?? [];
  const previous = siblings[siblings.indexOf(first) - 1];
  const next = siblings[siblings.indexOf(last) + 1];
  if (startsLine(first) && endOfLine(last) !== undefined) return replacement(linesOf(first, last), '');
  if (next) return replacement({ file, start: first.start, end: next.start }, '');
  if (previous) return replacement({ file, start: previous.end, end: last.end }, '');
  const comma = /^\s*,/.exec(file.text.slice(last.end))?.[0] ?? '';
  return replacement({ file, start: first.start, end: last.end + comma.length }, '');
}

/** Removes statements with their lines and the comments above them, and leaves no two blank lines in a row. */
export function withoutStatements(statements: Node[]): CodeChange[] {
  const ranges: CodeRange[] = [];
  for (const statement of statements.toSorted((a, b) => a.start - b.start)) {
    if (!startsLine(statement) || endOfLine(statement) === undefined) refuse('The code shares its line with more.');
    if (statement.parent?.type === 'block' && statement.parent.children.every((each) => statements.includes(each))) {
      refuse('Nothing would be left of a block.');
    }
    const range = linesOf(statement, statement);
    const previous = ranges.at(-1);
    if (previous?.file === range.file && !range.file.text.slice(previous.end, range.start).trim()) {
      previous.end = range.end;
    } else {
      ranges.push(range);
    }
  }
  return ranges.map((range) => replacement(withSpareBlankLine(range), ''));
}

function linesOf(first: Node, last: Node): CodeRange {
  const { file } = first;
  const lineBreak = file.text.indexOf('\n', last.end);
  return { file, start: startWithComments(first), end: lineBreak < 0 ? file.text.length : lineBreak + 1 };
}

function withSpareBlankLine(range: CodeRange): CodeRange {
  const { file, start, end } = range;
  const lineBefore = file.text.slice(lineStart(file, start - 1), start).trim();
  const blankAfter = /^[ \t]*\r?\n/.exec(file.text.slice(end, end + LONGEST_BLANK_LINE))?.[0] ?? '';
  const isAfterGap = !lineBefore || /([{:]|""")$/.test(lineBefore);
  return isAfterGap ? { file, start, end: end + blankAfter.length } : range;
}

/** A node's code with some changes, for another indentation. Lines inside its strings stay as they are. */
export function codeOf(node: Node, changes: CodeChange[], indent = indentOf(node)): string {
  const own = changes.filter(({ file, start, end }) => file === node.file && node.start <= start && end <= node.end);
  const old = indentOf(node);
  for (const { index } of node.text.matchAll(/\n(?=[ \t]*\S)/g)) {
    const start = node.start + index + 1;
    const isInString = isStringText(node.at(start - 1));
    const isChanged = own.some((change) => change.start <= start && start < change.end);
    if (isInString || isChanged || !node.file.text.startsWith(old, start)) continue;
    own.push(replacement({ file: node.file, start, end: start + old.length }, indent));
  }
  const relative = own.map(({ start, end, text }) => ({ start: start - node.start, end: end - node.start, text }));
  return applied(
    node.text,
    relative.sort((a, b) => a.start - b.start || a.end - b.end),
  );
}

export function reindented(node: Node, indent: string): string {
  return codeOf(node, [], indent);
}

/** A statement's lines at another indentation, with its comments. */
export function linesFor(statement: Node, changes: CodeChange[], indent: string): string {
  const { file } = statement;
  const above = file.text.slice(startWithComments(statement), statement.start).replace(/(?<=^|\n)[ \t]*/g, indent);
  const after = file.text.slice(statement.end, endOfLine(statement) ?? statement.end);
  return above + codeOf(statement, changes, indent) + after;
}

/** There is none in the body of a short arrow function or a lambda, nor behind other code on the same line. */
export function hasRoomBefore(node: Node): boolean {
  const statement = statementOf(node);
  const isInShortArrow = (node.closest('function')?.start ?? -1) >= statement.start;
  return startsLine(statement) && !isInShortArrow;
}

/** Puts lines, which have their indentation, above the statement that holds a node. */
export function linesBefore(node: Node, lines: string[]): CodeChange {
  if (!hasRoomBefore(node)) refuse('The code here has no room for another statement.');
  return insertion(node.file, startWithComments(statementOf(node)), lines.map((line) => `${line}\n`).join(''));
}

export function statementBefore(node: Node, code: string): CodeChange {
  return linesBefore(node, [indentOf(statementOf(node)) + code]);
}

/** The statement around a node that is in one block with another node, or with a statement around that. */
export function statementBeside(node: Node, other: Node): Node {
  let statement = statementOf(node);
  while (statement.parent?.parent && !statement.parent.contains(other)) statement = statementOf(statement.parent);
  return statement;
}

/** The name, or a numbered one if it means something at any of these places. */
export function freeName(name: string, places: Node[]): string {
  let candidate = name;
  for (let number = 2; places.some((place) => lookup(candidate, place)); number++) candidate = `${name}${number}`;
  return candidate;
}
