// Finds a sentence of an earlier run in a request, wherever an edit has put it.
import { isReply, type Block } from '../model/block';
import { sentencesOf, type Sentence } from './sentences';

/** A sentence of the request, and where it stands. */
export interface PlacedSentence {
  sentence: Sentence;
  block: Block;
  /** Counts the sentences before it. */
  position: number;
}

/** `words` asks for the very sentence, and `form` for any version of it. */
type Key = 'words' | 'form';

/** A sentence that keeps its place around a pointer, and its value, which stands elsewhere. */
const PARTS_PER_VALUE = 2;

export class RequestText {
  private readonly placed: PlacedSentence[] = [];
  private readonly lastByWords = new Map<string, PlacedSentence>();
  private readonly byForm = new Map<string, PlacedSentence[]>();
  /** What the edit has worded anew. Only there can a sentence be joined to other text, or cut in parts. */
  private readonly reworded: PlacedSentence[] = [];

  /** `knownForms` are those of all that the earlier run sent. */
  constructor(blocks: Block[], knownForms: Set<string>) {
    for (const block of blocks) {
      for (const sentence of sentencesOf(block.content)) {
        const placed = { sentence, block, position: this.placed.length };
        this.placed.push(placed);
        this.lastByWords.set(sentence.words, placed);
        const versions = this.byForm.get(sentence.form) ?? [];
        versions.push(placed);
        this.byForm.set(sentence.form, versions);
        // A number alone has the form of any other, such as that of a numbered rule.
        const isMovedValue = sentence.isReminder && !/\p{L}/u.test(sentence.words);
        if ((isMovedValue || !knownForms.has(sentence.form)) && !isReply(block)) this.reworded.push(placed);
      }
    }
  }

  /** Where the request last says this very sentence: in one place, in several parts, or nowhere. */
  find(sentence: Sentence): PlacedSentence[] {
    const same = this.lastByWords.get(sentence.words);
    return same ? [same] : this.findReworded(sentence, 'words');
  }

  /**
   * Where it last has a version of the sentence with other values. `taken` are the words of the sentences that stand
   * for themselves, so that one numbered rule never passes for another.
   */
  findVersion(sentence: Sentence, taken: Set<string>, mayBeRelabelled: boolean): PlacedSentence[] {
    const { form, values } = sentence;
    if (!values.length) return [];
    const version = this.byForm.get(form)?.findLast((placed) => !taken.has(placed.sentence.words));
    const parts = version ? [version] : this.findReworded(sentence, 'form');
    if (parts.length || !mayBeRelabelled) return parts;
    const relabelled = this.findRun(form.slice(form.indexOf('‹')), 'form');
    return relabelled ? [relabelled] : [];
  }

  /** Whether it has the same items in another order. */
  hasReordered(sentence: Sentence, taken: Set<string>): boolean {
    const sorted = ({ words }: Sentence): string => words.split(' ').sort().join(' ');
    const items = sorted(sentence);
    return this.placed.some(({ sentence: other }) => {
      return other.words.length === sentence.words.length && !taken.has(other.words) && sorted(other) === items;
    });
  }

  after(place: PlacedSentence): PlacedSentence[] {
    return this.placed.slice(place.position + 1);
  }

  /** Where a new sentence has this run of words: around a pointer, or else last. */
  private findRun(words: string, key: Key): PlacedSentence | undefined {
    const holding = this.reworded.filter(({ sentence }) => ` ${sentence[key]} `.includes(` ${words} `));
    return holding.find(({ sentence }) => sentence.isPointer) ?? holding.at(-1);
  }

  private findReworded(sentence: Sentence, key: Key): PlacedSentence[] {
    const mostParts = 1 + PARTS_PER_VALUE * Math.max(1, sentence.values.length);
    const parts: PlacedSentence[] = [];
    let rest = sentence[key].split(' ');
    while (rest.length > 0) {
      const run = parts.length < mostParts ? this.longestRun(rest, key) : undefined;
      if (!run) return [];
      parts.push(run.place);
      rest = rest.slice(run.length);
    }
    // Scattered words make a sentence only where one end of it has stayed in the prompt.
    const hasStayed = [parts[0], parts.at(-1)].some((part) => part && isInstruction(part.block));
    return parts.length === 1 || hasStayed ? parts : [];
  }

  /** The longest start of these words that one new sentence holds. */
  private longestRun(words: string[], key: Key): { place: PlacedSentence; length: number } | undefined {
    let longest: { place: PlacedSentence; length: number } | undefined;
    let tooLong = words.length + 1;
    while (tooLong - (longest?.length ?? 0) > 1) {
      const length = Math.floor(((longest?.length ?? 0) + tooLong) / 2);
      const place = this.findRun(words.slice(0, length).join(' '), key);
      if (place) longest = { place, length };
      else tooLong = length;
    }
    return longest;
  }
}

/** A tool's definition or a system message, early or late. */
export function isInstruction({ content }: Block): boolean {
  return content.kind === 'tool' || content.role === 'system' || content.role === 'developer';
}
