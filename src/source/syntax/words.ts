import { once } from '../../core/base/memoise';
import { nameOf } from './shapes';
import type { Node } from './tree';

const LONGEST_QUOTE = 48;
/** So much code fills a quote, even if most of it is indentation. */
const LONGEST_CODE = 400;

/** A name in lower case with its words apart, so that one pattern fits `systemPrompt` and `SYSTEM_PROMPT`. */
export function words(name: string): string {
  return name
    .replace(/([a-z\d])([A-Z])/g, '$1 $2')
    .replace(/([A-Z])([A-Z][a-z])/g, '$1 $2')
    .replace(/[^A-Za-z\d]+/g, ' ')
    .trim()
    .toLowerCase();
}

export function wordsOf(node: Node | undefined): string {
  return node ? spelled(node) : '';
}

const spelled = once((node: Node): string => words(nameOf(node)));

/** Whether a text has three letters in a row. Fewer are a unit or a separator, such as the `T` in a time. */
export function hasWord(text: string): boolean {
  return /\p{L}{3}/u.test(text);
}

/** An expression on one short line, for a message. */
export function quote(node: Node): string {
  const text = node.text.slice(0, LONGEST_CODE).replace(/\s+/g, ' ').replaceAll('`', "'");
  return `\`${text.length > LONGEST_QUOTE ? `${text.slice(0, LONGEST_QUOTE - 1)}…` : text}\``;
}
