import { expect, test } from 'vitest';
import { cached, chat, history, last, user } from '../builder';

const SAID = { role: 'assistant', content: 'It left today.', reasoning_content: 'Look the order up first.' };

const turn = (model, retold, read) =>
  last([
    { request: chat({ model }), response: { ...cached(3000, 0), choices: [{ message: SAID }] } },
    {
      request: chat({ model, messages: [...history(1), retold, user('And the next?')] }),
      response: cached(3100, read),
    },
  ]);

test.each([
  ['without its reasoning', { role: 'assistant', content: SAID.content }],
  ['with other text', { ...SAID, content: 'It left.' }],
])('a reply that comes back %s explains a miss', (words, retold) => {
  expect(turn('grok-4.7', retold, 128)).toMatchObject({
    cause: 'reply-altered',
    message: expect.stringContaining(words),
  });
  expect(turn('grok-4.7', retold, 2944).verdict).toBe('hit');
});

test('not where the reply came back whole, or the provider stores none', () => {
  expect(turn('deepseek-flash', { ...SAID, refusal: null }, 0).cause).toBe('unexplained');
  expect(turn('gpt-4.1', { ...SAID, content: 'It left.' }, 0).cause).toBe('unexplained');
});
