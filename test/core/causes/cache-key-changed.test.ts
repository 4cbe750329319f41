import { expect, test } from 'vitest';
import { analyse, conversation, history, last, responses } from '../builder';

test('a key made for each request', () => {
  const turn = last(conversation(2, (n) => ({ prompt_cache_key: `key-${n}` }), responses));
  expect(turn).toMatchObject({
    cause: 'cache-key-changed',
    mismatch: { path: 'prompt_cache_key', offset: 4 },
    tokens: { predictedRead: 0 },
  });
});

test('a key for each conversation is no fault', () => {
  const run = (topic) => conversation(2, (n) => ({ prompt_cache_key: topic, messages: history(n, topic) }), responses);
  expect(analyse([...run('parcel'), ...run('refund')]).findings).toEqual([]);
});
