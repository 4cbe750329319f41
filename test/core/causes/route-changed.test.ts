import { expect, test } from 'vitest';
import { gate } from '../../../src/core/gate/gate';
import { billed, conversation, last, sent, sessionOf } from '../builder';

const [COLD, COLD_AGAIN, WARM] = [billed(0, 3000), billed(0, 3300), billed(3000, 300)];
const bedrock = (region) => `https://bedrock-runtime.${region}.amazonaws.com/model/claude-sonnet-4-6/invoke`;
const vertex = (region) => `https://aiplatform.googleapis.com/v1/projects/p/locations/${region}/models/m:rawPredict`;
const account = (digest) => ({ headers: { 'cacheblame-account': digest } });

test.each([
  ['https://api.anthropic.com/v1/messages', 'https://openrouter.ai/api/v1/messages', 'api.anthropic.com to OpenRouter'],
  [bedrock('us-east-1'), bedrock('eu-west-3'), 'us-east-1 to eu-west-3'],
  [vertex('us-east5'), vertex('global'), 'us-east5 to global'],
  ['https://one.services.ai.azure.com/v1/messages', 'https://two.services.ai.azure.com/v1/messages', 'one to two'],
])('a miss is predicted from %s to %s', (from, to, words) => {
  expect(last(sent(conversation(2), { url: from }, { url: to }))).toMatchObject({
    verdict: 'miss',
    cause: 'route-changed',
    message: expect.stringContaining(words),
  });
});

test.each([
  ['account', account('aa'), account('bb')],
  ['host', { url: 'https://a.example.org/v1/messages' }, { url: 'https://b.example.org/v1/messages' }],
  ['host', { url: 'http://localhost:8001/v1/messages' }, { url: 'http://localhost:8002/v1/messages' }],
])('another %s explains a billed miss, and predicts none', (word, from, to) => {
  const turn = (...bills) =>
    last(sent(conversation(2), { ...from, response: bills[0] }, { ...to, response: bills[1] }));
  expect(turn(COLD, COLD_AGAIN)).toMatchObject({ cause: 'route-changed', message: expect.stringContaining(word) });
  expect([turn(COLD, WARM).verdict, turn().verdict]).toEqual(['hit', 'hit']);
});

test("a router's fallback is named, and does not fail the check", () => {
  const endpoints = { available: [{ provider: 'Anthropic' }, { provider: 'Google', selected: true }] };
  const log = sent(
    conversation(2),
    { response: { ...COLD, provider: 'Anthropic' } },
    { response: { ...COLD_AGAIN, openrouter_metadata: { endpoints } } },
  );
  expect(last(log).message).toContain('from Anthropic to Google');
  expect(gate(sessionOf(log).turns(), { allowed: [] }).offences).toEqual([]);
});

test('a move after the entry has expired is no fault', () => {
  const log = sent(conversation(2), { url: bedrock('us-east-1') }, { url: bedrock('us-west-2'), after: 900 });
  expect(last(log)).toMatchObject({ cause: 'expired', hiddenCauses: [] });
});
