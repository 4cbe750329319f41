import { expect, test } from 'vitest';
import { analyse, assistant, claude, conversation, history, last, prose, RULES, user } from '../builder';

const thenAsk = (words, more) => [
  ...conversation(2),
  claude({ messages: [...history(2), assistant('Done.'), user(words)], ...more }),
];

test('a summary call with its own system prompt and no tools', () => {
  const turn = last(thenAsk('Summarise the above.', { system: 'You write summaries.', tools: [] }));
  expect(turn).toMatchObject({ verdict: 'miss', parent: 2, cause: 'unsafe-fork', hiddenCauses: [], thread: 'fork' });
});

test('a summary call on the same prefix is a hit', () => {
  expect(last(thenAsk('Summarise the above.', {})).verdict).toBe('hit');
});

test('a title call is no miss', () => {
  const { turns, findings } = analyse(
    thenAsk('Write a title for this chat.', { system: 'You name chats.', tools: [] }),
  );
  expect(turns[2]).toMatchObject({ verdict: 'first', parent: null, thread: 'side' });
  expect(findings).toEqual([]);
});

test('an agent that always speaks of a summary and loses its tools makes no fork', () => {
  const system = `End with a summary.\n${RULES}`;
  expect(last(conversation(2, (n) => ({ system, ...(n > 1 && { tools: [] }) }))).cause).toBe('tool-set-changed');
});

test('a handoff to an agent without tools is no fork', () => {
  const transfer = [
    assistant({ type: 'tool_use', id: 'c1', name: 'transfer_to_tutor', input: {} }),
    user({ type: 'tool_result', tool_use_id: 'c1', content: 'tutor' }),
  ];
  const tutor = claude({ system: prose('tutor', 150), tools: [], messages: [...history(2), ...transfer] });
  expect(last([...conversation(2), tutor])).toMatchObject({ verdict: 'first', cause: null });
});

test('a call that names the chat is a title call', () => {
  expect(last(thenAsk('Name this chat in five words.', { system: [], tools: [] })).verdict).toBe('first');
});

test('rules that ride on a question and speak of a summary make no fork of a model switch', () => {
  const question = '<reminderInstructions>Never summarise unasked.</reminderInstructions> And my parcel?';
  const turn = last(thenAsk(question, { model: 'claude-opus-4-6', system: prose('opus', 150) }));
  expect(turn.cause).not.toBe('unsafe-fork');
});
