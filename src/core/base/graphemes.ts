// Cuts text only between the characters that a reader sees, so that a flag or a joined emoji stays whole.

/** Nothing below this code point joins the character before it. */
const FIRST_JOINING = 0x300;
/** No emoji is longer, in UTF-16 units. */
const REACH = 40;
/** A flag is a pair of these, so only the start of a row of flags shows where each one ends. */
const ENDS_IN_FLAG_LETTER = /\p{Regional_Indicator}$/u;
const LONGEST_FLAG_ROW = 1000;

let segmenter: Intl.Segmenter | undefined;

/** The nearest place at or before `index` at which the text can be cut. */
export function cutPoint(text: string, index: number): number {
  if (index <= 0) return 0;
  if (index >= text.length) return text.length;
  if (text.charCodeAt(index) < FIRST_JOINING) return index;
  let from = Math.max(0, index - REACH);
  if (isLowSurrogate(text.charCodeAt(from))) from = Math.max(0, from - 1);
  while (index - from < LONGEST_FLAG_ROW && ENDS_IN_FLAG_LETTER.test(text.slice(Math.max(0, from - 2), from)))
    from -= 2;
  segmenter ??= new Intl.Segmenter('en');
  return from + (segmenter.segment(text.slice(from, index + 2)).containing(index - from)?.index ?? 0);
}

/** The start of a text, of at most `length` UTF-16 units. */
export function startOf(text: string, length: number): string {
  return text.slice(0, cutPoint(text, length));
}

/** The end of a text, of about `length` UTF-16 units. */
export function endOf(text: string, length: number): string {
  return text.slice(cutPoint(text, text.length - length));
}

function isLowSurrogate(code: number): boolean {
  return code >= 0xdc00 && code <= 0xdfff;
}
