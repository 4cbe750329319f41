// One test for each rule that a provider documents for only some of its models, hosts or APIs.
import { describe, expect, test } from 'vitest';
import { gate } from '../../../src/core/gate/gate';
import { rulesFor } from '../../../src/core/providers';
import {
  analyse,
  assistant,
  billed,
  cached,
  chat,
  claude,
  conversation,
  history,
  last,
  MARK,
  prose,
  responses,
  RULES,
  sent,
  sessionOf,
  user,
} from '../builder';

const BEDROCK = 'https://bedrock-runtime.us-east-1.amazonaws.com';
const HOUR = { cache_control: { type: 'ephemeral', ttl: '1h' } };
const THINKING = { type: 'thinking', thinking: 'Let me see.', signature: 'abc' };

const converse = ({ model, messages, system = RULES, isMarked = true, ...rest }) => ({
  url: `${BEDROCK}/model/${model}/converse`,
  request: {
    system: [{ text: system }],
    messages: messages.map(({ role, content: [{ text }] }, i) => ({
      role,
      content: isMarked && i === messages.length - 1 ? [{ text }, { cachePoint: { type: 'default' } }] : [{ text }],
    })),
    ...rest,
  },
});

describe('defaults', () => {
  test.each([
    ['claude-opus-5-5', 'adaptive', 'hit'],
    ['claude-sonnet-5', 'adaptive', 'hit'],
    ['claude-fable-5', 'disabled', 'miss'],
    ['claude-opus-4-8', 'adaptive', 'miss'],
    ['claude-opus-4-8', 'disabled', 'hit'],
  ])('on %s, going from no thinking field to %s is a %s', (model, type, verdict) => {
    expect(last(conversation(2, (n) => ({ model, thinking: n > 1 ? { type } : undefined }))).verdict).toBe(verdict);
  });

  test.each([
    ['gpt-5.5', 'medium', 'hit'],
    ['gpt-5.6-terra', 'medium', 'hit'],
    ['gpt-5.6-terra', 'high', 'miss'],
  ])('on %s, spelling out the effort %s is a %s', (model, effort, verdict) => {
    const requests = conversation(2, (n) => ({ model, reasoning: n > 1 ? { effort } : undefined }), responses);
    expect(last(requests).verdict).toBe(verdict);
  });
});

describe('lifetimes', () => {
  test('a short-lived entry is not read under a long-lived marker, once', () => {
    const { turns } = analyse(conversation(3, (n) => ({ mark: n > 1 ? HOUR : MARK })));
    expect(turns.map(({ cause }) => cause)).toEqual([null, 'params-changed', null]);
    expect(turns[1]).toMatchObject({ message: expect.stringContaining('1 h'), tokens: { predictedRead: 0 } });
  });

  test('but a long-lived one is read under a short-lived marker', () => {
    expect(analyse(conversation(3, (n) => ({ mark: n > 1 ? MARK : HOUR }))).findings).toEqual([]);
  });

  test.each([
    ['https://api.openai.com', 'openai-responses', 12 * 3600],
    ['https://api.openai.com', 'openai-chat', undefined],
    ['https://bedrock-mantle.us-east-1.api.aws', 'openai-responses', undefined],
  ] as const)('the long lifetime of GPT-6.1 at %s on %s is %s', (url, api, seconds) => {
    expect(rulesFor({ model: 'gpt-6.1-sol', url }, { api }).longTtl).toBe(seconds);
  });
});

test('GPT-5.6 stores the end of the system prompt by itself, so separate questions share it', () => {
  const { turns } = analyse(['Why?', 'How?'].map((question) => responses({ messages: [user(question)] })));
  expect(turns[1].tokens.predictedRead).toBeGreaterThan(turns[1].tokens.prompt - 20);
});

describe('clear_at', () => {
  const note = (clear_at) => ({ role: 'system', content: prose('mode', 20), clear_at });
  const turns = (first, second) =>
    [
      [...history(1), ...first],
      [...history(1), ...second, assistant(THINKING, 'Done.'), user('More?')],
    ].map((messages) => ({ ...claude({ model: 'claude-fable-5-2', mark: {}, ...MARK }), messages }));

  test('never is an ordinary message', () => {
    expect(last(turns([note('never')], [note(undefined)])).mismatch).toBeNull();
    expect(last(turns([note('never')], [])).mismatch).toMatchObject({ path: 'messages[1].content' });
  });

  test('a message for one turn must still be sent under bound thinking', () => {
    const once = [note('next_user_message')];
    expect(last(turns(once, once)).cause).toBeNull();
    expect(last(turns(once, []))).toMatchObject({ verdict: 'hit', cause: 'reminder-dropped' });
  });
});

describe('bound thinking', () => {
  test('a refusal is put down to the text that changed', () => {
    const error = { message: 'Invalid signature in thinking block. The block is bound to a different conversation.' };
    const requests = conversation(2, (n) => ({ model: 'claude-fable-5-2', system: `${RULES}\nStep ${n}` }));
    expect(last(sent(requests, {}, { status: 400, response: { error } })).cause).toBe('dynamic-value');
  });

  test('the provider says what it dropped', () => {
    const dropped = { type: 'thinking_dropped', path: 'messages.1.content.0', reason: 'model_binding_mismatch' };
    const response = { ...billed(0, 3300), input_transformations: [dropped] };
    const turn = last(sent(conversation(2), { response: billed(0, 3000) }, { response }));
    expect(turn.message).toContain('messages.1.content.0 (model_binding_mismatch)');
  });
});

describe('Bedrock', () => {
  test.each([
    [`${BEDROCK}/model/us.anthropic.claude-sonnet-4-6/invoke`, 'breakpoint-invalid'],
    ['https://bedrock-mantle.us-east-1.api.aws/anthropic/v1/messages', null],
  ])('a top-level marker at %s: %s', (url, cause) => {
    expect(last([{ url, request: claude({ mark: {}, ...MARK }) }]).cause).toBe(cause);
  });

  test('effort in outputConfig', () => {
    const model = 'us.anthropic.claude-sonnet-4-6';
    const turn = last(conversation(2, (n) => ({ model, outputConfig: { effort: n > 1 ? 'low' : 'max' } }), converse));
    expect(turn).toMatchObject({ cause: 'params-changed', mismatch: { path: 'outputConfig.effort' } });
  });

  test('Nova caches 20,000 tokens at most, and that is no miss', () => {
    const rest = { model: 'amazon.nova-pro-v1:0', system: prose('shop', 2500) };
    expect(last(conversation(2, () => rest, converse))).toMatchObject({
      verdict: 'hit',
      tokens: { predictedRead: 20_000 },
    });
  });

  test('an unmarked request may still be cached', () => {
    const rest = { model: 'us.anthropic.claude-sonnet-4-6', isMarked: false };
    expect(last(conversation(2, () => rest, converse)).message).toContain('best-effort');
  });
});

test.each([
  ['claude-opus-4-7', undefined, 2048],
  ['claude-opus-4-7', BEDROCK, 4096],
  ['global.anthropic.claude-opus-4-7', undefined, 4096],
  ['claude-mythos-preview', undefined, 2048],
])('%s at %s caches from %i tokens', (model, url, minimum) => {
  expect(rulesFor({ model, url }).minimum).toBe(minimum);
});

describe('prices', () => {
  const ofClaude = (model, url?) =>
    last([{ url, request: claude({ model }), response: billed(0, 0, 10_000) }]).cost.usd;
  const ofOpenAi = (model, host) =>
    last([{ url: `https://${host}/v1/chat/completions`, request: chat({ model }), response: cached(10_000, 0) }]).cost
      .usd;
  const vertex = (region) => `https://aiplatform.googleapis.com/v1/projects/p/locations/${region}/m:rawPredict`;

  test('Mythos costs what Fable does', () => {
    expect([ofClaude('claude-mythos-5-1'), ofClaude('claude-mythos-5-2')]).toEqual([0.1, 0.08]);
  });

  test('regional endpoints cost a tenth more', () => {
    expect(ofClaude('claude-sonnet-4-6', vertex('global'))).toBeCloseTo(0.03, 6);
    expect(ofClaude('claude-sonnet-4-6', vertex('us-east5'))).toBeCloseTo(0.033, 6);
    expect(ofOpenAi('gpt-5.5', 'eu.api.openai.com') / ofOpenAi('gpt-5.5', 'api.openai.com')).toBeCloseTo(1.1, 6);
    expect(ofOpenAi('gpt-4.1', 'eu.api.openai.com')).toBe(ofOpenAi('gpt-4.1', 'api.openai.com'));
  });

  test("a log's own costs set the bill and the waste, unless the user gives prices", () => {
    const log = (...costs) =>
      conversation(2).map((request, i) => ({ request, response: billed(0, 3000 + i * 300, 0), costUsd: costs[i] }));
    const listed = analyse(log()).totals;
    const halved = log(0.005625, 0.0061875);
    expect(listed.pricing).toBe('list');
    expect(analyse(halved).totals).toMatchObject({
      pricing: 'logged',
      usd: expect.closeTo(listed.usd / 2, 8),
      wastedUsd: expect.closeTo(listed.wastedUsd / 2, 8),
    });
    expect(analyse(log(0.005625)).totals.pricing).toBe('mixed');
    expect(analyse(halved, { 'claude-sonnet-4-6': { input: 1, read: 0.1 } }).totals.pricing).toBe('own');
  });
});

test.each([
  [504, 'Gateway Timeout', /^This request timed out/, 0],
  [undefined, 'Request timed out.', /^This request timed out/, 0],
  [400, 'upstream request timeout', /^This request timed out/, 0],
  [undefined, 'Connection error.', /^This request failed/, 0],
  [529, 'Overloaded', /^This request failed/, 0],
  [400, 'messages: at least one is required', /^The provider refused/, 1],
])('status %s with "%s" reads %s', (status, message, headline, breaches) => {
  const log = sent(conversation(2), {}, { status, response: { error: { message } } });
  expect(last(log).message).toMatch(headline);
  expect(gate(sessionOf(log).turns(), { allowed: [] }).breaches).toHaveLength(breaches);
});
