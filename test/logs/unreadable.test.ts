import { appendFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { folderWith, readerOf, readPaths, readText, requestsOf } from './folder';
import { calls, jsonl, zstdFrame } from './samples';

const text = jsonl(calls);
const requests = calls.map(({ request }) => request);
const utf16 = Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`, 'utf16le');

test.each([
  ['gzip', gzipSync(text)],
  ['zstd', zstdFrame(text)],
  ['UTF-16', utf16],
  ['UTF-16 in the other byte order', Buffer.from(utf16).swap16()],
  ['gzip around UTF-16', gzipSync(utf16)],
])('reads %s in a folder', async (_, content) => {
  const seen = await readPaths(folderWith({ log: content })());
  expect([requestsOf(seen), seen.skipped]).toEqual([requests, []]);
});

test.each([
  ['gzip', gzipSync(text), gzipSync(text)],
  ['UTF-16', utf16.subarray(0, -101), Buffer.concat([utf16.subarray(-101), utf16.subarray(2)])],
])('follows %s as it grows', async (_, first, more) => {
  const path = folderWith({ log: first })('log');
  const { reader, seen } = readerOf([path], { live: true });
  await reader.read();
  appendFileSync(path, more);
  await reader.read();
  expect(requestsOf(seen)).toEqual([...requests, ...requests]);
});

test.each([
  ['b.jsonl.gz', gzipSync(text).subarray(0, 90), /gzip data is damaged/],
  ['b.jsonl.zst', zstdFrame(text).subarray(0, 90), /zstd data is damaged/],
  [
    'b.log',
    "DEBUG Request options: {'method': 'post', 'json_data': {'messages': []}}\n",
    /debug output.*cacheblame run/,
  ],
  ['b.txt', "{'model': 'm', 'messages': [{'role': 'user', 'content': 'Hi'}]}\n", /Python's repr.*json.dumps/],
  ['b.log', `level=INFO request=${JSON.stringify('{"messages":[{"role":"user"}]}')}\n`, /logfmt/],
  ['b.parquet', 'PAR1\0\0', /Parquet/],
  ['b.jsonl.bz2', 'BZh91AY&SY', /unpack it/],
  ['b.json', '{"turns":[[{"role":"user","content":"Hi"}]]}', /layout that is not known/],
])('names %s, with the cause', async (name, content, cause) => {
  const path = folderWith({ a: text, [name]: content, 'agent.py': "m = [{'role': 'user'}]\n" });
  const { skipped } = await readPaths(path());
  expect(skipped).toEqual([{ file: path(name), line: 1, reason: expect.stringMatching(cause), isHole: true }]);
  await expect(readPaths(path(name))).rejects.toThrow(cause);
});

test('a broken record may hide a turn, and words or a record of another kind do not', async () => {
  const { skipped } = await readText(`${text}Server started\n{"level":"info"}\n${text.slice(0, 200)}\n`);
  expect(skipped.map(({ isHole }) => isHole)).toEqual([undefined, undefined, true]);
});
