// The build replaces this file with one that reads the packed result (scripts/late-loading.mjs).
import { packVocabulary } from './vocabulary';

export function packedO200k(): Buffer {
  // eslint-disable-next-line @typescript-eslint/no-require-imports
  const ranks = require('gpt-tokenizer/bpeRanks/o200k_base') as { default: (string | number[])[] };
  return packVocabulary(ranks.default);
}
