import { expect, test } from 'vitest';
import { chat, conversation } from '../builder';
import { replayed, sonnet, withBills } from './figures';

const paused = (requests, pauses) => requests.map((request, i) => ({ request, after: pauses[i] ?? 10 }));

test('costs a read for each renewal, those after the last turn included', () => {
  const log = withBills(paused(conversation(3), [10, 10, 700]), [
    [0, 3000],
    [3000, 300],
    [0, 3600],
  ]);
  const { scenario, findings } = replayed(log);
  const renewals = sonnet({ read: 2 * 3300 + 2 * 3600 });
  const miss = sonnet({ written: 3300 }) - sonnet({ read: 3300 });
  expect(scenario('keep-alive')).toMatchObject({
    savedUsd: expect.closeTo(miss - renewals, 6),
    misses: 0,
    requests: 7,
    cures: [findings[0].id],
    assumes: expect.stringContaining('max_tokens: 0'),
  });
});

test.each([
  ['one short pause', [10, 400], 'keep-alive'],
  ['long pauses', [10, 3000, 3000, 3000, 3000], 'longer-ttl'],
])('is priced against the longer lifetime: %s', (_, pauses, best) => {
  const { scenario, savings } = replayed(
    paused(
      conversation(5, () => ({ model: 'claude-opus-5-5' })),
      pauses,
    ),
  );
  expect(scenario('all').includes).toEqual([best]);
  expect(savings[0].scenario).toBe(best);
});

test.each([
  ['the pause is longer than renewals are worth', paused(conversation(3), [10, 7200])],
  ['nothing expired', conversation(3)],
  [
    'the lifetime is not fixed',
    paused(
      conversation(3, () => ({}), chat),
      [10, 90_000],
    ),
  ],
])('is not offered where %s', (_, log) => {
  expect(replayed(log).ids).not.toContain('keep-alive');
});
