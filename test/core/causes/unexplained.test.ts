import { expect, test } from 'vitest';
import { analyse, billed, cached, chat, conversation, last, sent } from '../builder';

const withReads = (first, second) => conversation(2).map((request, i) => ({ request, response: [first, second][i] }));

test('an intact, fresh prefix that the bill shows as lost', () => {
  expect(last(withReads(billed(0, 3000), billed(0, 3300)))).toMatchObject({
    verdict: 'miss',
    cause: 'unexplained',
    tokens: { read: 0, predictedRead: 3000, lost: 3000 },
  });
});

test('a cache that was warm before the log began is no anomaly', () => {
  expect(analyse(withReads(billed(2700, 300), billed(3000, 300))).findings).toEqual([]);
});

test.each([
  ['gpt-4.1', 'https://api.openai.com', true],
  ['gpt-4.1', 'http://127.0.0.1:4000', false],
  ['qwen3:8b', 'http://localhost:11434', false],
])('another machine is blamed for %s at %s: %s', (model, host, isBlamed) => {
  const rest = (prompt) => ({ url: `${host}/v1/chat/completions`, response: cached(prompt, 0) });
  const turn = last(
    sent(
      conversation(2, () => ({ model }), chat),
      rest(3000),
      rest(3300),
    ),
  );
  expect([turn.cause, turn.message.includes('another machine')]).toEqual(['unexplained', isBlamed]);
});
