// The marks by which prompt text is read: the end of a sentence, a list item, a heading and the reminder tag.

const SENTENCE_END = /[\n。！？]|[.!?] (?=\p{Lu})/gu;
const LIST_ITEM = /^\s*([-*•]|\d+[.)]|\[[^\]]{1,12}\]) /;
/** The ways to write a heading. The first that fits counts. */
const HEADINGS = [
  // `## Tasks` or `【任务】`
  { style: 'title', pattern: /^(#+ .{1,60}|【.{1,40}】)$/ },
  // `<tasks>`
  { style: 'tag', pattern: /^<[\w -]{1,40}>$/ },
  // `Open tasks:`
  { style: 'label', pattern: /^.{1,80}[:：]$/ },
  // `**Tasks**`
  { style: 'bold', pattern: /^\*\*.{1,60}\*\*$/ },
  // `[Tasks]` or `<tasks open="3">`
  { style: 'bracketed', pattern: /^(\[[^\]]{2,}\]|<[\w-]+ [^<>]*>)$/ },
] as const;

type HeadingStyle = (typeof HEADINGS)[number]['style'];

/** The tag that our own edits write. `TAG_NAME` also has the spellings of other programs. */
export const REMINDER_TAG = 'system-reminder';
export const REMINDER_END = `</${REMINDER_TAG}>`;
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

/** Each sentence keeps the space or line break after it, so that joined they are the whole text. */
export function splitSentences(text: string): string[] {
  const sentences: string[] = [];
  let start = 0;
  while (start < text.length) {
    const end = sentenceEnd(text, start);
    sentences.push(text.slice(start, end));
    start = end;
  }
  return sentences;
}

export function isListItem(line: string): boolean {
  return LIST_ITEM.test(line);
}

export function headingStyleOf(line: string): HeadingStyle | undefined {
  const trimmed = line.trim();
  return HEADINGS.find(({ pattern }) => pattern.test(trimmed))?.style;
}

/** Whether a line is surely a heading. One in bold or in brackets may as well be a warning or a notice. */
export function isHeading(line: string): boolean {
  const style = headingStyleOf(line);
  return style === 'title' || style === 'tag' || style === 'label';
}

/** `</tasks>` for the heading `<tasks>`, and undefined for a heading of any other style. */
export function closingTagOf(heading: string): string | undefined {
  const name = /^\s*<([\w-]+)>\s*$/.exec(heading)?.[1];
  return name && `</${name}>`;
}

export function isClosingTag(line: string): boolean {
  return /^<\/[\w -]+>$/.test(line.trim());
}

/** What stands in the prompt in place of a value. The helper of `templates/reminders` writes the same. */
export function pointerTo(name: string): string {
  return `(see the latest ${name} reminder)`;
}

export function replacePointers(text: string, replacement: string): string {
  return text.replace(POINTER, replacement);
}

export function reminderStart(name?: string): string {
  return name ? `<${REMINDER_TAG} name="${name}">` : `<${REMINDER_TAG}>`;
}

export function asReminder(text: string): string {
  return `${reminderStart()}\n${text}\n${REMINDER_END}`;
}

/** The bare tag that a text starts with, such as `<system-reminder>` or `<time-reminder>`, or an empty string. */
export function leadingReminderTag(text: string): string {
  return /^<[\w-]*reminder>/.exec(text)?.[0] ?? '';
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
