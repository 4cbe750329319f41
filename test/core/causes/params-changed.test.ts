import { expect, test } from 'vitest';
import { analyse, billed, claude, conversation, history, last, responses } from '../builder';

const second = (more, request = claude) => analyse(conversation(2, (n) => (n === 2 ? more : {}), request)).turns[1];

test.each([
  ['tool_choice', { tool_choice: { type: 'any' } }],
  ['thinking', { thinking: { type: 'enabled', budget_tokens: 2000 } }],
  ['output_config.effort', { output_config: { effort: 'low' } }],
])('on Claude, %s loses the messages and keeps the head', (path, more) => {
  expect(second(more)).toMatchObject({ verdict: 'miss', cause: 'params-changed', mismatch: { path } });
  expect(second(more).tokens.predictedRead).toBeGreaterThan(1500);
});

test('on OpenAI, effort loses everything', () => {
  expect(second({ reasoning: { effort: 'high' } }, responses)).toMatchObject({
    cause: 'params-changed',
    tokens: { predictedRead: 0 },
  });
});

test.each([
  { tool_choice: { type: 'auto' } },
  { thinking: { type: 'disabled' } },
  { output_config: { effort: 'high' } },
  { max_tokens: 9, temperature: 0, stream: true, metadata: { user_id: 'u' }, betas: ['new-beta'] },
])('%j changes nothing', (more) => {
  expect(second(more)).toMatchObject({ verdict: 'hit', mismatch: null });
});

test('a top-level effort that repeats an appended effort message changes nothing', () => {
  const effort = { output_config: { effort: 'low' } };
  const request = claude({ messages: history(2), ...effort });
  request.messages.push({ role: 'system', content: [], ...effort });
  expect(last([claude(), request])).toMatchObject({ verdict: 'hit', mismatch: null });
});

test('an unknown field is a mismatch, and a cause only where the bill shows a loss', () => {
  const [first, next] = conversation(2, (n) => ({ novelty: n }));
  expect(last([first, next])).toMatchObject({ verdict: 'hit', mismatch: { path: 'novelty' } });
  const billedMiss = last([
    { request: first, response: billed(0, 3000) },
    { request: next, response: billed(0, 3300) },
  ]);
  expect(billedMiss).toMatchObject({ verdict: 'miss', cause: 'params-changed' });
});
