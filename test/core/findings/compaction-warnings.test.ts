import { expect, test } from 'vitest';
import { compactionWarnings } from '../../../src/core/findings/compaction-warnings';
import { billed, conversation, sessionOf } from '../builder';

/** Claude Haiku 4.5 holds 200,000 tokens. */
function warningsOn(sizes, { model = 'claude-haiku-4-5', ...more } = {}) {
  const log = conversation(sizes.length, () => ({ model })).map((request, i) => {
    const read = sizes[i - 1] ?? 0;
    return { request, response: billed(read, sizes[i] - read, 0), ...more };
  });
  return compactionWarnings(sessionOf(log).turns());
}

test('is quiet while one more turn and a summary fit', () => {
  expect(warningsOn([150_000, 160_000, 170_000])).toEqual([]);
});

test('warns once, from the first turn that leaves too little room', () => {
  expect(warningsOn([160_000, 170_000, 180_000, 190_000])).toEqual([
    {
      turn: 3,
      fullestTurn: 4,
      tokens: 190_000,
      contextWindow: 200_000,
      neededTokens: 30_000,
      message: expect.stringMatching(/^Turn 4 fills 190,000 of the 200,000 tokens.* turn 3\b/),
    },
  ]);
});

test.each([
  ['a beta widens the window', [180_000, 190_000], { headers: { 'anthropic-beta': 'context-1m-2025-08-07' } }],
  ['a bill shows a wider window', [180_000, 190_000, 230_000], {}],
  ['the window is unknown', [180_000, 190_000], { model: 'claude-unheard-9' }],
  ['a request stands alone', [190_000], {}],
])('is quiet where %s', (_, sizes, more) => {
  expect(warningsOn(sizes, more)).toEqual([]);
});
