import { cutPoint } from '../base/graphemes';
import { countTokens, tokenise as bytePairs } from '../base/tokenizer/byte-pairs';
import { commonPrefix, commonSuffix } from './text';

interface Counted {
  text: string;
  tokens: number;
}

const SAMPLE = { windows: 64, length: 1024 };

/** A text of this length is counted as an edit of one of the last few, where it is one. */
const LONG = 2000;
const MOST_RECENT = 8;
const recent: Counted[] = [];

/** Exact up to 64 kB. A longer text is counted from evenly spaced samples, so that one huge block never holds up a turn. */
export function tokenCount(text: string): number {
  const { windows, length } = SAMPLE;
  if (text.length < LONG) return countTokens(text);
  if (text.length <= windows * length) return longCount(text);
  let tokens = 0;
  for (let i = 0; i < windows; i++) {
    const start = Math.floor((i * text.length) / windows);
    // Each cut splits about one token in two.
    tokens += countTokens(text.slice(start, start + length)) - 1;
  }
  return Math.round((tokens * text.length) / (windows * length));
}

/** A system prompt with a clock differs from the one before in a few words, and only those are counted again. */
function longCount(text: string): number {
  const same = likeRecent(text);
  const middle = (whole: string): string => whole.slice(same?.start, whole.length - (same?.end ?? 0));
  const tokens = countTokens(middle(text)) + (same ? same.other.tokens - countTokens(middle(same.other.text)) : 0);
  recent.unshift({ text, tokens });
  if (recent.length > MOST_RECENT) recent.pop();
  return tokens;
}

/** A text that is mostly the same, and how much the two share at each end, up to places that no token lies across. */
function likeRecent(text: string): { other: Counted; start: number; end: number } | undefined {
  for (const other of recent) {
    const prefix = commonPrefix(other.text, text);
    const suffix = commonSuffix(other.text, text, prefix);
    if (prefix + suffix <= text.length / 2) continue;
    let start = Math.max(0, prefix - 1);
    let end = Math.max(0, suffix - 1);
    while (start > 0 && !isBreak(text, start)) start--;
    while (end > 0 && !isBreak(text, text.length - end)) end--;
    return start + end > text.length / 2 ? { other, start, end } : undefined;
  }
  return undefined;
}

/** At the start of a line, or before the space after a word. */
function isBreak(text: string, at: number): boolean {
  if (text[at] === ' ') return /[!-~\p{L}]/u.test(text.charAt(at - 1));
  return text[at - 1] === '\n' && /[^\s/]/.test(text.charAt(at));
}

/** The text cut at its token boundaries. Tokens that share what reads as one character, such as a flag, stay together. */
export function tokenise(text: string): string[] {
  const pieces: string[] = [];
  let start = 0;
  let end = 0;
  for (const token of bytePairs(text)) {
    end += token.length;
    if (cutPoint(text, end) < end) continue;
    pieces.push(text.slice(start, end));
    start = end;
  }
  return pieces;
}
