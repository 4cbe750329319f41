// What a prompt says, as sentences that compare equal wherever they stand and however they are wrapped.
import { isObject, type Json } from '../base/json';
import { dynamicValues, type ValueKind } from '../diff/dynamic';
import type { Block, Content } from '../model/block';
import type { TextChange } from '../model/evidence';
import { isLiftable, type Strike } from '../reminders/strikes';

export interface Sentence {
  text: string;
  /** For a person, with each clock, date, id and signed link masked. */
  shown: string;
  /** Its words, without case or punctuation. */
  words: string;
  /** The same, with those values masked. */
  timeless: string;
  /** The same, with numbers masked too. */
  masked: string;
  values: { kind: ValueKind; text: string }[];
  isReminder: boolean;
  /** A heading, which may be left out with an empty section. */
  isLabel: boolean;
}

const REMINDER = /<(?:system[-_])?reminder\b[^>]*>(?:\n\[[\w-]+\]\n)?([^]*?)(?:<\/(?:system[-_])?reminder[^>]*>|$)/i;
const BOUNDARY = /\n|(?<=[。！？])|(?<=[.!?]) (?=\p{Lu})/u;
const WORD = /‹[a-z ]+›|\p{sc=Han}|(?:(?!\p{sc=Han})[\p{L}\p{M}\p{N}])+/gu;
/** A lone tag, sealed reasoning, and what the reminder fix leaves in place of the text that it lifts. */
const SCAFFOLD = /^(?:<\/?[\w -]+>|⟦sealed.*|See the latest reminders\.)$|\(see the latest \[[\w-]+\] reminder\)/;
const LABEL = /^(?:#+ .{1,60}|.{1,60}[:：])$/;
const UNREAD = /^(?:type|role|name|status|id|\w+_id|toolUseId)$/;

const known = new WeakMap<Content, Sentence[]>();

export function sentencesIn(blocks: Block[]): Sentence[] {
  return blocks.flatMap(({ content }) => sentencesOf(content));
}

export function sentencesOf(content: Content): Sentence[] {
  let sentences = known.get(content);
  if (!sentences) known.set(content, (sentences = textsOf(content).flatMap(split)));
  return sentences;
}

export function split(text: string): Sentence[] {
  return text.split(REMINDER).flatMap((part, i) =>
    part
      .split(BOUNDARY)
      .map((line) => line.trim())
      .filter((line) => line && !SCAFFOLD.test(line))
      .map((line) => sentence(line, i % 2 === 1))
      .filter(({ words }) => words),
  );
}

/** The sentences that only the earlier text had, and those that only the later has. */
export function sidesOf({ left, before, after, right }: TextChange): [Sentence[], Sentence[]] {
  const [old, fresh] = [split(left + before + right), split(left + after + right)];
  const notIn = (others: Sentence[]): ((sentence: Sentence) => boolean) => {
    const words = new Set(others.map((other) => other.words));
    return (sentence) => !words.has(sentence.words);
  };
  return [old.filter(notIn(fresh)), fresh.filter(notIn(old))];
}

/** Those of a fault's text, where a reminder could carry it. */
export function versionsOf({ fault }: Strike): [Sentence[], Sentence[]] {
  return fault.change && isLiftable(fault) ? sidesOf(fault.change) : [[], []];
}

function sentence(text: string, isReminder: boolean): Sentence {
  const values = dynamicValues(text).map((value) => ({ ...value, text: text.slice(value.start, value.end) }));
  const masking = (some: typeof values): string =>
    some.map(({ kind, start }, i) => `${text.slice(some[i - 1]?.end ?? 0, start)}‹${kind}›`).join('') +
    text.slice(some.at(-1)?.end ?? 0);
  const shown = masking(values.filter(({ kind }) => kind !== 'counter'));
  const words = wordsOf(text);
  const [timeless, masked] = values.length ? [wordsOf(shown), wordsOf(masking(values))] : [words, words];
  return { text, shown, words, timeless, masked, values, isReminder, isLabel: LABEL.test(text) };
}

function wordsOf(text: string): string {
  return text.toLowerCase().match(WORD)?.join(' ') ?? '';
}

function textsOf({ kind, value }: Content): string[] {
  if (kind === 'gap' || kind === 'control' || kind === 'thinking') return [];
  const collect = (inner: Json | undefined, key: string): string[] => {
    if (Array.isArray(inner)) return inner.flatMap((item) => collect(item, key));
    if (isObject(inner)) return Object.entries(inner).flatMap(([name, item]) => collect(item, name));
    return typeof inner === 'string' && (kind === 'tool' ? key === 'description' : !UNREAD.test(key)) ? [inner] : [];
  };
  return collect(value, '');
}
