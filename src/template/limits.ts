// A template is someone else's program. docs/local-models.md states these limits.
import { count } from '../core/base/format';

export const LIMITS = {
  fileBytes: 32_000_000,
  templateCharacters: 500_000,
  textCharacters: 16_000_000,
  listItems: 100_000,
  heapMegabytes: 512,
  seconds: 10,
};

/** Ends all work with a template. Any other error only means that one request could not be rendered. */
export class LimitError extends Error {}

export function checkTextLength(characters: number): void {
  if (characters > LIMITS.textCharacters) {
    throw new LimitError(`it made a text of more than ${count(LIMITS.textCharacters)} characters`);
  }
}

export function checkListLength(items: number): void {
  if (items > LIMITS.listItems) throw new LimitError(`it made a list of more than ${count(LIMITS.listItems)} items`);
}
