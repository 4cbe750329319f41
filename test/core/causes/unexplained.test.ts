import { expect, test } from 'vitest';
import { analyse, billed, conversation, last } from '../builder';

const withReads = (first, second) => conversation(2).map((request, i) => ({ request, response: [first, second][i] }));

test('an intact, fresh prefix that the bill shows as lost', () => {
  expect(last(withReads(billed(0, 3000), billed(0, 3300)))).toMatchObject({
    verdict: 'miss',
    cause: 'unexplained',
    tokens: { read: 0, predictedRead: 3000, lost: 3000 },
  });
});

test('a cache that was warm before the log began is no anomaly', () => {
  expect(analyse(withReads(billed(2700, 300), billed(3000, 300))).findings).toEqual([]);
});
