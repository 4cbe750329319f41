// Untrusted text as Markdown that it cannot break out of.
import { backticks } from '../../core/base/format';

/** A terminal would act on these, and the direction overrides reorder what a reader sees. */
const UNSAFE = /(?!\t)[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;

export function fenced(lines: string[], language = 'text'): string {
  const text = lines.map(oneLine).join('\n');
  const fence = backticks(text, 3);
  return `${fence}${language}\n${text}\n${fence}`;
}

export function inline(text: string): string {
  const ticks = backticks(text, 1);
  const space = ticks.length > 1 ? ' ' : '';
  return `${ticks}${space}${oneLine(text)}${space}${ticks}`;
}

function oneLine(text: string): string {
  return text.replace(UNSAFE, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`).trimEnd();
}
