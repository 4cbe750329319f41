import { expect, test } from 'vitest';
import { analyse, conversation, history, last, MARK, prose, RULES, text, user } from '../builder';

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

const summary = (n) => `Summary of the first ${n * 2} messages:\n${prose('past', n * 2)}`;

test.each([
  ['a system block', (n, messages) => ({ system: [{ ...text(RULES), ...MARK }, text(summary(n))], messages })],
  ['the end of the system prompt', (n, messages) => ({ system: `${RULES}\n\n${summary(n)}`, messages })],
  [
    'a section',
    (n, messages) => ({ system: `${RULES}\n\n# Earlier conversation\n\n${'Noted.\n\n'.repeat(n)}`, messages }),
  ],
  ['the first message', (n, messages) => ({ messages: [user(summary(n)), ...messages] })],
  [
    'a count in the system prompt',
    (n, messages) => ({ system: `${RULES}\n${n * 2} older messages are left out.`, messages }),
  ],
])('a cut that creeps is the root, and not its account in %s', (_, place) => {
  const { findings } = analyse(conversation(5, (n) => place(n, history(n + 3).slice(-5))));
  expect(findings.map(({ cause }) => cause)).toEqual(['history-trimmed']);
});

test('a counter of something else is still a fault beside a window', () => {
  const change = (n) => ({ system: `${RULES}\nCredits left: ${9 - n}`, messages: history(n + 3).slice(-5) });
  expect(analyse(conversation(4, change)).findings.map(({ cause }) => cause)).toEqual([
    'dynamic-value',
    'history-trimmed',
  ]);
});
