import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import http from 'node:http';
import { setImmediate, setTimeout } from 'node:timers/promises';
import { expect, test, vi } from 'vitest';
import { decode, listen, open, provider, proxy, REQUEST, send } from '../harness';
import * as streams from '../../logs/stream/streams';

test('relays headers and bytes unchanged, and records the turn at once', async () => {
  const head = ['X-Odd-Case', 'caf\xe9', 'Set-Cookie', 'a', 'Set-Cookie', 'b'];
  const upstream = await provider((response) => response.writeHead(201, head).end(Buffer.from('{ "id" : "r" }')));
  const { messages, file } = await proxy(upstream.url);
  const body = '{ "model":"m",\n "messages":[{"2":1.0,"1":"\\u00e9"}] }';
  const headers = { 'x-api-key': 'dummy', 'anthropic-beta': 'b', 'content-length': String(body.length) };
  const reply = await send(`${messages}?beta=true&q=%2f`, { body, headers });

  expect([reply.status, reply.body.toString(), reply.rawHeaders.slice(0, 6)]).toEqual([201, '{ "id" : "r" }', head]);
  expect(upstream.seen).toEqual([
    {
      url: '/v1/messages?beta=true&q=%2f',
      headers: { ...headers, host: `127.0.0.1:${upstream.port}`, connection: 'keep-alive' },
      body: Buffer.from(body),
    },
  ]);
  await vi.waitFor(() => expect(decode(readFileSync(file, 'utf8'))).toHaveLength(1), 10_000);
  const [turn] = decode(readFileSync(file, 'utf8'));
  expect(turn).toMatchObject({ url: `${upstream.url}/v1/messages?beta=true`, status: 201, response: { id: 'r' } });
  expect(JSON.stringify(turn.request.messages)).toBe('[{"2":1,"1":"é"}]');
});

test('holds nothing back in either direction', async () => {
  const upstream = await listen(http.createServer((request, response) => request.pipe(response)));
  const request = http.request((await proxy(upstream.url)).messages, { method: 'POST', agent: false });
  request.write('one');
  const [response] = await once(request, 'response');
  expect(String(await once(response, 'data'))).toBe('one');
  request.end('two');
  expect(String(await once(response, 'data'))).toBe('two');
});

test('waits out a silence, and times the first byte and the end', async () => {
  const upstream = await provider(async (response) => {
    response.flushHeaders();
    await setTimeout(200);
    response.write('{');
    // Longer than the timeouts that Node and undici give an idle connection.
    await setTimeout(6500);
    response.end('}');
  });
  const { messages, records } = await proxy(upstream.url);
  expect((await send(messages)).body.toString()).toBe('{}');
  const [{ firstByteMs, durationMs }] = await records();
  expect(firstByteMs).toBeGreaterThan(190);
  expect(durationMs).toBeGreaterThan(Math.max(firstByteMs, 6500));
});

test.each(Object.entries(streams))('records a %s stream that comes byte by byte', async (_name, { text, whole }) => {
  const upstream = await provider(async (response) => {
    for (const byte of Buffer.from(text)) await setImmediate(response.write(Buffer.of(byte)));
    response.end();
  });
  const { messages, records } = await proxy(upstream.url);
  expect((await send(messages)).body.toString()).toBe(text);
  expect((await records())[0].response).toEqual(whole);
});

test('a client that aborts ends the upstream call, and what it had is recorded', async () => {
  const upstream = await provider((response) => response.write(streams.anthropic.text.slice(0, 400)));
  const { messages, records } = await proxy(upstream.url);
  const response = await open(messages);
  await once(response, 'data');
  const [socket] = upstream.sockets;
  response.destroy();
  await once(socket, 'close');
  expect((await records())[0].response.usage.cache_read_input_tokens).toBe(2000);
});

test('an upstream that breaks off is seen to break off', async () => {
  const upstream = await provider((response) => response.write('partial', () => response.socket.destroy()));
  const reply = await send((await proxy(upstream.url)).messages);
  expect([reply.body.toString(), reply.complete]).toEqual(['partial', false]);
});

test('relays errors and redirects as they are, and takes a redirect for no turn', async () => {
  const elsewhere = await provider();
  const upstream = await provider((response, { headers }) =>
    response.writeHead(Number(headers.wanted), { location: elsewhere.url }).end('{"error":{}}'),
  );
  const { messages, records } = await proxy(upstream.url);
  for (const wanted of [307, 429, 529]) expect((await send(messages, { headers: { wanted } })).status).toBe(wanted);
  expect((await records()).map(({ status }) => status)).toEqual([429, 529]);
  expect(elsewhere.seen).toEqual([]);
});

test('answers 502 for an upstream that hangs up, also in the middle of a large request', async () => {
  const upstream = await listen(http.createServer((request) => request.socket.destroy()));
  const { messages } = await proxy(upstream.url);
  for (const body of [undefined, Buffer.alloc(20e6)]) {
    const reply = await send(messages, { body, headers: { connection: 'keep-alive' } });
    expect([reply.status, JSON.parse(reply.body).error.message]).toEqual([502, expect.stringContaining('127.0.0.1')]);
  }
});

test('a slow client gets all of a response that ends with its connection', async () => {
  const body = Buffer.alloc(8e6, 'x');
  const upstream = await provider(({ socket }) =>
    socket.end(Buffer.concat([Buffer.from('HTTP/1.1 200 OK\r\n\r\n'), body])),
  );
  let size = 0;
  for await (const chunk of await open((await proxy(upstream.url)).messages)) size += await setTimeout(1, chunk.length);
  expect(size).toBe(body.length);
});

test('other calls pass through and are no turns', async () => {
  const upstream = await provider();
  const { env, messages, records } = await proxy(upstream.url);
  await send(`${messages}/count_tokens?beta=true`);
  await send(`${env.ANTHROPIC_BASE_URL}/api/hello`, { method: 'HEAD', body: '' });
  await send(`${env.OPENAI_BASE_URL}/threads/t/messages`, { body: '{"role":"user"}' });
  await send(`${env.GOOGLE_GEMINI_BASE_URL}/v1beta/models/m:countTokens`);
  expect(upstream.seen).toHaveLength(4);
  expect(await records()).toEqual([]);
});

test.each([
  ['ANTHROPIC_BASE_URL', '', '/messages', '/v1/messages'],
  ['ANTHROPIC_BASE_URL', '/team/', '/v1/messages', '/team/v1/messages'],
  ['ANTHROPIC_BASE_URL', '/v1', '/messages', '/v1/messages'],
  ['ANTHROPIC_BASE_URL', '/v1', '/v1/messages', '/v1/messages'],
  ['ANTHROPIC_BASE_URL', '/v1/team/claude', '/messages', '/v1/team/claude/messages'],
  ['OPENAI_BASE_URL', '', '/chat/completions', '/chat/completions'],
  ['OPENAI_BASE_URL', '/v1beta/openai?api-version=1', '/responses?a=b', '/v1beta/openai/responses?api-version=1&a=b'],
])('%s with the path "%s" sends %s to %s', async (name, base, path, expected) => {
  const upstream = await provider();
  const { capture, records } = await proxy(upstream.url);
  await send((await capture.proxy({ [name]: upstream.url + base }))[name] + path);
  expect(upstream.seen[0].url).toBe(expected);
  expect(await records()).toMatchObject([{ request: REQUEST }]);
});

test('tells a user of Claude Code once what the proxy changes', async () => {
  const { messages, notices, records } = await proxy((await provider()).url);
  for (const version of [1, 2]) await send(messages, { headers: { 'user-agent': `claude-cli/${version}` } });
  await records();
  expect(notices).toMatchObject([{ kind: 'claude-code' }]);
});
