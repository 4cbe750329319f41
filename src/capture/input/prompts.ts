// Tells whether a capture's prompts hold an input's text anyway.
import { asString, isObject, type Json, type JsonObject } from '../../core/base/json';

/** Where the wire formats have text. Roles, types and schemas are not text that anyone typed. */
const TEXT_FIELDS = new Set(
  `messages message contents content parts text input output prompt system instructions systemInstruction
   system_instruction toolResult functionResponse response result`.split(/\s+/),
);
const SYSTEM_FIELD = /^(?:system|instructions)/;
const USER_ROLE = /^(?:user|tool|function)$/;

/** The text of one model call that no earlier call had. */
export interface Prompt {
  time: number;
  model: string;
  /** What the user said, and the results of tools. */
  user: string;
  all: string;
  lines: Set<string>;
}

export class Prompts {
  private readonly prompts: Prompt[] = [];
  private readonly seen = new Set<string>();

  /** The request must already be redacted. */
  add(time: number, request: JsonObject): void {
    const user: string[] = [];
    const all: string[] = [];
    for (const { text, isUsers } of textsOf(request, true)) {
      if (this.seen.has(text)) continue;
      this.seen.add(text);
      all.push(text);
      if (isUsers) user.push(text);
    }
    const joined = all.join('\n');
    const lines = new Set(joined.split('\n').map((line) => line.trim()));
    this.prompts.push({ time, model: asString(request.model) ?? '', user: user.join('\n'), all: joined, lines });
    this.prompts.sort((a, b) => a.time - b.time);
  }

  /** Those that began in this span. */
  between(start: number, end: number): Prompt[] {
    return this.prompts.filter(({ time }) => time >= start && time < end);
  }

  hasModel(name: string): boolean {
    return this.prompts.some(({ model }) => model === name);
  }
}

function* textsOf(value: Json | undefined, isUsers: boolean): Generator<{ text: string; isUsers: boolean }> {
  if (typeof value === 'string') yield { text: value.replaceAll('\r\n', '\n'), isUsers };
  if (Array.isArray(value)) for (const item of value) yield* textsOf(item, isUsers);
  if (!isObject(value)) return;
  const role = asString(value.role);
  for (const [field, inner] of Object.entries(value)) {
    if (!TEXT_FIELDS.has(field)) continue;
    yield* textsOf(inner, !SYSTEM_FIELD.test(field) && (role === undefined ? isUsers : USER_ROLE.test(role)));
  }
}

export interface Context {
  /** The calls that followed the input before any other input. */
  own: Prompt[];
  /** The calls after those, in which a program that collects several inputs may send this one. */
  later: Prompt[];
  /** The texts of the inputs near it. Where one of them holds this text, that explains its being in a prompt. */
  others: string[];
}

/**
 * Whether the program sent this text to the model. A password may be a word that a prompt has by chance, and keeping it
 * would tell which word. So a single word must be in what the user said directly after it, or be a whole line.
 */
export function isSent(given: string, { own, later, others }: Context): boolean {
  const text = given.trim().replaceAll('\r\n', '\n');
  const isPhrase = /\s/.test(text);
  const isLineOrPhrase = ({ lines, all }: Prompt): boolean => lines.has(text) || (isPhrase && hasWords(all, text));
  if (own.some(isLineOrPhrase)) return true;
  if (!own.some(({ user }) => hasWords(user, text)) && !later.some(isLineOrPhrase)) return false;
  return !others.some((other) => other.includes(text));
}

/** Whether `words` is in the text, and not as part of a longer word. */
export function hasWords(text: string, words: string): boolean {
  const isLetter = (character: string | undefined): boolean => /\w/.test(character ?? '');
  for (let at = text.indexOf(words); at >= 0 && words; at = text.indexOf(words, at + 1)) {
    if (!isLetter(text[at - 1]) && !isLetter(text[at + words.length])) return true;
  }
  return false;
}
