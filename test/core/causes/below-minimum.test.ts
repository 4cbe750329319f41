import { expect, test } from 'vitest';
import { analyse, assistant, claude, conversation, history, last, prose, user } from '../builder';

test.each([
  ['claude-haiku-4-5', 'uncached', 'below-minimum'],
  ['us.anthropic.claude-opus-4-6-v1', 'uncached', 'below-minimum'],
  ['claude-sonnet-4-6', 'hit', null],
])('a prompt of some 3,000 tokens on %s', (model, verdict, cause) => {
  expect(last(conversation(2, () => ({ model })))).toMatchObject({ verdict, cause });
});

test('a conversation that grows past the minimum has lost nothing', () => {
  const long = [...history(1), assistant('Go on.'), user(prose('manual', 300))];
  const { findings } = analyse([history(1), long].map((messages) => claude({ model: 'claude-haiku-4-5', messages })));
  expect(findings).toEqual([]);
});
