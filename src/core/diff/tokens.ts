import type * as Encoding from 'gpt-tokenizer/encoding/o200k_base';

// Without this, a prompt that mentions <|endoftext|> throws.
const AS_TEXT = { disallowedSpecial: new Set<string>() };

const SAMPLE = { windows: 64, length: 1024 };

let encoding: typeof Encoding | undefined;

/** Loading takes longer than most analyses, and a billed hit needs none of it. The analysis cannot wait for an import. */
function tokenizer(): typeof Encoding {
  // eslint-disable-next-line @typescript-eslint/no-require-imports
  return (encoding ??= require('gpt-tokenizer/encoding/o200k_base') as typeof Encoding);
}

/** Exact up to 64 kB. A longer text is counted from evenly spaced samples, so that one huge block never holds up a turn. */
export function tokenCount(text: string): number {
  const { windows, length } = SAMPLE;
  const { countTokens } = tokenizer();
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
