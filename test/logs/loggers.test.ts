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
  ['usage beside a wrapped body', { request: { body: request }, usage }],
  ["an HTTP client's request and response", { request: { data: request }, response: { status: 200, data: { usage } } }],
  ['a body after some words', { message: `LLM call: ${JSON.stringify({ request, response: { usage } })}` }],
  [
    "a session's sums before the response",
    { request, session: { usage: { prompt_tokens: 99_999 } }, came: { choices: [], usage } },
  ],
  [
    "the names of OpenAI's .NET client",
    {
      Request: request,
      Usage: { InputTokenCount: 3000, OutputTokenCount: 7, InputTokenDetails: { CachedTokenCount: 2000 } },
    },
  ],
  [
    'dotted names',
    {
      request,
      'gen_ai.usage.input_tokens': 3000,
      'gen_ai.usage.output_tokens': 7,
      'gen_ai.usage.cache_read.input_tokens': 2000,
    },
  ],
  [
    'writes apart from the usage',
    {
      request,
      usage: { inputTokens: 900, outputTokens: 7, cachedInputTokens: 2000 },
      providerMetadata: { anthropic: { cacheCreationInputTokens: 100 } },
    },
  ],
  ['a stream under a name of its own', { request, output: 'Hi', chunks: [{ choices: [], usage }] }],
  ['a response as text', { request_body: JSON.stringify(request), resp_body: JSON.stringify({ usage }) }],
  ['an empty object in place of the messages', { model, messages: {}, proxy_server_request: request, usage }],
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
  expect(skipsOf(seen)).toEqual(['8: holds token counts, and no single request can be matched with them']);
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

test.each(['request_id', 'trace_id'])(
  'a body that is logged at the start and the end of a call counts once, by %s',
  async (key) => {
    const other = body(2);
    const seen = await readText(
      jsonl([
        { ts: iso(0), event: 'llm.start', [key]: 'a', request },
        { ts: iso(1), event: 'llm.start', [key]: 'b', request: other },
        { ts: iso(2), event: 'llm.end', [key]: 'a', request, response: { usage } },
        { ts: iso(3), event: 'llm.end', [key]: 'a', request, response: { usage } },
      ]),
    );
    expect(seen.exchanges.map((one) => [one.source.line, billOf(one)[0]])).toEqual([
      [1, 3000],
      [2, undefined],
      [4, 3000],
    ]);
  },
);

test.each([
  { err: { message: 'Bad', status: 400 } },
  { exception: { message: 'Bad', status_code: 400 } },
  { error: { message: 'Bad' }, statusCode: 400 },
])('a refusal keeps its words and its status: %j', async (fields) => {
  const [{ response, status }] = (await readText(jsonl([{ request, ...fields }]))).exchanges;
  expect([response.error.message, status]).toEqual(['Bad', 400]);
});

test('a record with messages that cannot be found is a hole, and one without is not', async () => {
  const { skipped } = await readText(jsonl([{ request }, { a: { b: { c: { d: { request } } } } }, { msg: 'idle' }]));
  expect(skipped.map(({ line, isHole }) => [line, isHole])).toEqual([
    [2, true],
    [3, undefined],
  ]);
});

const call = { request, response: { usage } };

test.each([
  ['indented JSON after a prefix', `${iso(0)} DEBUG ${JSON.stringify(call, null, 2)}\n`],
  ['a prefix with braces', `${iso(0)} INFO {user=7} é: ${JSON.stringify(call)}\n`],
  ['two records on a line', `${iso(0)} request=${JSON.stringify(request)} response=${JSON.stringify({ usage })}\n`],
  ["CloudWatch's events", JSON.stringify({ events: [{ timestamp: START, message: JSON.stringify(call) }] })],
  ["Elasticsearch's hits", JSON.stringify({ hits: { hits: [{ _source: { '@timestamp': iso(0), ...call } }] } })],
])('reads %s', async (_, text) => {
  const { exchanges, skipped } = await readText(text.repeat(2));
  const expected = [START, request, [3000, 2000, 7]];
  expect([exchanges.map((one) => [one.time, one.request, billOf(one)]), skipped]).toEqual([[expected, expected], []]);
});

test.each([
  [{ errorMessage: '529 Overloaded' }, 529],
  [{ error_type: 'BadRequestError', exc_info: 'Traceback …\nError code: 400 - too long' }, 400],
  [{ success: false }, undefined],
  [{ status: 'error' }, undefined],
])('a call has failed with %j', async (fields, status) => {
  const [exchange] = (await readText(jsonl([{ request, ...fields }]))).exchanges;
  expect([Boolean(exchange.response.error), exchange.status]).toEqual([true, status]);
});

test("the application's own status does not fail a billed reply", async () => {
  expect((await readText(jsonl([{ ...call, status: 422 }]))).exchanges[0].status).toBeUndefined();
});

test.each([
  ['a retry', { event: 'llm_retry', status: 529, error: 'Overloaded' }],
  ["a database's error", { event: 'db_error', status: 400, error: 'No such row' }],
  ["an embedding's usage", { model: 'text-embedding-3-small', usage: { prompt_tokens: 12 } }],
])('%s between a request and its response changes nothing', async (_, between) => {
  const records = [{ event: 'llm_request', body: request }, between, { event: 'llm_response', body: { usage } }];
  const { exchanges } = await readText(jsonl([...records, ...records]));
  const expected = [[3000, 2000, 7], undefined];
  expect(exchanges.map((one) => [billOf(one), one.status])).toEqual([expected, expected]);
});

test('a stream that is logged one event a record is put together', async () => {
  const events = [
    {
      type: 'message_start',
      message: { usage: { input_tokens: 1000, cache_read_input_tokens: 2000, output_tokens: 1 } },
    },
    { type: 'content_block_start', index: 0, content_block: { type: 'text', text: 'Hi' } },
    { type: 'message_delta', usage: { output_tokens: 7 } },
  ];
  const seen = await readText(
    jsonl([{ type: 'request', body: request }, ...events.map((data) => ({ type: 'event', data }))]),
  );
  expect([seen.exchanges.map(billOf), seen.skipped]).toEqual([[[3000, 2000, 7]], []]);
});

test('the results of a batch join their requests, in any order', async () => {
  const results = [{ custom_id: 'b', id: 'x', response: { body: { usage } } }];
  const seen = await readText(jsonl([...['a', 'b'].map((id) => ({ custom_id: id, body: request })), ...results]));
  expect(seen.exchanges.map((one) => billOf(one)[0])).toEqual([undefined, 3000]);
});

test("an application's own chat records are no turns, and what a gateway receives is one", async () => {
  const seen = await readText(
    jsonl([
      { msg: 'incoming request', req: { url: '/chat', body: request } },
      { msg: 'conversation saved', ...request },
      { msg: 'incoming request', req: { url: '/v1/chat/completions', body: request } },
    ]),
  );
  expect(seen.exchanges.map(({ source }) => source.line)).toEqual([3]);
  expect(seen.skipped.map(({ isHole }) => isHole)).toEqual([undefined, undefined]);
});

test('requests and responses in an array on one line stay apart', async () => {
  const records = [1, 2].flatMap((n) => [
    { type: 'request', body: body(n) },
    { type: 'response', body: { usage } },
  ]);
  const { exchanges } = await readText(JSON.stringify(records));
  expect(exchanges.map((one) => [one.request, billOf(one)[0]])).toEqual([
    [body(1), 3000],
    [body(2), 3000],
  ]);
});

test.each([{ data: { error: { message: 'Bad' } } }, { fields: { error: 'Bad' } }])(
  'an error inside a record of its own fails the call: %j',
  async (fields) => {
    const { exchanges } = await readText(
      jsonl([
        { event: 'llm_request', request },
        { event: 'llm_response', ...fields },
      ]),
    );
    expect(exchanges.map(({ response }) => response)).toEqual(Object.values(fields));
  },
);
