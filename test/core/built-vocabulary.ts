// Stands in for src/core/base/tokenizer/o200k.ts, which would pack the vocabulary anew for each test file.
import { readFileSync } from 'node:fs';

export const packedO200k = () => readFileSync(new URL('../../dist/vocabulary.bin', import.meta.url));
