import { expect, test } from 'vitest';
import { analyse, assistant, claude, conversation, history, last, user } from '../builder';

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
