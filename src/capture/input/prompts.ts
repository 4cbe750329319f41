// Tells whether a capture's prompts hold an input's text anyway.
import { asString, isObject, type Json, type JsonObject } from '../../core/base/json';

/** Where the wire formats have text. Roles, types and schemas are not text that anyone typed. */
const TEXT_FIELDS = new Set(
  `messages message contents content parts text input output prompt system instructions systemInstruction
   system_instruction toolResult functionResponse response result`.split(/\s+/),
);
const SYSTEM = /^(?:system|developer|instructions)/;
const USER_ROLE = /^(?:user|tool|function)$/;
/** A request is reported after the calls that it led to, so this many are kept in case one comes. */
const MOST_UNREAD = 8;

/** The text of one model call that no earlier call had. */
export interface SentPrompt {
  time: number;
  model: string;
  /** What the user said, and the results of tools. */
  user: string;
  all: string;
  /** Those of the conversation, without the system prompt. */
  lines: Set<string>;
}

export class Prompts {
  private readonly prompts: SentPrompt[] = [];
  private readonly seen = new Set<string>();
  private isWanted = false;
  private readonly unread: { time: number; request: JsonObject }[] = [];

  /** The request must already be redacted. It costs nothing until `read`, so a program with no input pays nothing. */
  add(time: number, request: JsonObject): void {
    this.unread.push({ time, request });
    if (this.isWanted) this.read();
    else if (this.unread.length > MOST_UNREAD) this.unread.shift();
  }

  /** Takes in the calls so far, and each later one as it comes. */
  read(): void {
    this.isWanted = true;
    for (const { time, request } of this.unread.splice(0)) this.readCall(time, request);
  }

  private readCall(time: number, request: JsonObject): void {
    const texts = [...textsOf(request, 'user')].filter(({ text }) => !this.seen.has(text));
    for (const { text } of texts) this.seen.add(text);
    function joined(isWanted: (role: string) => boolean): string {
      const wanted = texts.filter(({ role }) => isWanted(role));
      return wanted.map(({ text }) => text).join('\n');
    }
    const conversation = joined((role) => !SYSTEM.test(role));
    this.prompts.push({
      time,
      model: asString(request.model) ?? '',
      user: joined((role) => USER_ROLE.test(role)),
      all: joined(() => true),
      lines: new Set(conversation.split('\n').map((line) => line.trim())),
    });
    this.prompts.sort((a, b) => a.time - b.time);
  }

  /** Those that began in this span. */
  between(start: number, end: number): SentPrompt[] {
    return this.prompts.filter(({ time }) => time >= start && time < end);
  }

  hasModel(name: string): boolean {
    return this.prompts.some(({ model }) => model === name);
  }
}

function* textsOf(value: Json | undefined, role: string): Generator<{ text: string; role: string }> {
  if (typeof value === 'string') yield { text: value.replaceAll('\r\n', '\n'), role };
  if (Array.isArray(value)) for (const item of value) yield* textsOf(item, role);
  if (!isObject(value)) return;
  // Gemini's system instruction may have the role of a user.
  const own = SYSTEM.test(role) ? role : (asString(value.role) ?? role);
  for (const [field, inner] of Object.entries(value)) {
    if (TEXT_FIELDS.has(field)) yield* textsOf(inner, SYSTEM.test(field) ? 'system' : own);
  }
}

export interface Context {
  /** The calls that followed the input before any other input. */
  own: SentPrompt[];
  /** The calls after those, in which a program that collects several inputs may send this one. */
  later: SentPrompt[];
  /** The other values of the same input, and those of the next inputs. Either may be why a prompt has this text. */
  siblings: string[];
  following: string[];
}

/**
 * Whether the program sent this text to the model. A password may be a word that a prompt has by chance, and keeping it
 * would tell which word. So a single word must be in what the user said directly after it, or be a whole line.
 */
export function isSent(given: string, { own, later, siblings, following }: Context): boolean {
  const text = given.trim().replaceAll('\r\n', '\n');
  const isPhrase = /\s/.test(text);
  const isLineOrPhrase = ({ lines, all }: SentPrompt): boolean => lines.has(text) || (isPhrase && hasWords(all, text));
  if (own.some(isLineOrPhrase)) return true;
  const holdsText = (other: string): boolean => other.includes(text);
  if (own.some(({ user }) => hasWords(user, text))) return !siblings.some(holdsText);
  return later.some(isLineOrPhrase) && !following.some(holdsText);
}

/** Whether `words` is in the text, and not as part of a longer word. */
export function hasWords(text: string, words: string): boolean {
  const isLetter = (character: string | undefined): boolean => /\w/.test(character ?? '');
  for (let at = text.indexOf(words); at >= 0 && words; at = text.indexOf(words, at + 1)) {
    if (!isLetter(text[at - 1]) && !isLetter(text[at + words.length])) return true;
  }
  return false;
}
