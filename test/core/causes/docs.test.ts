import { existsSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { CAUSE_IDS } from '../../../src/core/model/evidence';

test.each(CAUSE_IDS)('%s names a source file, a test and a section of the docs', (id) => {
  expect(existsSync(`src/core/causes/${id}.ts`)).toBe(true);
  expect(existsSync(`test/core/causes/${id}.test.ts`)).toBe(true);
  expect(readFileSync('docs/causes.md', 'utf8')).toMatch(new RegExp(`^### ${id}\\s`, 'm'));
});
