import { expect, test } from 'vitest';
import { readUsage, usageIn } from '../../src/core/apis/usage';
import { readText, skipsOf } from './folder';
import { body, iso, jsonl, START } from './samples';

const request = body(1);
const { model, ...unnamed } = request;
const usage = { prompt_tokens: 3000, completion_tokens: 7, prompt_tokens_details: { cached_tokens: 2000 } };
const reply = { role: 'assistant', content: 'Twice a day.' };
const billOf = ({ response }) => {
  const { prompt, read, output } = readUsage(usageIn(response ?? {})) ?? {};
  return [prompt, read, output];
};

test.each([
  ['usage and a reply beside the body', { ...request, usage, output: 'Twice a day.' }],
  ['a response merged into the body', { ...request, usage, choices: [{ message: reply }] }],
  ['model_name', { ...unnamed, model_name: model, token_usage: usage }],
  ['loose counts', { ...request, tokens_in: 3000, tokens_out: 7, cached_tokens: 2000 }],
  ['counts without the cached tokens', { ...request, tokens: { input: 1000, output: 7, cache_read: 2000 } }],
  ['a body under a key of its own', { event: 'call', data: { payload: request, result: { usage } } }],
  ['a body as text under a key of its own', { message: JSON.stringify({ request, response: { usage } }) }],
  ['both under keys of their own', { llm: { sent: request, came: { usage } } }],
  ['a body under input', { model, input: unnamed, output: { usage } }],
  ['the reply added to the messages', { ...request, messages: [...request.messages, reply], usage }],
  [
    'the reply in both places',
    {
      request: { ...request, messages: [...request.messages, reply] },
      response: { choices: [{ message: reply }], usage },
    },
  ],
])('reads %s', async (_, record) => {
  const [exchange] = (await readText(jsonl([{ ts: iso(0), ...record }]))).exchanges;
  expect([exchange.time, exchange.request, billOf(exchange)]).toEqual([START, request, [3000, 2000, 7]]);
});

test('a row of usage is no request', async () => {
  await expect(readText(jsonl([{ model, input: 3000, output: 7 }]))).rejects.toThrow(/No log found/);
});

test('a broken call in a list of calls is listed', async () => {
  const seen = await readText(JSON.stringify({ calls: [{ request }, { request: '{"model":' }] }));
  expect(skipsOf(seen)).toEqual(['1: the request is not valid JSON']);
});

test('the start of a reply that the request sent stays in it', async () => {
  const started = { ...request, messages: [...request.messages, { role: 'assistant', content: '{' }] };
  const seen = await readText(jsonl([{ request: started, response: { usage } }, started]));
  expect(seen.exchanges.map((exchange) => exchange.request)).toEqual([started, started]);
});

test('a response in a record of its own joins its request, unless two could be meant', async () => {
  const asked = (id?) => ({ type: 'request', request_id: id, body: request });
  const answered = (id?) => ({ type: 'response', request_id: id, body: { usage } });
  const seen = await readText(
    jsonl([asked('a'), asked('b'), answered('b'), asked(), answered(), asked(), asked(), answered()]),
  );
  expect(seen.exchanges.map((exchange) => billOf(exchange)[0])).toEqual([undefined, 3000, 3000, undefined, undefined]);
  expect(skipsOf(seen)).toEqual(['8: holds a response that no single request can be matched with']);
});

const asked = { model: 'm', tool_choice: 'auto', messages: [{ role: 'user', content: 'High tide?' }] };

test("a logger's fields among the body's are no parameters, and its error fails the turn", async () => {
  const { exchanges } = await readText(JSON.stringify({ tick: 3, ...asked, tokens: 0, error: true }));
  expect(exchanges[0].request).toEqual(asked);
  expect(exchanges[0].response.error).toBe(true);
});

test("a logger's plain lines between records are not listed", async () => {
  const lines = [`Request: ${JSON.stringify(asked)}`, 'HTTP Request: POST /v1/messages "HTTP/1.1 200 OK"'];
  const { exchanges, skipped } = await readText(lines.map((line) => `2026-05-01 09:00:00,123 INFO ${line}\n`).join(''));
  expect([exchanges.length, skipped]).toEqual([1, []]);
});

test('reads the results of a CloudWatch query', async () => {
  const results = [
    [
      { field: '@ptr', value: 'a' },
      { field: '@message', value: JSON.stringify({ request: asked }) },
    ],
  ];
  expect((await readText(JSON.stringify({ results }))).exchanges).toMatchObject([{ request: asked }]);
});
