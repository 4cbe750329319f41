// How a file is written, so that added code looks like the code around it.
import type { SourceFile } from '../syntax/file';
import { once } from '../memo';
import type { Node } from '../syntax/node';

export interface Style {
  python: boolean;
  /** Whether added code carries TypeScript annotations. */
  typed: boolean;
  language: 'python' | 'typescript' | 'javascript';
  quote: string;
  /** What ends a statement: a semicolon or nothing. */
  end: string;
  indent: string;
}

export const styleOf = once((file: SourceFile): Style => {
  const { python } = file;
  // Positive for single quotes and for semicolons.
  let [quotes, semicolons] = [0, 0];
  let indent: string | undefined;
  file.root.walk((node) => {
    if (node.type === 'string' && !/^\w*("""|''')/.test(node.text)) quotes += node.text.endsWith("'") ? 1 : -1;
    if (/^(expression|return|import)_statement$|^lexical_declaration$/.test(node.type)) {
      semicolons += node.text.endsWith(';') ? 1 : -1;
    }
    if (isBlock(node) && node.children[0] && !indentOf(node.parent ?? node)) indent ||= indentOf(node.children[0]);
  });
  const typed = /\.[cm]?tsx?$/i.test(file.path);
  return {
    python,
    typed,
    language: python ? 'python' : typed ? 'typescript' : 'javascript',
    quote: quotes > 0 || (quotes === 0 && !python) ? "'" : '"',
    end: python || semicolons < 0 ? '' : ';',
    indent: indent || (python ? '    ' : '  '),
  };
});

export function lineEndOf(file: SourceFile): string {
  return /\r?\n/.exec(file.text)?.[0] ?? '\n';
}

export function isBlock(node: Node): boolean {
  return /^(program|block|statement_block|class_body|switch_case|switch_default)$/.test(node.type);
}

export function lineStart(file: SourceFile, offset: number): number {
  return offset === 0 ? 0 : file.text.lastIndexOf('\n', offset - 1) + 1;
}

/** The indentation of the line that a node starts on. */
export function indentOf({ file, start }: Node): string {
  return /^[ \t]*/.exec(file.text.slice(lineStart(file, start), start))![0];
}

export function startsLine({ file, start }: Node): boolean {
  return !file.text.slice(lineStart(file, start), start).trim();
}

/** A string literal that holds any text as text. */
export function quoted(text: string, { quote }: Style): string {
  return quote + escaped(text, quote) + quote;
}

/** A template or f-string. Even parts are text, odd parts are code. */
export function template(parts: string[], style: Style): string {
  const { python, quote } = style;
  const body = parts.map((part, index) => {
    if (index % 2) return python ? `{${part}}` : `\${${part}}`;
    return python ? escaped(part, quote).replace(/[{}]/g, '$&$&') : escaped(part, '`').replaceAll('${', '\\${');
  });
  return python ? `f${quote}${body.join('')}${quote}` : `\`${body.join('')}\``;
}

/** Before Python 3.12, code inside an f-string cannot hold its quotes, a backslash, a comment or a line break. */
export function fitsTemplate(code: string, { python, quote }: Style): boolean {
  return !/[\n`]/.test(code) && !(python && (code.includes(quote) || /[\\#{}!]|\blambda\b|:=/.test(code)));
}

function escaped(text: string, quote: string): string {
  const named: Record<string, string> = { '\n': '\\n', '\t': '\\t', '\r': '\\r', '\\': '\\\\' };
  return text
    .replace(
      /[\\\p{Cc}\p{Cs}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu,
      (char) => named[char] ?? `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`,
    )
    .replaceAll(quote, `\\${quote}`);
}

/** An object or dict literal on one line. The values are code. */
export function record(entries: Record<string, string>, style: Style): string {
  const body = Object.entries(entries).map(([key, value]) => `${style.python ? quoted(key, style) : key}: ${value}`);
  return style.python ? `{${body.join(', ')}}` : `{ ${body.join(', ')} }`;
}

export function declaration(name: string, value: string, { python, end }: Style): string {
  return `${python ? '' : 'const '}${name} = ${value}${end}`;
}

export function choice(test: string, yes: string, no: string, { python }: Style): string {
  return python ? `${yes} if ${test} else ${no}` : `${test} ? ${yes} : ${no}`;
}

/** The lines of an `if` with one statement. */
export function onlyIf(test: string, statement: string, { python, indent }: Style): string[] {
  return python ? [`if ${test}:`, indent + statement] : [`if (${test}) ${statement}`];
}

/** Words as one name, in the language's usual case. */
export function identifier(words: string[], { python }: Style): string {
  if (python) return words.join('_');
  return words.map((word, index) => (index ? word.charAt(0).toUpperCase() + word.slice(1) : word)).join('');
}

/** The code of an expression, in parentheses unless a member access or an operator can follow it as it is. */
export function operand(node: Node, code = node.text): string {
  const tight = /^(name|member|index|call|string|list|object|comprehension)$/.test(node.kind);
  return tight || /^(this|parenthesized_expression|number|integer)$/.test(node.type) ? code : `(${code})`;
}

/** A node's code for another indentation. Lines inside its strings stay as they are. */
export function reindented(node: Node, indent: string): string {
  const old = indentOf(node);
  return node.text.replace(/\n([ \t]*)(?=\S)/g, (match: string, space: string, at: number) => {
    const inside = node.at(node.start + at);
    const isText = /^(string|template_string|string_content|string_fragment|escape_sequence)$/.test(inside.type);
    return isText || !space.startsWith(old) ? match : `\n${indent}${space.slice(old.length)}`;
  });
}
