import Anthropic from '@anthropic-ai/sdk';
import OpenAI from 'openai';
import { expect, onTestFinished, test } from 'vitest';
import { startOfflineProvider } from '../../../src/capture/offline/provider';
import { Validator } from '../../../src/capture/offline/refusals/validator';
import { RecordedAnswers } from '../../../src/capture/offline/replay';
import { assistant, MARK, sessionOf, text, user } from '../../core/builder';

const CLAUDE = 'https://api.anthropic.com/v1/messages';
const CHAT = 'https://api.openai.com/v1/chat/completions';
const RESPONSES = 'https://api.openai.com/v1/responses';
const GEMINI = 'https://generativelanguage.googleapis.com/v1beta/models/gemini-3-pro:generateContent';
const BEDROCK = 'https://bedrock-runtime.us-east-1.amazonaws.com/model/anthropic.claude-sonnet-4-6';

const exchange = (url, request, more = {}) => ({ source: { file: '', line: 0 }, url, request, ...more });
const hello = user('Hello');
const claude = (messages, more = {}) =>
  exchange(CLAUDE, { model: 'claude-sonnet-4-6', max_tokens: 9, messages, ...more });
const chat = (messages, more = {}) => exchange(CHAT, { model: 'gpt-5.1', messages, ...more });
const responses = (input, more = {}) => exchange(RESPONSES, { model: 'gpt-5.6', input, ...more });
const gemini = (contents, more = {}) => exchange(GEMINI, { contents, ...more });
const converse = (...messages) => exchange(`${BEDROCK}/converse`, { messages });

const call = (more = {}) => assistant({ type: 'tool_use', id: 'a', name: 'find', input: {}, ...more });
const result = (...content) => ({ type: 'tool_result', tool_use_id: 'a', content });
const loop = (...blocks) => claude([hello, call(), user(...blocks)]);
const system = { role: 'system', content: 'Be brief.' };
const marks = (...ttls) => user(...ttls.map((ttl) => ({ ...text('Hi'), cache_control: { type: 'ephemeral', ttl } })));
const chatCall = { role: 'assistant', tool_calls: [{ id: 'a', type: 'function' }] };
const chatResult = { role: 'tool', tool_call_id: 'a', content: 'Done.' };
const item = (type, more = {}) => ({ type, call_id: 'a', name: 'find', ...more });
const asked = { role: 'user', parts: [{ text: 'Hello' }] };
const geminiCall = { role: 'model', parts: [{ functionCall: { name: 'find' } }] };
const geminiResult = { role: 'user', parts: [{ functionResponse: { name: 'find' } }] };
const toolUse = assistant({ toolUse: { toolUseId: 'a' } });
const schema = { tools: [{ type: 'function', name: 'find', output_schema: {} }] };

test.each([
  ['betas: Extra inputs', claude([hello], { betas: [] }), claude([hello], MARK)],
  ['cache_control: Extra inputs', claude([{ ...hello, ...MARK }]), claude([user({ ...text('Hi'), ...MARK })])],
  ['cache_control: Extra inputs', { ...claude([hello], MARK), url: `${BEDROCK}/invoke` }, claude([hello], MARK)],
  ['non-whitespace', claude([user('Hi', '\n')]), claude([user('Hi', 'there')])],
  ['not supported on this model', claude([hello, system]), claude([hello, system], { model: 'claude-opus-4-8' })],
  ['must follow a user turn', claude([hello, system, hello], { model: 'claude-opus-4-8' }), claude([hello, hello])],
  ['prefill', claude([hello, assistant('So')]), claude([hello, assistant({ type: 'server_tool_use', id: 'a' })])],
  ['Found 5', claude([marks('5m', '5m', '5m', '5m'), hello], MARK), claude([marks('5m', '5m', '5m'), hello], MARK)],
  ['must not come after', claude([marks('5m', '1h')]), claude([marks('1h', '5m')])],
  ['another ttl', claude([marks('1h')], MARK), claude([marks('5m')], MARK)],
  ['immediately after', loop('It is late.', result()), loop(result(), 'It is late.')],
  [
    'unexpected `tool_use_id`',
    claude([user(result())]),
    claude([user(result())], { thread: { type: 'continue' }, anthropic_beta: [] }),
  ],
  ['cannot be mixed', loop(result({ type: 'search_result' }, text('Hi'))), loop(result({ type: 'search_result' }))],
  [
    'cannot be mixed',
    loop(result({ type: 'tool_reference' }, text('Hi'))),
    loop(result({ type: 'image' }, text('Hi'))),
  ],
  [
    'only `tool_result` blocks',
    claude([hello, call({ caller: { type: 'code_execution_20260120' } }), user(result(), 'Hi')]),
    claude([hello, call({ caller: { type: 'direct' } }), user(result(), 'Hi')]),
  ],
  [
    "Unknown parameter: 'cache_control'",
    chat([hello], MARK),
    { ...chat([hello], MARK), url: 'https://openrouter.ai/api/v1/chat/completions' },
  ],
  ['maximum length 64', chat([hello], { prompt_cache_key: 'k'.repeat(65) }), chat([hello], { prompt_cache_key: 'k' })],
  [
    'not supported on this model',
    chat([hello], { prompt_cache_options: {} }),
    responses([], { prompt_cache_options: {} }),
  ],
  [
    'followed by tool messages',
    chat([hello, chatCall, system, chatResult]),
    chat([hello, chatCall, chatResult, system]),
  ],
  ['a preceding message', chat([chatResult]), chat([chatCall, chatResult])],
  ["Invalid value: 'text'", responses([hello]), responses([{ role: 'user', content: 'Hi' }])],
  [
    'No tool output',
    responses([item('shell_call'), item('function_call_output')]),
    responses([item('shell_call'), item('shell_call_output')]),
  ],
  [
    'No tool call',
    responses([item('function_call_output')]),
    responses([item('function_call_output')], { previous_response_id: 'r' }),
  ],
  [
    'output_schema',
    responses([item('function_call'), item('function_call_output', { output: '{}\nIt is late.' })], schema),
    responses([item('function_call'), item('function_call_output', { output: '{}' })], schema),
  ],
  ['valid role', gemini([{ ...asked, role: 'system' }]), gemini([asked], { system_instruction: asked })],
  [
    'followed by its function responses',
    gemini([asked, geminiCall, asked, geminiResult]),
    gemini([asked, geminiCall, geminiResult, asked]),
  ],
  [
    'Expected toolResult',
    converse(hello, toolUse, hello),
    converse(hello, toolUse, user({ toolResult: { toolUseId: 'a' } })),
  ],
])('refuses with “%s”, and takes the request that is next to it', (words, bad, good) => {
  expect(new Validator().refusalOf(bad)?.message).toContain(words);
  expect(new Validator().refusalOf(good)).toBeUndefined();
});

test('takes what the recorded provider took, and no more', () => {
  const gateway = (more) => ({ ...chat([hello], more), url: 'http://127.0.0.1:4000/v1/chat/completions' });
  const validator = new Validator([gateway({ tenant: 'a' })]);
  expect(validator.refusalOf(gateway({ tenant: 'b' }))).toBeUndefined();
  expect(validator.refusalOf(gateway({ tenant: 'b', ...MARK }))?.message).toContain('cache_control');
  expect(new Validator().refusalOf(gateway(MARK))).toBeUndefined();
});

test('a replay holds a request with a beta to the known fields, and a history to its first role', () => {
  const beta = { ...claude([{ ...hello, ...MARK }], { context_management: {} }), headers: { 'anthropic-beta': 'any' } };
  const greeting = claude([assistant('Welcome.'), hello]);
  const reasons = (validator) => [beta, greeting].map((one) => validator.refusalOf(one)?.message);
  expect(reasons(new Validator([]))).toEqual([
    expect.stringContaining('cache_control'),
    expect.stringContaining('first'),
  ]);
  expect(reasons(new Validator())).toEqual([undefined, undefined]);
});

test('thinking is bound to what came before it, unless the recording shows that it is not', () => {
  const thought = { content: [{ type: 'thinking', thinking: '', signature: 's' }, text('Yes.')] };
  const ask = (messages, more = {}) => claude(messages, { model: 'claude-fable-5-2', system: 'A', ...more });
  const first = ask([user('Hello', { ...text('It is late.'), ...MARK })]);
  const next = (opening, more?) => ask([opening, { role: 'assistant', ...thought }, hello], more);
  const kept = user('Hello', 'It is late.');
  const isRefused = (second, recording) => {
    const validator = new Validator(recording);
    validator.noteReply(first, thought);
    return /bound to a different conversation/.test(validator.refusalOf(second)?.message ?? '');
  };
  const dropping = { thinking: { block_binding: { prefix_mismatch_behavior: 'drop_block' } } };
  const seconds = [next(kept), next(hello), next(kept, { system: 'B' }), next(hello, dropping)];
  expect(seconds.map((second) => isRefused(second, []))).toEqual([false, true, true, false]);
  expect(isRefused(next(hello), [{ ...first, response: thought }, next(hello)])).toBe(false);
  expect(isRefused(next(kept, { system: 'B' }), undefined)).toBe(false);
});

test('the official clients get the real status and error, and the replay counts what happened', async () => {
  const { request } = claude([hello]);
  const recorded = [hello, user('Goodbye')].map((message) => ({
    ...claude([message]),
    response: { content: [text('Yes.')] },
  }));
  const replay = new RecordedAnswers('log.jsonl', sessionOf(recorded).turns());
  const outcomes = [];
  const { origin, stop } = await startOfflineProvider(replay, ({ outcome }) => outcomes.push(outcome));
  onTestFinished(stop);
  const { messages } = new Anthropic({ baseURL: origin, apiKey: 'dummy' });
  const { completions } = new OpenAI({ baseURL: `${origin}/v1`, apiKey: 'dummy' }).chat;

  await expect(messages.create({ ...request, messages: [hello, system] })).rejects.toMatchObject({
    status: 400,
    error: { type: 'error', error: { type: 'invalid_request_error' } },
  });
  await expect(completions.create(chat([chatResult]).request)).rejects.toMatchObject({
    status: 400,
    type: 'invalid_request_error',
  });
  await messages.create(request);
  const tools = [{ name: 'get_order', input_schema: {} }];
  const stray = await messages.create({ ...request, model: 'claude-fable-5-2', tools, messages: [user('My order?')] });
  expect(stray.content).toMatchObject([{ type: 'thinking' }, { type: 'tool_use', caller: { type: 'direct' } }]);
  expect(outcomes).toEqual(['refused', 'refused', 'replayed', 'scripted']);
  expect(replay.progress()).toMatchObject({ answered: 1, strays: [2], unasked: [2], refusals: { length: 2 } });
});
