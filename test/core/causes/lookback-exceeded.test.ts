import { expect, test } from 'vitest';
import { assistant, billed, claude, history, last, user } from '../builder';

const adding = (...messages) => [claude(), claude({ messages: [...history(1), ...messages] })];
const many = (count, make) => Array.from({ length: count }, (_, i) => make(i));
const texts = (count) => [assistant('Here.'), user(...many(count - 1, (i) => `Part ${i}.`))];

test('an entry is found from 19 blocks on, and not from 20', () => {
  expect(last(adding(...texts(19))).verdict).toBe('hit');
  expect(last(adding(...texts(20)))).toMatchObject({ verdict: 'miss', cause: 'lookback-exceeded', mismatch: null });
});

test('parallel tool calls predict no miss, but explain a billed one', () => {
  const [first, second] = adding(
    assistant(...many(12, (i) => ({ type: 'tool_use', id: `t${i}`, name: 'refund', input: {} }))),
    user(...many(12, (i) => ({ type: 'tool_result', tool_use_id: `t${i}`, content: 'ok' }))),
  );
  expect(last([first, second]).verdict).toBe('hit');
  expect(
    last([
      { request: first, response: billed(0, 3000) },
      { request: second, response: billed(2700, 900) },
    ]).cause,
  ).toBe('lookback-exceeded');
});
