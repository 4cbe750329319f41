import type { Sentence } from './sentences';

/** A fix may cut a sentence in two, around the value that it lifts. */
const MOST_FRAGMENTS = 3;

/** Tells whether some text still says a sentence of an earlier text. */
export class Wording {
  private readonly words: Set<string>;
  private readonly bags: Set<string>;
  private readonly running: string;

  constructor(sentences: Sentence[], earlier: Sentence[]) {
    const old = new Set(earlier.map(({ words }) => words));
    this.words = new Set(sentences.map(({ words }) => words));
    // Only a sentence that the earlier text lacks can be the new form of another. So rule 12 never stands in for rule 2.
    const fresh = sentences.filter(({ words }) => !old.has(words));
    this.bags = new Set(fresh.map(bagOf));
    this.running = ` ${fresh.map(({ masked }) => masked).join(' ')} `;
  }

  /** As it was, with other values, with its items in another order, or joined to other text. */
  says(sentence: Sentence): boolean {
    return this.words.has(sentence.words) || this.bags.has(bagOf(sentence)) || this.covers(sentence.masked.split(' '));
  }

  private covers(words: string[]): boolean {
    let start = 0;
    for (let left = Math.min(MOST_FRAGMENTS, Math.ceil(words.length / 3)); left > 0; left--) {
      let [found, lacking] = [start, words.length + 1];
      while (lacking - found > 1) {
        const end = (found + lacking) >> 1;
        if (this.running.includes(` ${words.slice(start, end).join(' ')} `)) found = end;
        else lacking = end;
      }
      start = found;
    }
    return start === words.length;
  }
}

function bagOf({ masked }: Sentence): string {
  return masked.split(' ').sort().join(' ');
}
