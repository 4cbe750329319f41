// Providers cache a prompt by its start, so text that changes must not be in the system prompt.
// Such text is tagged where it is written, and this file moves it into a reminder on the newest message.

/** Only tags with this key are lifted, so a document or a user's text cannot pass for one. */
const REMINDER_KEY = 'k3f9';

const TAGGED = new RegExp(
  `<system-reminder ${REMINDER_KEY} ([\\w-]+)>([^]*?)</system-reminder ${REMINDER_KEY}(?: trim>\\s*|>)`,
  'g',
);
const VALUE = new RegExp(`<value ${REMINDER_KEY}>([^]*?)</value ${REMINDER_KEY}>`, 'g');
const SENT = /<system-reminder>\n\[([\w-]+)\]\n([^]*?)\n<\/system-reminder>/g;
const ALL_LIFTED = 'See the latest reminders.';
const GONE = 'This no longer applies.';

/** The lifted text, by topic. */
export type Sections = Map<string, string>;

/** A copy of some text, blocks or messages without the tagged text, which goes into `sections`. */
export function lift<T>(prompt: T, sections: Sections): T {
  if (typeof prompt === 'string') return liftText(prompt, sections) as T;
  if (Array.isArray(prompt)) {
    return prompt.map((item) => lift(item, sections)).filter((item, index) => index === 0 || !isSpent(item)) as T;
  }
  if (!isData(prompt)) return prompt;
  return Object.fromEntries(Object.entries(prompt as object).map(([key, item]) => [key, lift(item, sections)])) as T;
}

function liftText(text: string, sections: Sections): string {
  const rest = text.replace(TAGGED, (_, topic: string, span: string) => {
    const section = span.replace(VALUE, '$1').replace(/<(?=\/?system-reminder)/g, '&lt;');
    if (section.trim()) sections.set(topic, `${sections.get(topic) ?? ''}\n${section.trim()}`.trim());
    // A sentence with a <value> in it stays, and points to the reminder for that value.
    const pointing = span.replace(VALUE, `(see the latest [${topic}] reminder)`);
    return pointing === span ? '' : pointing;
  });
  return rest.trimEnd() || (text.trim() && ALL_LIFTED);
}

/** A block with no text left can go, unless it holds something more, such as a cache breakpoint. */
function isSpent(block: unknown): boolean {
  const values = isData(block) ? Object.values(block as object) : [block];
  return values.includes(ALL_LIFTED) && values.length <= 2;
}

export function liftFromTools<T>(tools: T[] | undefined, sections: Sections): T[] | undefined {
  return tools?.map((tool) => (textOf(tool).includes(REMINDER_KEY) ? lift(tool, sections) : tool));
}

/**
 * A reminder for each section that is new, has changed or has gone since the last one in the messages.
 * A clock is only renewed when the user speaks.
 */
export function dueReminders(sections: Sections, messages: unknown, isToolStep: boolean): string {
  const sent = new Map(Array.from(textOf(messages).matchAll(SENT), ([, topic = '', text]) => [topic, text]));
  return Array.from(new Set(Array.from(sections.keys()).concat(Array.from(sent.keys()))))
    .filter((topic) => (sections.get(topic) ?? GONE) !== sent.get(topic))
    .filter((topic) => !(isToolStep && topic.endsWith('time') && sent.has(topic)))
    .map((topic) => `<system-reminder>\n[${topic}]\n${sections.get(topic) ?? GONE}\n</system-reminder>`)
    .join('\n');
}

/** Content with more text at its end, which reads the same whether the content is a string or a list of parts. */
export function withText<Part>(content: string | Part[], text: string, type = 'text'): string | Part[] {
  if (typeof content === 'string') return `${content}\n\n${text}`;
  const last = content[content.length - 1] as { type?: string; text?: string } | undefined;
  if (last?.type !== type) return [...content, { type, text } as Part];
  return withLastPart(content, { text: `${last.text}\n\n${text}` });
}

/** Content as a list of parts, with more fields on the last one. */
export function withLastPart<Part>(content: string | Part[], fields: object, type = 'text'): Part[] {
  const parts = typeof content === 'string' ? [{ type, text: content } as Part] : content;
  return parts.map((part, index) => (index === parts.length - 1 ? { ...part, ...fields } : part));
}

/** Where the newest user turn or tool result is. The start of a reply may follow it. */
export function newestIndex(messages: { role: string }[]): number {
  return messages.map(({ role }) => role === 'user' || role === 'tool').lastIndexOf(true);
}

function textOf(value: unknown): string {
  if (typeof value === 'string') return value;
  const items = isData(value) ? Object.values(value as object) : [];
  return items.map(textOf).join('\n');
}

function isData(value: unknown): boolean {
  return Array.isArray(value) || (value as object | undefined)?.constructor === Object;
}
