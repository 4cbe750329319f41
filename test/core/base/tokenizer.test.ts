import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import vocabulary from 'gpt-tokenizer/bpeRanks/o200k_base';
import { countTokens as countByLibrary, decode, encode } from 'gpt-tokenizer/encoding/o200k_base';
import { expect, test } from 'vitest';
import { countTokens, tokenise } from '../../../src/core/base/tokenizer/byte-pairs';

const AS_TEXT = { disallowedSpecial: new Set() };

test('counts as the reference encoder does, and gives the text back', () => {
  const words = vocabulary.filter((token) => typeof token === 'string').join('\n');
  const mixed =
    "a\ufeffusing System;\r\n\tZurück 12345 退款申请已受理 🦜🧵 𝔘 \uffff \0 مرحبا \ud83e WE'LL <|endoftext|>  ";
  for (const text of ['', mixed, words, readFileSync('README.md', 'utf8'), 'x'.repeat(5000)]) {
    expect(countTokens(text)).toBe(countByLibrary(text, AS_TEXT));
    expect(tokenise(text).join('') === text).toBe(true);
  }
});

test('cuts where the reference encoder does', () => {
  const unit = fc.constantFrom(...`aeinrstTAS019 \n\r\t'/_.,(){}"=`, 'the', 'ing', '    ');
  const property = fc.property(fc.string({ unit, maxLength: 60, size: 'max' }), (text) => {
    expect(tokenise(text)).toEqual(encode(text).map((token) => decode([token])));
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
