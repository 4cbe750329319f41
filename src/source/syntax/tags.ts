// What marks changing text in a project's prompts, for the helper of `templates/reminders` to move.
// Projects also hold the keyed tags and the helper that release 0.2.0 wrote.
import { once } from '../../core/base/memoise';
import { REMINDER_END, REMINDER_TAG } from '../../core/base/prose';
import type { CodeRange } from './change';
import { callOf } from './shapes';
import type { SourceFile } from './tree';

interface TaggedSpan extends CodeRange {
  /** Where the sentence stays in the prompt: the values that leave it. */
  values: CodeRange[];
}

/** `<system-reminder name="time">…</system-reminder>`, whose quotes may be escaped. */
const NAMED_SPAN = new RegExp(String.raw`<${REMINDER_TAG} name=\\?"[\w-]+\\?">[^]*?${REMINDER_END}`, 'g');
/** `<system-reminder KEY time>…</system-reminder KEY>`, with `<value KEY>…</value KEY>` inside. */
const KEYED_SPAN = /<system-reminder (\w+) [\w-]+>[^]*?<\/system-reminder \1(?: trim)?>/g;
const KEYED_VALUE = /<value (\w+)>[^]*?<\/value \1>/g;

/** Any one tag of a keyed span. */
export const KEYED_TAG = /<system-reminder \w+ [\w-]+>|<\/system-reminder \w+(?: trim)?>|<\/?value \w+>/g;

/** Whether this is the text of a file that moves marked text. */
export function isHelper(text: string): boolean {
  return /^\W{0,4}Written by Cacheblame\. Providers cache/.test(text) || isKeyedHelper(text);
}

/** Whether this is the helper that release 0.2.0 wrote, which moves only keyed spans. */
export function isKeyedHelper(text: string): boolean {
  return text.includes('REMINDER_KEY') && /^(?:const )?REMINDER_KEY = ["']\w+["']/m.test(text);
}

/** Whether this text leaves the prompt, if its request has a helper. */
export function isTagged(range: CodeRange): boolean {
  const span = taggedSpansIn(range.file).find((each) => holds(each, range));
  return span !== undefined && (!span.values.length || span.values.some((value) => holds(value, range)));
}

const taggedSpansIn = once((file: SourceFile): TaggedSpan[] => {
  const rangesOf = (text: string, pattern: RegExp, offset: number): CodeRange[] =>
    Array.from(text.matchAll(pattern), ({ 0: match, index }) => ({
      file,
      start: offset + index,
      end: offset + index + match.length,
    }));
  const tagged = [...rangesOf(file.text, NAMED_SPAN, 0), ...rangesOf(file.text, KEYED_SPAN, 0)];
  const words = file.grammar && file.text.includes('reminder(') ? file.occurrences('reminder') : [];
  const calls = words
    .filter((word) => word.field === 'function')
    .map((word) => callOf(word.parent)?.node)
    .filter((node) => node !== undefined);
  return [...tagged, ...calls].map(({ start, end }) => ({
    file,
    start,
    end,
    values: rangesOf(file.text.slice(start, end), KEYED_VALUE, start),
  }));
});

function holds(outer: CodeRange, inner: CodeRange): boolean {
  return outer.start < inner.start && inner.end < outer.end;
}
