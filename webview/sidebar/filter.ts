import { patternOf } from '../../src/core/view/labels';

/** What a list is narrowed to. */
export interface Filter {
  text: string;
  hasMisses: boolean;
}

export const NO_FILTER: Filter = { text: '', hasMisses: false };

export function isSet({ text, hasMisses }: Filter): boolean {
  return hasMisses || text.trim() !== '';
}

/** Gives a test of whether each word of the filter is in one of some texts. */
export function matcherOf({ text }: Filter): (texts: (string | null | undefined)[]) => boolean {
  const words = text.split(/\s+/).filter(Boolean).map(patternOf);
  return (texts) => words.every((word) => texts.some((one) => one && one.search(word) >= 0));
}

/** Cuts a text so that the filter's words stand at the odd places. */
export function splitAtMatches(shown: string, { text }: Filter): string[] {
  const words = text.split(/\s+/).filter(Boolean);
  if (!words.length) return [shown];
  return shown.split(new RegExp(`(${words.map((word) => patternOf(word).source).join('|')})`, 'iu'));
}
