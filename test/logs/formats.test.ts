import { describe, expect, test } from 'vitest';
import { folderWith, readPaths, readText, requestsOf, skipsOf } from './folder';
import { body, call, calls, har, harEntry, iso, jsonl, LOGS, START, text, traced, URL } from './samples';

const STREAM = [
  {
    type: 'message_start',
    message: { id: 'msg', content: [], usage: { input_tokens: 2, cache_read_input_tokens: 7, output_tokens: 1 } },
  },
  { type: 'content_block_start', index: 0, content_block: text('') },
  { type: 'content_block_delta', index: 0, delta: { type: 'text_delta', text: 'Hi' } },
  { type: 'message_delta', delta: {}, usage: { output_tokens: 4 } },
];
const SSE = STREAM.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join('');
const STREAMED = {
  id: 'msg',
  content: [text('Hi')],
  usage: { input_tokens: 2, cache_read_input_tokens: 7, output_tokens: 4 },
};

describe('exchange log', () => {
  test('gives every field, and no credential', async () => {
    const fields = { request: body(0), status: 200, firstByteMs: 3, durationMs: 4, response: { id: 'r' } };
    const links = { id: 'b', missing: ['tools'], follows: 'a', compacted: true };
    const headers = { 'X-Api-Key': 'secret', 'Thread-Id': 't' };
    const { exchanges } = await readText(
      jsonl([{ time: iso(0), url: `${URL}?key=secret`, headers, ...fields, ...links }]),
    );
    expect(exchanges).toEqual([
      { source: expect.anything(), time: START, url: URL, headers: { 'thread-id': 't' }, ...fields, ...links },
    ]);
  });

  test.each([
    ['Gemini', { contents: [{ parts: [{ text: 'Hi' }] }] }],
    ['Converse', { messages: [{ role: 'user', content: [{ text: 'Hi' }] }], toolConfig: { tools: [] } }],
    ['Responses', { model: 'gpt-5.5', input: 'Hi' }],
  ])('takes a bare %s body', async (_, request) => {
    expect(requestsOf(await readText(JSON.stringify(request)))).toEqual([request]);
  });

  test("a logger's fields beside a bare body are not part of the request", async () => {
    const { exchanges } = await readText(jsonl([{ timestamp: START / 1000, ...body(0), response: { id: 'r' } }]));
    expect(exchanges[0]).toMatchObject({ time: START, response: { id: 'r' } });
    expect(exchanges[0].request).toEqual(body(0));
  });

  test("is not taken for a transcript because of the logger's own fields", async () => {
    expect(requestsOf(await readText(jsonl([{ type: 'call', sessionId: 's', ...call(0) }])))).toEqual([body(0)]);
  });

  test('hands over calls that are not turns', async () => {
    const { exchanges } = await readText(
      jsonl([{ url: `${URL}/count_tokens`, request: body(0) }, { request: { ttl: '1s' } }]),
    );
    expect(exchanges).toHaveLength(2);
  });

  test.each([[SSE], [STREAM]])('assembles a logged stream (%#)', async (response) => {
    expect((await readText(jsonl([{ ...call(0), response }]))).exchanges[0].response).toMatchObject(STREAMED);
  });

  test('a response that echoes the tools costs nothing', async () => {
    const { tools } = body(0);
    const response = `data: ${JSON.stringify({ type: 'response.completed', response: { id: 'r', tools, output: [] } })}\n\n`;
    const { exchanges } = await readText(
      jsonl([
        { ...call(0), response: { tools } },
        { ...call(1), response },
      ]),
    );
    expect(exchanges[0].response.tools).toBe(exchanges[0].request.tools);
    expect([exchanges[0].request.tools, undefined]).toContain(exchanges[1].response.tools);
  });

  test('an id replaces the same request logged earlier, and never another', async () => {
    const path = folderWith({
      a: jsonl([
        { ...call(0), id: '1', response: undefined },
        { ...call(0), id: '1' },
        { ...call(1), id: '1' },
      ]),
      b: jsonl([{ ...call(0, 'moons'), id: '1' }]),
    });
    const { exchanges } = await readPaths(path());
    expect(exchanges.map(({ response }) => response.id)).toEqual(['msg_0', 'msg_1', 'msg_0']);
  });
});

describe('HAR', () => {
  const entry = harEntry(call(0));

  test('gives times, headers and a streamed response', async () => {
    const headers = [
      { name: 'Authorization', value: 'secret' },
      { name: 'Anthropic-Beta', value: 'b' },
    ];
    const response = { status: 200, content: { encoding: 'base64', text: btoa(SSE) } };
    const { exchanges } = await readText(
      JSON.stringify(har([{ ...entry, request: { ...entry.request, headers }, response }])),
    );
    expect(exchanges).toMatchObject([
      { time: START, url: URL, status: 200, firstByteMs: 300, durationMs: 900, response: STREAMED },
    ]);
    expect(exchanges[0].headers).toEqual({ 'anthropic-beta': 'b' });
  });

  test('leaves out other traffic, and lists a model call whose body is lost', async () => {
    const other = (request) => ({ ...entry, request: { httpVersion: 'HTTP/2', method: 'POST', ...request } });
    const entries = [
      other({ method: 'GET', url: 'https://example.com/' }),
      other({ url: 'https://example.com/login', postData: { text: '{"password":"secret"}' } }),
      other({ url: URL }),
      entry,
    ];
    const found = await readText(JSON.stringify(har(entries)));
    expect([requestsOf(found), skipsOf(found)]).toEqual([[body(0)], ['1: the request body was not recorded']]);
  });
});

test('claude-trace: times in seconds, a raw stream, and a request with no response', async () => {
  const { request, response } = traced(call(0));
  const sent = { ...request, headers: { authorization: 'secret' } };
  const { exchanges } = await readText(
    jsonl([
      { request: sent, response: { ...response, body_raw: SSE } },
      { request, response: null },
    ]),
  );
  expect(exchanges).toMatchObject([
    { time: START, status: 200, firstByteMs: 250, response: STREAMED },
    { request: body(0), status: undefined },
  ]);
  expect(JSON.stringify(exchanges)).not.toContain('secret');
});

describe('LiteLLM', () => {
  const messages = [{ role: 'user', content: 'Hi' }];
  const tools = [{ type: 'function', function: { name: 'look' } }];
  const response = { model: 'deepseek-chat', usage: { prompt_tokens: 9 } };

  test('a completion log is stamped at its end', async () => {
    const kwargs = { tools, temperature: 0, api_key: 'secret', extra_body: { top_k: 1 } };
    const { exchanges } = await readText(
      JSON.stringify({ messages, kwargs, response, cost: 1, timestamp: START / 1000 + 2, latency_sec: 2 }),
    );
    expect(exchanges).toMatchObject([{ time: START, durationMs: 2000, url: '/v1/chat/completions', response }]);
    expect(exchanges[0].request).toEqual({
      model: 'deepseek-chat',
      messages,
      tools,
      temperature: 0,
      top_k: 1,
      api_key: '[redacted]',
    });
  });

  test('tools that were emulated in text were not sent', async () => {
    const found = await readText(JSON.stringify({ messages, raw_messages: messages, tools, kwargs: {}, response }));
    expect(requestsOf(found)).toEqual([{ model: 'deepseek-chat', messages }]);
  });

  test('what the payload leaves out is missing, and a call that its own cache answered is no request', async () => {
    const record = (call_type, more) => ({ call_type, model: 'm', messages, model_parameters: {}, response, ...more });
    const { exchanges } = await readText(
      jsonl([
        record('anthropic_messages'),
        record('aresponses', { api_base: 'https://api.x.ai/v1/' }),
        record('acompletion'),
        record('acompletion', { cache_hit: true }),
      ]),
    );
    expect(exchanges.map(({ url, missing }) => [url, missing])).toEqual([
      ['/v1/chat/completions', ['system']],
      ['https://api.x.ai/v1/responses', ['system']],
      ['/v1/chat/completions', undefined],
    ]);
  });

  test('a logging payload, of a call that failed', async () => {
    const record = {
      model: 'gpt-5.5',
      messages,
      model_parameters: { tools },
      startTime: START / 1000,
      error_information: { error_code: '429' },
    };
    expect((await readText(jsonl([record]))).exchanges).toMatchObject([
      { time: START, status: 429, request: { model: 'gpt-5.5', tools } },
    ]);
  });
});

test("usage beside a request is its bill, and OpenRouter's parameter of that name is not", async () => {
  const request = { model: 'm', max_tokens: 9, messages: [{ role: 'user', content: 'Hi' }] };
  const usage = { input_tokens: 7, output_tokens: 1 };
  const asking = { ...request, usage: { include: true } };
  const { exchanges } = await readText(
    jsonl([{ ...request, usage }, { request, usage }, { ...request, ...usage }, asking]),
  );
  expect(exchanges.map((exchange) => [exchange.request, exchange.response])).toEqual([
    ...Array(3).fill([request, { usage }]),
    [asking, undefined],
  ]);
});

test('a capture gives its exchanges back, and is a log before its first one', async () => {
  expect(requestsOf(await readText(LOGS.capture))).toEqual(calls.map(({ request }) => request));
  expect((await readText(LOGS.capture.split('\n')[0])).exchanges).toEqual([]);
});
