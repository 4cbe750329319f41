import { expect, test } from 'vitest';
import { analyse, conversation, history, last, user } from '../builder';

test('a sliding window keeps its parent, and loses the history but not the head', () => {
  const { turns } = analyse(conversation(5, (n) => ({ messages: history(n).slice(-5) })));
  expect(turns.map(({ parent, cause }) => [parent, cause])).toEqual([
    [null, null],
    [1, null],
    [2, null],
    [3, 'history-trimmed'],
    [4, 'history-trimmed'],
  ]);
  expect(turns[4].tokens.predictedRead).toBeGreaterThan(1500);
  expect(turns[4].message).toBe(
    '2 messages were dropped from the start of the history, which moves every later message.',
  );
});

test('a window behind a pinned first message', () => {
  const turn = last(
    conversation(4, (n) => ({ messages: n < 4 ? history(n) : [history(1)[0], ...history(4).slice(3)] })),
  );
  expect(turn).toMatchObject({ parent: 3, cause: 'history-trimmed', mismatch: { path: 'messages[1].content[0]' } });
});

test('a notice that counts the dropped messages is no fault of its own', () => {
  const { findings } = analyse(
    conversation(3, (n) => ({ messages: [user(`[${n * 2} messages removed]`), ...history(n + 3).slice(-4)] })),
  );
  expect(findings.map(({ cause }) => cause)).toEqual(['history-trimmed']);
});

test('a window of one-line messages is a finding before it is a miss', () => {
  const lines = (n) =>
    history(n).map((message, i) => ({ ...message, content: [{ type: 'text', text: `Line ${'abcdefg'[i]}.` }] }));
  const { findings, totals } = analyse(conversation(4, (n) => ({ messages: lines(n).slice(-5) })));
  expect([findings, totals.misses]).toMatchObject([[{ cause: 'history-trimmed', turns: [4], lost: 0 }], 0]);
});
