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
  const gone = notAmong(old, fresh);
  const added = notAmong(fresh, old);
  const differences = gone.map((sentence) => whatBecameOf(sentence, added));
  // Of the added sentences, only the first is reported.
  const extra = added.find(
    (one) => !gone.some(({ text, timeless }) => one.timeless === timeless || one.text.includes(text)),
  );
  if (extra) differences.push({ kind: extra.timeless, isAddition: true, words: `also has ${quoted(extra)}` });
  return differences;
}

function whatBecameOf(gone: Sentence, added: Sentence[]): Difference {
  const version = added.find(({ timeless }) => timeless === gone.timeless);
  if (version) return { kind: gone.timeless, isAddition: false, words: `has ${quoted(version)} for ${quoted(gone)}` };
  if (added.some(({ text }) => text.includes(gone.text))) {
    return { kind: 'wrapped', isAddition: true, words: `has more text around ${quoted(gone)}` };
  }
  return { kind: gone.timeless, isAddition: false, words: `lacks ${quoted(gone)}` };
}

function notAmong(sentences: Sentence[], others: Sentence[]): Sentence[] {
  const texts = new Set(others.map(({ text }) => text));
  return sentences.filter(({ text }) => !texts.has(text));
}

function quoted({ text }: Sentence): string {
  return quote(text, LONGEST_QUOTE);
}
