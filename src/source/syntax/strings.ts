import type { Node } from './node';

/** Stands for a hole in decoded text. */
export const HOLE = '\uFFFC';

/** A string as the program sees it, with the way back to the source. */
export interface Literal {
  /** Escapes decoded, line ends as `\n`, and one `HOLE` for each hole. */
  text: string;
  /** For each character of `text`, where it starts in the file. */
  offsets: number[];
  holes: Hole[];
}

export interface Hole {
  /** Its index in the decoded text. */
  index: number;
  /** With its braces, where it has any. */
  node: Node;
  /** The expression that fills it. */
  value: Node;
}

const SIMPLE: Record<string, string> = { n: '\n', t: '\t', r: '\r', b: '\b', f: '\f', v: '\v', 0: '\0' };
const SPECIAL = /\\(?:u\{[\da-fA-F]+\}|u[\da-fA-F]{4}|U[\da-fA-F]{8}|x[\da-fA-F]{2}|\r\n|[^])|\r\n|\{\{|\}\}/g;

/** Decodes a string, template, f-string or `+` chain. Operands that are no literals become holes. */
export function decode(node: Node): Literal {
  const literal: Literal = { text: '', offsets: [], holes: [] };
  append(node, literal);
  return literal;
}

/** The value of a string literal without holes. */
export function constantOf(node: Node): string | undefined {
  if (node.kind !== 'string') return undefined;
  const { text, holes } = decode(node);
  return holes.length ? undefined : text;
}

/** The whole `+` chain or run of adjacent literals that a string is part of, or the string itself. */
export function wholeString(node: Node): Node {
  while (node.parent && isJoint(node.parent)) node = node.parent;
  return node;
}

function isJoint(node: Node): boolean {
  return (
    node.type === 'concatenated_string' ||
    node.type === 'parenthesized_expression' ||
    (node.kind === 'binary' && node.operator === '+')
  );
}

function append(node: Node, literal: Literal): void {
  if (isJoint(node)) return node.children.forEach((child) => append(child, literal));
  if (node.kind !== 'string') return appendHole(node, node, literal);
  const { python } = node.file;
  const opening = python ? node.children[0] : undefined;
  const isRaw = !python && node.file.text.endsWith('String.raw', node.start);
  const prefix = opening?.text.toLowerCase() ?? (isRaw ? 'r' : '');
  let from = opening?.end ?? node.start + 1;
  for (const child of node.children) {
    if (child.type !== 'template_substitution' && child.type !== 'interpolation') continue;
    appendText(node, from, child.start, prefix, literal);
    appendHole(child, child.children[0] ?? child, literal);
    from = child.end;
  }
  appendText(node, from, python ? (node.children.at(-1)?.start ?? from) : node.end - 1, prefix, literal);
}

function appendHole(node: Node, value: Node, literal: Literal): void {
  literal.holes.push({ index: literal.text.length, node, value });
  literal.text += HOLE;
  literal.offsets.push(node.start);
}

function appendText(node: Node, start: number, end: number, prefix: string, literal: Literal): void {
  const source = node.file.text.slice(start, end);
  let from = 0;
  const copyUpTo = (index: number): void => {
    literal.text += source.slice(from, index);
    while (from < index) literal.offsets.push(start + from++);
  };
  for (const match of source.matchAll(SPECIAL)) {
    const value = unescape(match[0], node.file.python, prefix);
    if (value === match[0]) continue;
    copyUpTo(match.index);
    literal.text += value;
    for (let count = value.length; count > 0; count--) literal.offsets.push(start + from);
    from += match[0].length;
  }
  copyUpTo(source.length);
}

function unescape(sequence: string, python: boolean, prefix: string): string {
  if (sequence === '\r\n') return '\n';
  if (sequence[0] !== '\\') return prefix.includes('f') ? sequence[0]! : sequence;
  if (prefix.includes('r')) return sequence;
  const rest = sequence.slice(1);
  if (rest === '\n' || rest === '\r\n') return '';
  if (rest.length === 1) return SIMPLE[rest] ?? (python && !`\\'"`.includes(rest) ? sequence : rest);
  const code = parseInt(rest.replace(/^.\{?/, ''), 16);
  return code <= 0x10ffff ? String.fromCodePoint(code) : sequence;
}
