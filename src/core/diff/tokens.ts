import type * as Encoding from 'gpt-tokenizer/encoding/o200k_base';
import { commonPrefix, commonSuffix } from './text';

interface Counted {
  text: string;
  tokens: number;
}

// Without this, a prompt that mentions <|endoftext|> throws.
const AS_TEXT = { disallowedSpecial: new Set<string>() };

const SAMPLE = { windows: 64, length: 1024 };

/** A text of this length is counted as an edit of one of the last few, where it is one. */
const LONG = 2000;
const MOST_RECENT = 8;
const recent: Counted[] = [];

let encoding: typeof Encoding | undefined;

/** Loaded only for a size that no bill states. The analysis cannot wait for an import. */
function tokenizer(): typeof Encoding {
  // eslint-disable-next-line @typescript-eslint/no-require-imports
  return (encoding ??= require('gpt-tokenizer/encoding/o200k_base') as typeof Encoding);
}

/** Exact up to 64 kB. A longer text is counted from evenly spaced samples, so that one huge block never holds up a turn. */
export function tokenCount(text: string): number {
  const { windows, length } = SAMPLE;
  const { countTokens } = tokenizer();
  if (text.length < LONG) return countTokens(text, AS_TEXT);
  if (text.length <= windows * length) return longCount(text);
  let tokens = 0;
  for (let i = 0; i < windows; i++) {
    const start = Math.floor((i * text.length) / windows);
    // Each cut splits about one token in two.
    tokens += countTokens(text.slice(start, start + length), AS_TEXT) - 1;
  }
  return Math.round((tokens * text.length) / (windows * length));
}

/** A system prompt with a clock differs from the one before in a few words, and only those are counted again. */
function longCount(text: string): number {
  const count = (part: string): number => tokenizer().countTokens(part, AS_TEXT);
  const same = likeRecent(text);
  const middle = (whole: string): string => whole.slice(same?.start, whole.length - (same?.end ?? 0));
  const tokens = count(middle(text)) + (same ? same.other.tokens - count(middle(same.other.text)) : 0);
  if (recent.unshift({ text, tokens }) > MOST_RECENT) recent.pop();
  return tokens;
}

/** A text that is mostly the same, and how much the two share at each end, up to places that no token lies across. */
function likeRecent(text: string): { other: Counted; start: number; end: number } | undefined {
  for (const other of recent) {
    const prefix = commonPrefix(other.text, text);
    const suffix = commonSuffix(other.text, text, prefix);
    if (prefix + suffix <= text.length / 2) continue;
    let [start, end] = [Math.max(0, prefix - 1), Math.max(0, suffix - 1)];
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

/** The text cut at its `o200k_base` token boundaries. Tokens that share a character stay together. */
export function tokenise(text: string): string[] {
  const { decodeGenerator, encode } = tokenizer();
  const pieces: string[] = [];
  let start = 0;
  // The lengths cut the text itself, because decoding would replace a lone surrogate.
  for (const piece of decodeGenerator(encode(text, AS_TEXT))) {
    if (piece) pieces.push(text.slice(start, (start += piece.length)));
  }
  if (start < text.length) pieces.push(text.slice(start));
  return pieces;
}
