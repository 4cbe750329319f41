// The marks by which prompt text is read: the end of a sentence, a list item, a heading and the reminder tag.

const SENTENCE_END = /[\n。！？]|[.!?] (?=\p{Lu})/gu;
const LIST_ITEM = /^\s*([-*•]|\d+[.)]|\[[^\]]{1,12}\]) /;
const HEADING = /^(#+ .{1,60}|<[\w -]{1,40}>|.{1,80}[:：]|【.{1,40}】)$/;

const TAG_NAME = '(?:system[-_])?reminder\\b';
/** A change in a text may begin inside the tag, and so hold only its end. */
const ANY_TAG = new RegExp(`<${TAG_NAME}|reminder>`, 'i');
const LEADING_TAG = new RegExp(`^\\s*<${TAG_NAME}`, 'i');
/** Some reminders open with their topic on a line of its own, as in `[memory]`. One that is never closed runs to the end. */
const REMINDER = new RegExp(`<${TAG_NAME}[^>]*>(?:\\n\\[[\\w-]+\\]\\n)?([^]*?)(?:</${TAG_NAME}[^>]*>|$)`, 'i');

/** What an edit leaves in the place of a value that it moves, as in `(see the latest time reminder)`. */
const POINTER = /\(?\bsee the latest\b[^.()]{0,60}\breminders?\b\)?/gi;

/** Where the sentence that begins at `start` ends, with the space or line break after it. */
export function sentenceEnd(text: string, start: number): number {
  SENTENCE_END.lastIndex = start;
  return SENTENCE_END.test(text) ? SENTENCE_END.lastIndex : text.length;
}

export function isListItem(line: string): boolean {
  return LIST_ITEM.test(line);
}

/** A Markdown heading, an opening tag, or a short line that ends in a colon. */
export function isHeading(line: string): boolean {
  return HEADING.test(line.trim());
}

export function replacePointers(text: string, replacement: string): string {
  return text.replace(POINTER, replacement);
}

export function asReminder(text: string): string {
  return `<system-reminder>\n${text}\n</system-reminder>`;
}

export function hasReminderTag(text: string): boolean {
  return ANY_TAG.test(text);
}

export function startsWithReminder(text: string): boolean {
  return LEADING_TAG.test(text);
}

/** The stretches of a text inside and outside its reminders, in order and without the tags. */
export function splitAtReminders(text: string): { text: string; isReminder: boolean }[] {
  // `split` puts what the pattern captured at the odd places.
  return text.split(REMINDER).map((part, i) => ({ text: part, isReminder: i % 2 === 1 }));
}

export function withoutReminders(text: string): string {
  const outside = splitAtReminders(text).filter(({ isReminder }) => !isReminder);
  return outside.map((part) => part.text).join('');
}
