// The tags that mark changing text in a project's prompts. `templates/reminders` has the code that lifts them.
import { once } from '../../core/base/memoise';
import type { Range } from './change';
import type { SourceFile } from './tree';

export interface TaggedSpan extends Range {
  topic: string;
  /** Where the sentence stays in the prompt: the values that leave it. */
  values: Range[];
}

const SPAN = /<system-reminder (\w+) ([\w-]+)>[^]*?<\/system-reminder \1(?: trim)?>/g;
const VALUE = /<value (\w+)>[^]*?<\/value \1>/g;

export const ANY_TAG = /<system-reminder \w+ [\w-]+>|<\/system-reminder \w+(?: trim)?>|<\/?value \w+>/g;

/** With `trim`, the white space after the span goes too, such as the separator of a joined list. */
export function spanTags(key: string, topic: string, trim: boolean): [string, string] {
  return [`<system-reminder ${key} ${topic}>`, `</system-reminder ${key}${trim ? ' trim' : ''}>`];
}

export function valueTags(key: string): [string, string] {
  return [`<value ${key}>`, `</value ${key}>`];
}

/** The project's key, if this is the text of the file that lifts its tags. */
export function keyIn(text: string): string | undefined {
  return text.includes('REMINDER_KEY') ? /^(?:const )?REMINDER_KEY = ["'](\w+)["']/m.exec(text)?.[1] : undefined;
}

export const taggedSpansIn = once((file: SourceFile): TaggedSpan[] =>
  Array.from(file.text.matchAll(SPAN), ({ 0: span, 2: topic = '', index }) => ({
    file,
    topic,
    start: index,
    end: index + span.length,
    values: Array.from(span.matchAll(VALUE), (value) => ({
      file,
      start: index + value.index,
      end: index + value.index + value[0].length,
    })),
  })),
);

export function spanAround(range: Range): TaggedSpan | undefined {
  return taggedSpansIn(range.file).find((span) => holds(span, range));
}

/** Whether this text leaves the prompt when the tags are lifted. */
export function isTagged(range: Range): boolean {
  const span = spanAround(range);
  return span !== undefined && (!span.values.length || span.values.some((value) => holds(value, range)));
}

function holds(outer: Range, inner: Range): boolean {
  return outer.start < inner.start && inner.end < outer.end;
}
