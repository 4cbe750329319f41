import { once } from '../../core/base/memoise';
import { nameOf } from './shapes';
import type { Node } from './tree';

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

/** An expression on one short line, for a message. */
export function quote(node: Node): string {
  const text = node.text.slice(0, 400).replace(/\s+/g, ' ').replaceAll('`', "'");
  return `\`${text.length > 48 ? `${text.slice(0, 47)}…` : text}\``;
}
