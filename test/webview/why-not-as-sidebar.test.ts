import { expect, test } from 'vitest';
import { whyNotAsSidebar } from '../../webview/trial/why-not-as-sidebar';

const before = { inputUsd: 0.066, hitRate: 0.2, misses: 6, turns: new Array(7).fill({}) };
const same = { usd: 0.066, hitRate: 0.2, turns: 7, output: 0, basis: 'estimated' };

test.each([
  [{}, ''],
  [{ hitRate: 0.201, basis: 'billed' }, ''],
  [{ usd: 0.07, output: 300 }, 'The sidebar says $0.070 spent, because it adds the cost of the replies.'],
  [{ hitRate: 0.25 }, 'The sidebar says 25% cached, because it counts the captured run, not a replay.'],
  [
    { hitRate: 0.5, usd: 0.2, turns: 14, basis: 'billed' },
    'The sidebar says 50% cached and $0.20 spent, because it counts 14 turns (this run has 7) and uses the billed figures.',
  ],
])('a sidebar with %o', (differences, reason) => {
  expect(whyNotAsSidebar(before, { ...same, ...differences })).toBe(reason);
});
