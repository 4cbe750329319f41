// Where statements begin and end, with the lines and comments that belong to them.
import type { SourceFile } from '../syntax/file';
import type { Node } from '../syntax/node';
import { isBlock, lineStart, startsLine } from './style';

export interface Range {
  file: SourceFile;
  start: number;
  end: number;
}

/** The statement or class member that a node is part of. */
export function statementOf(node: Node): Node {
  while (node.parent && !isBlock(node.parent)) node = node.parent;
  return node;
}

/** The child of `parent` that holds a node. */
export function childHolding(parent: Node, node: Node): Node | undefined {
  return parent.children.find((child) => child.contains(node));
}

/** The function that a node runs in, or the root of its file. */
export function bodyAround(node: Node): Node {
  return node.closest('function') ?? node.file.root;
}

/** An `if` that leaves the function, the loop or the round. */
export function isExit(statement: Node): boolean {
  const branch = statement.type === 'if_statement' ? statement.child('consequence') : undefined;
  const last = branch && isBlock(branch) ? branch.children.at(-1) : branch;
  return /^(return|break|continue|throw|raise)_statement$/.test(last?.type ?? '');
}

/** Where the first line of the comments right above a statement starts, or else its own line. */
export function startWithComments(statement: Node): number {
  const { file } = statement;
  let start = lineStart(file, statement.start);
  for (const comment of file.tree.comments.toReversed()) {
    if (comment.end > start || comment.text.startsWith('#!')) continue;
    if (!startsLine(comment) || !/^[ \t]*\r?\n$/.test(file.text.slice(comment.end, start))) break;
    start = lineStart(file, comment.start);
  }
  return start;
}

/** Where the last line of a node ends, before the line break, if only a separator and a comment follow it. */
export function endOfLine({ file, end }: Node): number | undefined {
  const rest = file.python ? /[ \t]*,?[ \t]*(#.*)?(?=\r?\n|$)/y : /[ \t]*[,;]?[ \t]*(\/\/.*)?(?=\r?\n|$)/y;
  rest.lastIndex = end;
  return rest.test(file.text) ? rest.lastIndex : undefined;
}

/** The lines of a node that has them to itself. */
export function ownLines(node: Node): Range | undefined {
  const end = startsLine(node) ? endOfLine(node) : undefined;
  if (end === undefined) return undefined;
  const { file } = node;
  return { file, start: lineStart(file, node.start), end: file.text.indexOf('\n', end) + 1 || file.text.length };
}

/** What goes with a statement: its lines, and a comment above that speaks of nothing else. */
export function extentOf(statement: Node): Range {
  const lines = ownLines(statement);
  if (!lines) return statement;
  const { file, parent } = statement;
  const endsParagraph = parent?.children.at(-1) === statement || /^[ \t]*\r?\n/.test(file.text.slice(lines.end));
  const mayBeHeader = parent === file.root && parent.children[0] === statement;
  return endsParagraph && !mayBeHeader ? { ...lines, start: startWithComments(statement) } : lines;
}

/** Widens deleted lines so that the blank lines around them do not add up. */
export function withSpareBlankLines({ file, start, end }: Range): Range {
  if (start !== lineStart(file, start) || end !== lineStart(file, end)) return { file, start, end };
  const before = file.text.slice(0, start);
  const above = /(?<=\n)([ \t]*\r?\n)*$/.exec(before.slice(-200))?.[0] ?? '';
  const below = /^([ \t]*\r?\n)*/.exec(file.text.slice(end))![0];
  if (!start || /[{:]\r?\n$/.test(before)) return { file, start, end: end + below.length };
  const closes = /^[ \t]*(\}|$)/.test(file.text.slice(end));
  return closes || above.length <= below.length
    ? { file, start: start - above.length, end }
    : { file, start, end: end + below.length };
}
