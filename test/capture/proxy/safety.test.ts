import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { provider, proxy, REQUEST, send } from '../harness';

test.each([
  [{ origin: 'https://page.test' }],
  [{ origin: 'null' }],
  [{ 'sec-fetch-site': 'cross-site' }],
  [{ host: 'rebound.test' }],
  [{ origin: 'https://page.test', connection: 'upgrade', upgrade: 'websocket' }],
])('refuses a request with %j', async (headers) => {
  const upstream = await provider();
  expect((await send((await proxy(upstream.url)).messages, { headers })).status).toBe(403);
  expect(upstream.seen).toEqual([]);
});

test('a request cannot choose its upstream, or get by without the secret path', async () => {
  const [upstream, other] = [await provider(), await provider()];
  const { env, messages } = await proxy(upstream.url);
  const prefix = new URL(env.ANTHROPIC_BASE_URL).pathname;
  const host = `127.0.0.1:${other.port}`;
  for (const path of [
    `${other.url}/v1/messages`,
    '/v1/messages',
    '/cacheblame/guess/v1/messages',
    `${prefix}@${host}`,
  ]) {
    expect((await send(messages, { path })).status).toBe(404);
  }
  await send(messages, { path: `${prefix}//${host}/v1/messages`, headers: { 'x-forwarded-host': host } });
  expect([upstream.seen.length, other.seen.length]).toEqual([1, 0]);
});

test('credentials reach the upstream and never the file', async () => {
  const key = 'SECRET-0123456789abcdef';
  const tools = [{ type: 'mcp', authorization: 'SECRET-mcp' }];
  const upstream = await provider((response) => response.end(JSON.stringify({ error: `bad key ${key}`, tools })));
  const { messages, file, records } = await proxy(`http://me:SECRET%40@127.0.0.1:${upstream.port}`);
  const body = JSON.stringify({ ...REQUEST, system: `KEY=${key}`, tools });
  await send(`${messages}?key=SECRET-query`, { body, headers: { 'x-api-key': key, cookie: 'SECRET' } });

  expect(upstream.seen[0]).toMatchObject({
    url: '/v1/messages?key=SECRET-query',
    headers: { 'x-api-key': key, authorization: `Basic ${btoa('me:SECRET@')}` },
    body: Buffer.from(body),
  });
  expect(await records()).toMatchObject([{ request: { system: 'KEY=[redacted]' } }]);
  expect(readFileSync(file, 'utf8')).not.toContain('SECRET');
});

test('several upstreams, and several captures, are live at once', async () => {
  const [a, b] = [await provider(), await provider()];
  const [first, second] = [await proxy(a.url), await proxy(a.url)];
  const { ANTHROPIC_BASE_URL } = await first.capture.proxy({ ANTHROPIC_BASE_URL: b.url });
  await Promise.all([first.messages, second.messages, `${ANTHROPIC_BASE_URL}/v1/messages`].map((url) => send(url)));
  expect([a.seen, b.seen, await first.records(), await second.records()].map((list) => list.length)).toEqual([
    2, 1, 2, 1,
  ]);
});

test('an address gives the same base URLs again, unless its port is taken', async () => {
  const { url } = await provider();
  const first = await proxy(url);
  const { address } = first.capture;
  expect((await proxy(url, { address })).capture.address.port).not.toBe(address.port);
  await first.capture.stop();
  expect((await proxy(url, { address })).env).toEqual(first.env);
});
