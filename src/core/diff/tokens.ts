import { countTokens, decodeGenerator, encode } from 'gpt-tokenizer/encoding/o200k_base';

// Without this, a prompt that mentions <|endoftext|> throws.
const AS_TEXT = { disallowedSpecial: new Set<string>() };

const SAMPLE = { windows: 64, length: 1024 };

/** Exact up to 64 kB. A longer text is counted from evenly spaced samples, so that one huge block never holds up a turn. */
export function tokenCount(text: string): number {
  const { windows, length } = SAMPLE;
  if (text.length <= windows * length) return countTokens(text, AS_TEXT);
  let tokens = 0;
  for (let i = 0; i < windows; i++) {
    const start = Math.floor((i * text.length) / windows);
    // Each cut splits about one token in two.
    tokens += countTokens(text.slice(start, start + length), AS_TEXT) - 1;
  }
  return Math.round((tokens * text.length) / (windows * length));
}

/** The text cut at its `o200k_base` token boundaries. Tokens that share a character stay together. */
export function tokenise(text: string): string[] {
  const pieces: string[] = [];
  let start = 0;
  // The lengths cut the text itself, because decoding would replace a lone surrogate.
  for (const piece of decodeGenerator(encode(text, AS_TEXT))) {
    if (piece) pieces.push(text.slice(start, (start += piece.length)));
  }
  if (start < text.length) pieces.push(text.slice(start));
  return pieces;
}
