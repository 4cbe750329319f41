import { brotliCompressSync, deflateSync, gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { MAX_RECORD_BYTES, TOO_DEEP, TOO_LARGE } from '../../../src/logs/json/limits';
import { provider, proxy, REQUEST, send } from '../harness';

const TEXT = JSON.stringify({ model: 'm', messages: [{ role: 'user', content: Array(11).fill('ring').join(' ') }] });
// Node 20 cannot write zstd. This is what the zstd command makes of TEXT.
const ZSTD = Buffer.from(
  'KLUv/QRYJQIAxAN7Im1vZGVsIjoibSIsIm1lc3NhZ2VzIjpbeyJyb2xlIjoidXNlciIsImNvbnRlbnQiOiJyaW5nICJ9XX0BACiiAgU/29F5',
  'base64',
);
const ZSTD_MAGIC = ZSTD.subarray(0, 4);
/** A block that repeats one byte 128 KiB times. */
const ZSTD_RUN = Buffer.of(0x02, 0x00, 0x10, 0x20);

test.each([
  ['gzip', gzipSync(TEXT)],
  ['deflate', deflateSync(TEXT)],
  ['br', brotliCompressSync(TEXT)],
  ['zstd', ZSTD],
  ['gzip, br', brotliCompressSync(gzipSync(TEXT))],
])('relays %s untouched both ways, and records what it holds', async (coding, body) => {
  const headers = { 'content-encoding': coding };
  const upstream = await provider((response) => response.writeHead(200, headers).end(body));
  const { messages, records } = await proxy(upstream.url);
  expect(await send(messages, { body, headers })).toMatchObject({ body, headers });
  expect(upstream.seen).toMatchObject([{ body, headers }]);
  expect(await records()).toMatchObject([{ request: JSON.parse(TEXT), response: JSON.parse(TEXT) }]);
});

test.each([
  ['a huge body', () => Buffer.alloc(MAX_RECORD_BYTES + 1), 'identity', TOO_LARGE],
  ['a gzip bomb', () => gzipSync(Buffer.alloc(MAX_RECORD_BYTES + 1)), 'gzip', TOO_LARGE],
  [
    'a zstd bomb',
    () => Buffer.concat([ZSTD_MAGIC, Buffer.of(0, 0x38), ...Array(9000).fill(ZSTD_RUN)]),
    'zstd',
    TOO_LARGE,
  ],
  ['a huge zstd window', () => Buffer.concat([ZSTD_MAGIC, Buffer.of(0, 0xa0), ZSTD_RUN]), 'zstd', TOO_LARGE],
  ['deep nesting', () => Buffer.from(`{"input":${'['.repeat(1e5)}${']'.repeat(1e5)}}`), 'identity', TOO_DEEP],
  ['a wrong coding', () => Buffer.from(TEXT), 'gzip', 'not readable as gzip'],
  ['broken JSON', () => Buffer.from('{"messages": nope}'), 'identity', 'not JSON'],
])('relays %s, lists it as not captured, and goes on', async (_name, make, coding, reason) => {
  const upstream = await provider();
  const { messages, records } = await proxy(upstream.url);
  const body = make();
  expect((await send(messages, { body, headers: { 'content-encoding': coding } })).status).toBe(200);
  expect(upstream.seen[0].body.equals(body)).toBe(true);
  await send(messages);
  expect(await records()).toMatchObject([{ reason: expect.stringContaining(reason) }, { request: REQUEST }]);
});

test('keeps the request when its response cannot be read', async () => {
  const upstream = await provider((response) => response.writeHead(200, { 'content-encoding': 'gzip' }).end('no'));
  const { messages, records } = await proxy(upstream.url);
  await send(messages);
  expect(await records()).toMatchObject([{ request: REQUEST, status: 200 }]);
});
