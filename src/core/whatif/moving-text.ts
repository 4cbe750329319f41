// Tells the fixed sentences of a text from those that differ between its versions.
import { skeleton } from '../diff/dynamic';
import { render } from '../diff/render';
import type { Content } from '../prompt';

/** `value`: the same words around another clock, id or counter. `section`: any other text that comes and goes. */
export type Motion = 'fixed' | 'value' | 'section';

const BOUNDARY = /(?<=[\n。！？])|(?<=[.!?] )(?=\p{Lu})/u;

/** Lines, and within them sentences, with their white space. */
export function sentencesOf(content: Content): string[] {
  return render(content).split(BOUNDARY);
}

/** Each version is the blocks that one request has in the same place. */
export function motionsOf(versions: Content[][]): (sentence: string) => Motion {
  const distinct = [...new Map(versions.map((blocks) => [blocks.map(({ hash }) => hash).join(), blocks])).values()];
  const trimmed = (blocks: Content[]): string[] => blocks.flatMap(sentencesOf).map((sentence) => sentence.trim());
  let fixed: Set<string> | undefined;
  for (const version of distinct) fixed = new Set(trimmed(version).filter((text) => fixed?.has(text) ?? true));
  const isFixed = (text: string): boolean => !text || (fixed?.has(text) ?? true);

  // A value is words that two versions fill in differently. It need not be in every version.
  const fillings = new Map<string, Set<string>>();
  for (const version of distinct) {
    const own = new Map<string, string>();
    for (const text of trimmed(version).filter((sentence) => !isFixed(sentence))) {
      const words = skeleton(text);
      own.set(words, `${own.get(words) ?? ''}${text}\n`);
    }
    for (const [words, text] of own) fillings.set(words, (fillings.get(words) ?? new Set<string>()).add(text));
  }
  return (sentence) => {
    const text = sentence.trim();
    return isFixed(text) ? 'fixed' : (fillings.get(skeleton(text))?.size ?? 0) > 1 ? 'value' : 'section';
  };
}
