// How a file is laid out, so that added code can look like the code around it.
import { once } from '../../core/base/memoise';
import type { Node, SourceFile } from './tree';

/** What a file does most of the time. Undefined where it gives no sign. */
export interface Habits {
  quote: '"' | "'" | undefined;
  hasSemicolons: boolean | undefined;
  indent: string | undefined;
}

/** A backslash, a control character, half a surrogate pair, a line separator or a direction override. */
const BACKSLASH_OR_INVISIBLE = /[\\\p{Cc}\p{Cs}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;

export const habitsOf = once((file: SourceFile): Habits => {
  // Positive for single quotes and for semicolons.
  let quotes = 0;
  let semicolons = 0;
  let indent: string | undefined;
  file.root.walk((node) => {
    if (node.type === 'string' && !/^\w*("""|''')/.test(node.text)) quotes += node.text.endsWith("'") ? 1 : -1;
    if (/^(expression|return|import)_statement$|^lexical_declaration$/.test(node.type)) {
      semicolons += node.text.endsWith(';') ? 1 : -1;
    }
    const [first] = node.children;
    if (isBlock(node) && first && !indentOf(node.parent ?? node)) indent ||= indentOf(first);
  });
  const quote = quotes > 0 ? "'" : '"';
  return { quote: quotes ? quote : undefined, hasSemicolons: semicolons ? semicolons > 0 : undefined, indent };
});

export function lineEndOf(file: SourceFile): string {
  return /\r?\n/.exec(file.text)?.[0] ?? '\n';
}

export function isBlock(node: Node): boolean {
  return /^(program|block|statement_block|class_body|switch_case|switch_default)$/.test(node.type);
}

/** The statement or class member that a node is part of. */
export function statementOf(node: Node): Node {
  while (node.parent && !isBlock(node.parent)) node = node.parent;
  return node;
}

export function lineStart(file: SourceFile, offset: number): number {
  return offset === 0 ? 0 : file.text.lastIndexOf('\n', offset - 1) + 1;
}

/** The indentation of the line that a node starts on. */
export function indentOf({ file, start }: Node): string {
  return file.text.slice(lineStart(file, start), start).replace(/[^ \t].*/s, '');
}

export function startsLine({ file, start }: Node): boolean {
  return !file.text.slice(lineStart(file, start), start).trim();
}

/** Where the last line of a node ends, before the line break, if only a separator and a comment follow it. */
export function endOfLine({ file, end }: Node): number | undefined {
  const rest = new RegExp(`[ \\t]*[,;]?[ \\t]*(${file.language.comment}.*)?(?=\\r?\\n|$)`, 'y');
  rest.lastIndex = end;
  return rest.test(file.text) ? rest.lastIndex : undefined;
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

/** Text for the inside of a string literal, with nothing in it that could end the literal or hide code. */
export function escaped(text: string, quote: string): string {
  const named: Record<string, string> = { '\n': '\\n', '\t': '\\t', '\r': '\\r', '\\': '\\\\' };
  return text
    .replace(BACKSLASH_OR_INVISIBLE, (char) => named[char] ?? `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`)
    .replaceAll(quote, `\\${quote}`);
}
