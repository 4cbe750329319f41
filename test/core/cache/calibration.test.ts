import { expect, test } from 'vitest';
import { billed, claude, last, prose, user } from '../builder';

const question = (i) => claude({ tools: [], system: prose(`topic ${i}`, 3), messages: [user(`Question ${i}?`)] });

/** The estimated size of a request that follows some with these bills. */
function estimateAfter(bills) {
  const earlier = bills.map((tokens, i) => ({ request: question(i), response: billed(0, 0, tokens) }));
  return last([...earlier, question('last')]).tokens.prompt;
}

test('the first 200 bills of a model correct its estimates, and later ones do not', () => {
  const usual = new Array(199).fill(1000);
  const settled = estimateAfter([...usual, 1000]);
  expect(estimateAfter([...usual, 100_000])).toBeGreaterThan(settled * 1.4);
  expect(estimateAfter([...usual, 1000, 100_000])).toBe(settled);
});
