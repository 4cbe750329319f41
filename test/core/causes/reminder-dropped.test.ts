import { expect, test } from 'vitest';
import { analyse, assistant, claude, conversation, history, last, marked, prose, user } from '../builder';

const REMINDER = '<system-reminder>Plan mode is on.</system-reminder>';
const newest = (n, change) => ({ messages: history(n).with(-1, change(history(n).at(-1).content[0].text)) });

test.each([
  ['a block of its own', (question) => user(question, REMINDER)],
  ['a block before the question', (question) => user(REMINDER, question)],
  ['the end of the question', (question) => user(`${question}\n\n${REMINDER}`)],
  ['untagged context before the question', (question) => user(`Context: the shop closes early today.\n${question}`)],
])('a reminder as %s', (_, change) => {
  const { turns, findings } = analyse(conversation(3, (n) => newest(n, change)));
  expect(turns.map(({ parent }) => parent)).toEqual([null, 1, 2]);
  expect(findings).toMatchObject([{ cause: 'reminder-dropped', turns: [2, 3] }]);
});

test('one that comes after the breakpoint is a mismatch but no miss', () => {
  const request = (n) => ({ ...claude(), messages: [...marked(history(n)), user(REMINDER)] });
  expect(last([request(1), request(2)])).toMatchObject({
    verdict: 'hit',
    cause: null,
    mismatch: { path: 'messages[1].content[0]' },
  });
});

test('a note on the newest tool result is a reminder, but pruned output is not', () => {
  const withResult = (content) => [
    ...history(1),
    assistant({ type: 'tool_use', id: 'c1', name: 'refund', input: {} }),
    user({ type: 'tool_result', tool_use_id: 'c1', content }),
  ];
  const next = claude({ messages: [...withResult('Done.'), assistant('It is done.'), user('Thanks.')] });
  const cause = (end) => last([claude({ messages: withResult(`Done.\n${end}`) }), next]).cause;
  expect([cause('[7 steps left]'), cause(prose('log', 20))]).toEqual(['reminder-dropped', 'history-rewritten']);
});
