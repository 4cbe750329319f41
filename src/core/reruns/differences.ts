// How a question differs from the recorded one whose answer it gets in a replay.
import { quote } from '../base/format';
import type { Prompt } from '../model/prompt';
import { questionOf } from './counterparts';
import type { Sentence } from './sentences';

export interface Difference {
  /** The same for differences that are alike but for their values, as a clock's are from turn to turn. */
  kind: string;
  /** The recorded words are all still there. */
  isAddition: boolean;
  /** The end of a sentence that starts "the user's message", such as `lacks "…"`. */
  words: string;
}

const LONGEST_QUOTE = 100;

export function differencesOf(recorded: Prompt, asked: Prompt): Difference[] {
  const old = questionOf(recorded);
  const fresh = questionOf(asked);
  const notIn = (others: Sentence[]): ((sentence: Sentence) => boolean) => {
    const texts = new Set(others.map(({ text }) => text));
    return ({ text }) => !texts.has(text);
  };
  const gone = old.filter(notIn(fresh));
  const added = fresh.filter(notIn(old));
  const changed = gone.map(({ text, timeless }) => {
    const now = added.find((one) => one.timeless === timeless);
    const isWrapped = !now && added.some((one) => one.text.includes(text));
    if (isWrapped)
      return { kind: 'wrapped', isAddition: true, words: `has more text around ${quote(text, LONGEST_QUOTE)}` };
    return {
      kind: timeless,
      isAddition: false,
      words: now
        ? `has ${quote(now.text, LONGEST_QUOTE)} for ${quote(text, LONGEST_QUOTE)}`
        : `lacks ${quote(text, LONGEST_QUOTE)}`,
    };
  });
  // Of the added sentences, only the first is reported.
  const more = added.find(
    (one) => !gone.some(({ text, timeless }) => one.timeless === timeless || one.text.includes(text)),
  );
  return more
    ? [...changed, { kind: more.timeless, isAddition: true, words: `also has ${quote(more.text, LONGEST_QUOTE)}` }]
    : changed;
}
