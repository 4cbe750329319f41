import { expect, test } from 'vitest';
import { claude, conversation, history, last, MARK, marked } from '../builder';

test('only the system prompt is marked', () => {
  const turn = last(conversation(3).map((request, i) => ({ ...request, messages: history(i + 1) })));
  expect(turn).toMatchObject({ verdict: 'miss', cause: 'breakpoint-misplaced', mismatch: null });
});

test('a breakpoint before the entry of the parent never finds it', () => {
  const messages = [...marked(history(2).slice(0, 2)), ...history(3).slice(2)];
  const turn = last([...conversation(2), { ...claude(), messages }]);
  expect(turn).toMatchObject({ cause: 'breakpoint-misplaced' });
  expect(turn.message).toContain('comes before the entry that turn 2 left');
});

test('separate questions with only an automatic breakpoint never share their head', () => {
  const ask = (topic) => claude({ mark: {}, ...MARK, messages: history(1, topic) });
  expect(last([ask('parcel'), ask('refund')])).toMatchObject({ verdict: 'first', cause: 'breakpoint-misplaced' });
});
