import { countTokens, decodeGenerator, encode } from 'gpt-tokenizer/encoding/o200k_base';

// Without this, a prompt that mentions <|endoftext|> throws.
const AS_TEXT = { disallowedSpecial: new Set<string>() };

export function tokenCount(text: string): number {
  return countTokens(text, AS_TEXT);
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
