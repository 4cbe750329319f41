// What a prompt says, as sentences that compare equal wherever they stand and however they are wrapped.
import { isObject, type Json } from '../base/json';
import { once } from '../base/memoise';
import { isHeading, isListItem, replacePointers, splitAtReminders, splitSentences } from '../base/prose';
import { dynamicValues, type DynamicValue, type ValueKind } from '../diff/dynamic';
import type { Block, Content } from '../model/block';

export interface SentenceValue {
  kind: ValueKind;
  text: string;
}

export interface Sentence {
  text: string;
  /** For a person, with each clock, date, id and signed link masked. */
  shown: string;
  /** Its words and symbols, without case or punctuation. */
  words: string;
  /** The words of `shown`. They are the same from run to run, where only clocks and ids differ. */
  timeless: string;
  /** Its words with every value masked, numbers too. The versions of one sentence share their form. */
  form: string;
  values: SentenceValue[];
  /** Counts the blank lines above it in its text. */
  paragraph: number;
  isReminder: boolean;
  /** It sends the reader to a reminder for a value, or is an empty reminder. It says nothing that could be lost. */
  isPointer: boolean;
  isHeading: boolean;
  isListItem: boolean;
}

/** A mask, an empty check box, a symbol such as a tick, the sign of a number, a Chinese character or a word. */
const WORD = /‹[a-z ]+›|\[ \]|\p{So}|(?<![\p{L}\p{N}])-(?=\d)|\p{sc=Han}|(?:(?!\p{sc=Han})[\p{L}\p{M}\p{N}])+/gu;
/** A lone tag, or sealed reasoning. */
const NO_PROSE = /^(?:<\/?[\w -]+>|⟦sealed.*)$/;
const ENVELOPE_FIELD = /^(?:type|role|name|status|id|\w+_id|toolUseId)$/;
const POINTER = '‹pointer›';
/** ` UTC`, ` CEST` or ` GMT+0100 (Central European Time)`. */
const TIME_ZONE = /^ (?:UTC|[A-Z]{2,3}T)\b(?:[+-]\d\d:?\d\d)?(?: \([A-Za-z ]+ Time\))?/;
/** What may stand between a date and its time of day, as in `March 5 at 9:30`. */
const WITHIN_A_TIME = /^(?:[ ,(]*| at )$/;
const LONGEST_TIME_ZONE = 60;

export function sentencesIn(blocks: Block[]): Sentence[] {
  return blocks.flatMap(({ content }) => sentencesOf(content));
}

export const sentencesOf = once((content: Content): Sentence[] => textsOf(content).flatMap(split));

export function split(whole: string): Sentence[] {
  const sentences: Sentence[] = [];
  let paragraph = 0;
  for (const { text, isReminder } of splitAtReminders(whole)) {
    // An empty reminder takes back what the last one said.
    if (isReminder && !text.trim()) sentences.push(readSentence(POINTER, paragraph, true));
    let previous = '';
    for (const sentence of splitSentences(text)) {
      const trimmed = sentence.trim();
      if (!trimmed && previous.endsWith('\n')) paragraph++;
      if (trimmed && !NO_PROSE.test(trimmed)) sentences.push(readSentence(trimmed, paragraph, isReminder));
      previous = sentence;
    }
  }
  return sentences.filter(({ words }) => words !== '');
}

/** The sentences of one text that another lacks. */
export function subtract(sentences: Sentence[], others: Sentence[]): Sentence[] {
  const known = new Set(others.map(({ words }) => words));
  return sentences.filter(({ words }) => !known.has(words));
}

export function isTime({ kind }: { kind: ValueKind }): boolean {
  return kind === 'clock' || kind === 'date';
}

function wordsOf(text: string): string {
  return text.toLowerCase().match(WORD)?.join(' ') ?? '';
}

function readSentence(whole: string, paragraph: number, isReminder: boolean): Sentence {
  const text = replacePointers(whole, POINTER);
  const values = valuesIn(text);
  const words = wordsOf(text);
  const unsteady = values.filter(({ kind }) => kind !== 'counter');
  const shown = masked(text, unsteady, ({ kind }) => kind);
  // A clock that is cut to its date keeps its form.
  const maskOf = (value: DynamicValue): string => (isTime(value) ? 'time' : value.kind);
  return {
    text,
    shown,
    words,
    timeless: unsteady.length ? wordsOf(shown) : words,
    form: values.length ? wordsOf(masked(text, values, maskOf)) : words,
    values: values.map(({ kind, start, end }) => ({ kind, text: text.slice(start, end) })),
    paragraph,
    isReminder,
    isPointer: text.includes(POINTER),
    isHeading: isHeading(text),
    isListItem: isListItem(text),
  };
}

/** A weekday, a date, a time of day and its zone are one value where they stand together. */
function valuesIn(text: string): DynamicValue[] {
  const values: DynamicValue[] = [];
  for (const value of dynamicValues(text)) {
    const previous = values.at(-1);
    if (previous && value.start < previous.end) continue;
    if (value.kind === 'clock')
      value.end += TIME_ZONE.exec(text.slice(value.end, value.end + LONGEST_TIME_ZONE))?.[0].length ?? 0;
    const isPartOfPrevious =
      previous &&
      isTime(previous) &&
      isTime(value) &&
      (previous.kind === 'date' || value.kind === 'date') &&
      WITHIN_A_TIME.test(text.slice(previous.end, value.start));
    if (isPartOfPrevious) {
      previous.end = value.end;
      if (value.kind === 'clock') previous.kind = 'clock';
    } else {
      values.push(value);
    }
  }
  return values;
}

function masked(text: string, values: DynamicValue[], maskOf: (value: DynamicValue) => string): string {
  let result = '';
  let end = 0;
  for (const value of values) {
    result += `${text.slice(end, value.start)}‹${maskOf(value)}›`;
    end = value.end;
  }
  return result + text.slice(end);
}

function textsOf({ kind, value }: Content): string[] {
  if (kind === 'gap' || kind === 'control' || kind === 'thinking') return [];
  const isProse = (key: string): boolean => (kind === 'tool' ? key === 'description' : !ENVELOPE_FIELD.test(key));
  const collect = (inner: Json | undefined, key: string): string[] => {
    if (Array.isArray(inner)) return inner.flatMap((item) => collect(item, key));
    if (isObject(inner)) return Object.entries(inner).flatMap(([name, item]) => collect(item, name));
    return typeof inner === 'string' && isProse(key) ? [inner] : [];
  };
  return collect(value, '');
}
