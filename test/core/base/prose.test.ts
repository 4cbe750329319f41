import { expect, test } from 'vitest';
import { headingStyleOf, isHeading, splitSentences } from '../../../src/core/base/prose';

test.each([
  ['## Tasks', 'title', true],
  ['【任务】', 'title', true],
  ['  <tasks>', 'tag', true],
  ['Open tasks:', 'label', true],
  ['**Never refund.**', 'bold', false],
  ['[truncated]', 'bracketed', false],
  ['Tasks: none', undefined, false],
])('%j has the style %s', (line, style, isSure) => {
  expect([headingStyleOf(line), isHeading(line)]).toEqual([style, isSure]);
});

test('sentences keep what follows them, and an abbreviation ends none', () => {
  expect(splitSentences('Be brief, e.g. one line. Go!\n\n好。再见')).toEqual([
    'Be brief, e.g. one line. ',
    'Go!\n',
    '\n',
    '好。',
    '再见',
  ]);
});
