import { expect, test } from 'vitest';
import { analyse, conversation, history, RULES, TOOLS } from './builder';

const clocked = (count, hour = 9) => conversation(count, (n) => ({ system: `Time: ${hour}:0${n}\n${RULES}` }));

test('findings come costliest first, and their costs add up to the total', () => {
  const { findings, totals } = analyse(
    conversation(5, (n) => ({ tools: n < 2 ? TOOLS.slice(1) : TOOLS, system: `${RULES}\nStep ${Math.max(n, 2)}` })),
  );
  expect(findings.map(({ cause, turns }) => [cause, turns])).toEqual([
    ['dynamic-value', [3, 4, 5]],
    ['tool-set-changed', [2]],
  ]);
  expect(findings[0].wastedUsd + findings[1].wastedUsd).toBeCloseTo(totals.wastedUsd, 9);
});

test('a later run without the fault marks it fixed, and its first request is no new finding', () => {
  const { findings, conversations } = analyse([...clocked(3), ...conversation(3)]);
  expect(findings).toMatchObject([
    { fixed: { since: 4, hitRateBefore: 0, hitRateAfter: conversations[1].totals.hitRate } },
  ]);
});

test('a run that has not got as far as the fault proves nothing', () => {
  const late = conversation(4, (n) => ({ messages: history(n).slice(-5) }));
  expect(analyse([...late, ...conversation(3)]).findings[0].fixed).toBeNull();
  expect(analyse([...late, ...conversation(4)]).findings[0].fixed).not.toBeNull();
});

test('a fault that comes back is not fixed', () => {
  expect(analyse([...clocked(3), ...conversation(3), ...clocked(2, 10)]).findings[0].fixed).toBeNull();
});
