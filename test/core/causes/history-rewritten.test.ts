import { expect, test } from 'vitest';
import { assistant, claude, conversation, history, last, prose, user } from '../builder';

test('an old message is replaced', () => {
  const turn = last(conversation(4, (n) => ({ messages: n < 4 ? history(n) : history(4).with(2, user('[cleared]')) })));
  expect(turn).toMatchObject({
    parent: 3,
    cause: 'history-rewritten',
    mismatch: { path: 'messages[2].content[0].text', offset: 0 },
  });
});

const thinking = { type: 'thinking', thinking: 'Look it up.', signature: 's' };
const loop = [
  ...history(1),
  assistant(thinking, { type: 'tool_use', id: 't1', name: 'find_order', input: {} }),
  user({ type: 'tool_result', tool_use_id: 't1', content: prose('order', 30) }),
];
const toolLoopThenQuestion = (more) =>
  [history(1), loop, [...loop, ...history(2).slice(1)]].map((messages) => claude({ messages, ...more }));

test('older models drop thinking at a new user turn, with no difference in the text', () => {
  expect(last(toolLoopThenQuestion({ model: 'claude-sonnet-4-5' }))).toMatchObject({
    verdict: 'miss',
    cause: 'history-rewritten',
    mismatch: null,
  });
});

test('newer models keep it, and so do older ones that are told to', () => {
  const context_management = { edits: [{ type: 'clear_thinking_20251015', keep: 'all' }] };
  expect(last(toolLoopThenQuestion({})).verdict).toBe('hit');
  expect(last(toolLoopThenQuestion({ model: 'claude-sonnet-4-5', context_management })).verdict).toBe('hit');
});
