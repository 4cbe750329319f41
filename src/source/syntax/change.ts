import type { Node, SourceFile } from './tree';

export interface CodeRange {
  file: SourceFile;
  start: number;
  end: number;
}

/** New text for a range of a file. It is written with `\n`, whatever line ends the file has. */
export interface CodeChange extends CodeRange {
  text: string;
}

export function replacement({ file, start, end }: CodeRange, text: string): CodeChange {
  return { file, start, end, text };
}

export function insertion(file: SourceFile, at: number, text: string): CodeChange {
  return { file, start: at, end: at, text };
}

/** What new code for a value has to start with: `tools: ` where the value is the shorthand in `{ tools }`. */
export function keyOfShorthand(value: Node): string {
  return value.type === 'shorthand_property_identifier' ? `${value.text}: ` : '';
}

export function wrapping(node: Node, before: string, after: string): CodeChange[] {
  const key = keyOfShorthand(node);
  return [insertion(node.file, node.start, key + before), insertion(node.file, node.end, after)];
}

/** The parentheses that an expression needs before a member access or an operator can follow it. */
export function parenthesesFor({ kind, type }: Node): [string, string] {
  const isTight =
    /^(name|member|index|call|string|list|object|comprehension)$/.test(kind) ||
    /^(this|parenthesized_expression|number|integer)$/.test(type);
  return isTight ? ['', ''] : ['(', ')'];
}

/** Applies changes that are in order and do not overlap. */
export function applied(text: string, changes: Omit<CodeChange, 'file'>[]): string {
  return changes.reduceRight((result, each) => result.slice(0, each.start) + each.text + result.slice(each.end), text);
}
