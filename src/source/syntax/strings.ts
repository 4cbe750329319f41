import type { Language, Node, StringBody } from './tree';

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
/** What may not stand for itself in a literal: an escape such as `\n` or `\u{1F600}`, a CRLF, or a doubled brace. */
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
  while (node.parent && joinsStrings(node.parent)) node = node.parent;
  return node;
}

function joinsStrings(node: Node): boolean {
  return (
    node.type === 'concatenated_string' ||
    node.type === 'parenthesized_expression' ||
    (node.kind === 'binary' && node.operator === '+')
  );
}

function append(node: Node, literal: Literal): void {
  if (joinsStrings(node)) return node.children.forEach((child) => append(child, literal));
  if (node.kind !== 'string') return appendHole(node, node, literal);
  const body = node.file.language.bodyOf(node);
  let from = body.start;
  for (const child of node.children.filter(isSubstitution)) {
    appendText(node, { ...body, start: from, end: child.start }, literal);
    appendHole(child, child.children[0] ?? child, literal);
    from = child.end;
  }
  appendText(node, { ...body, start: from }, literal);
}

/** Whether the smallest node at some place is the fixed text of a string, and not code. */
export function isStringText({ type }: Node): boolean {
  return /^(string|template_string|string_content|string_fragment|escape_sequence)$/.test(type);
}

/** `${value}` in a template, or `{value}` in an f-string. */
export function isSubstitution(node: Node | undefined): boolean {
  return node?.type === 'template_substitution' || node?.type === 'interpolation';
}

function appendHole(node: Node, value: Node, literal: Literal): void {
  literal.holes.push({ index: literal.text.length, node, value });
  literal.text += HOLE;
  literal.offsets.push(node.start);
}

function appendText(node: Node, body: StringBody, literal: Literal): void {
  const { start, end } = body;
  const source = node.file.text.slice(start, end);
  let from = 0;
  const copyUpTo = (index: number): void => {
    literal.text += source.slice(from, index);
    for (; from < index; from++) literal.offsets.push(start + from);
  };
  for (const match of source.matchAll(SPECIAL)) {
    const value = unescape(match[0], body, node.file.language);
    if (value === match[0]) continue;
    copyUpTo(match.index);
    literal.text += value;
    for (let count = value.length; count > 0; count--) literal.offsets.push(start + from);
    from += match[0].length;
  }
  copyUpTo(source.length);
}

function unescape(sequence: string, { isRaw, doublesBraces }: StringBody, language: Language): string {
  if (sequence === '\r\n') return '\n';
  if (sequence[0] !== '\\') return doublesBraces ? sequence.charAt(0) : sequence;
  if (isRaw) return sequence;
  const rest = sequence.slice(1);
  if (rest === '\n' || rest === '\r\n') return '';
  if (rest.length === 1)
    return SIMPLE[rest] ?? (language.keepsUnknownEscapes && !`\\'"`.includes(rest) ? sequence : rest);
  const code = parseInt(rest.replace(/^.\{?/, ''), 16);
  return code <= 0x10ffff ? String.fromCodePoint(code) : sequence;
}
