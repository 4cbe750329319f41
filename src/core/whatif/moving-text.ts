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
  const fixed = inAll(distinct, trimmed).add('');
  const values = inAll(distinct, (blocks) =>
    trimmed(blocks)
      .filter((sentence) => !fixed.has(sentence))
      .map(skeleton),
  );
  return (sentence) => {
    const text = sentence.trim();
    return fixed.has(text) ? 'fixed' : values.has(skeleton(text)) ? 'value' : 'section';
  };
}

function inAll(versions: Content[][], read: (version: Content[]) => string[]): Set<string> {
  let common: Set<string> | undefined;
  for (const version of versions) common = new Set(read(version).filter((text) => common?.has(text) ?? true));
  return common ?? new Set();
}
