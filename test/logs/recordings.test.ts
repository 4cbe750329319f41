import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { encodeMessage } from '../../src/logs/stream/event-stream';
import { readText, turnsOf } from './folder';
import { EXPECTED, MODEL, TURNS, wireBody } from './harbour';
import { jsonl, URL } from './samples';

const json = JSON.stringify;
const invocation = (turn) => ({
  schemaType: 'ModelInvocationLog',
  timestamp: new Date(turn.start).toJSON(),
  region: 'eu-west-1',
  requestId: turn.id,
  operation: 'InvokeModel',
  modelId: `eu.anthropic.${MODEL}-20250929-v1:0`,
  input: {
    inputBodyJson: { ...wireBody(turn), model: undefined },
    inputTokenCount: 3,
    cacheReadInputTokenCount: turn.read,
    cacheWriteInputTokenCount: turn.written,
  },
  output: { outputTokenCount: 9 },
});

test("reads Bedrock's invocation logs, with a body in a file of its own, and from CloudWatch", async () => {
  const records = TURNS.map(invocation);
  const events = records.map((record) => ({ message: json(record) }));
  expect(await turnsOf({ log: json({ events }) })).toEqual(EXPECTED);
  const { inputBodyJson, ...counts } = records[1].input;
  records[1].input = { ...counts, inputBodyS3Path: 's3://logs/data/call1_input.json.gz' };
  const files = { 'log.json.gz': gzipSync(jsonl(records)), 'data/call1_input.json.gz': gzipSync(json(inputBodyJson)) };
  expect(await turnsOf(files)).toEqual(EXPECTED);
});

const interactions = (bodyOf) =>
  TURNS.map((turn) => ({
    request: { method: 'POST', uri: URL, body: json(wireBody(turn)), headers: { 'x-api-key': ['sk-secret'] } },
    response: {
      status: { code: 200 },
      headers: { Date: [new Date(turn.start).toUTCString()] },
      body: bodyOf(json({ usage: turn.usage })),
    },
  }));
const plain = interactions((string) => ({ string }));

test.each([
  ['VCR.py', stringify({ interactions: plain, version: 1 })],
  [
    'VCR.py, compressed',
    stringify({ interactions: interactions((text) => ({ string: gzipSync(text) })) }, { customTags: ['binary'] }),
  ],
  ['VCR.py, in JSON', json({ version: 1, interactions: plain })],
  ["Ruby's VCR", `---\n${stringify({ http_interactions: plain })}`],
  [
    'LangChain',
    stringify({
      requests: plain.map(({ request }) => ({ body: null, ...request })),
      responses: plain.map(({ response }) => response),
    }),
  ],
])('reads a cassette of %s', async (_, cassette) => {
  expect(await turnsOf({ cassette, 'ci.yaml': 'jobs:\n  - test\n' })).toEqual(EXPECTED);
  const { exchanges } = await readText(cassette);
  expect(exchanges.map(({ time }) => time)).toEqual(TURNS.map(({ start }) => start));
  expect(json(exchanges)).not.toContain('sk-secret');
});

test('a cassette with a merge conflict is refused, with its line', async () => {
  await expect(readText('interactions:\n- request:\n    uri: a\n<<<<<<< HEAD\n- b: [\n')).rejects.toThrow(
    /not valid YAML at line \d/,
  );
});

test("reads claude-tap's traces and its compact export", async () => {
  const records = TURNS.map((turn, i) => ({
    timestamp: new Date(turn.start + 900).toJSON(),
    turn: i,
    duration_ms: 900,
    request: { method: 'POST', path: '/v1/messages', body: wireBody(turn) },
    response: { status: 200, body: { usage: turn.usage } },
  }));
  expect(await turnsOf({ log: jsonl(records) })).toEqual(EXPECTED);
  const { tools } = wireBody(TURNS[0]);
  const compact = json({
    __claude_tap_compact_trace__: {},
    records: records.map((record) => ({ record })),
    blobs: { h: { payload: 0 } },
  })
    .replaceAll(json(tools), json({ __claude_tap_blob_ref__: { hash: 'h' } }))
    .replace('"payload":0', `"payload":${json(tools)}`);
  const { exchanges } = await readText(compact);
  expect(exchanges.map(({ time, request }) => [time, request])).toEqual(
    TURNS.map((turn) => [turn.start, wireBody(turn)]),
  );
});

test("reads a logger's list of calls inside one object", async () => {
  const calls = TURNS.map((turn) => ({ ts: turn.start, request: wireBody(turn), usage: turn.usage }));
  expect(await turnsOf({ log: json({ run: 'nightly', calls }) })).toEqual(EXPECTED);
});

test("a HAR file gives the usage of Bedrock's binary stream, and names a text completion", async () => {
  const events = [
    ['messageStart', { role: 'assistant' }],
    ['metadata', { usage: { inputTokens: 7 } }],
  ];
  const stream = Buffer.concat(
    events.map(([type, event]) =>
      encodeMessage({ headers: { ':event-type': type }, payload: Buffer.from(json(event)) }),
    ),
  );
  const entry = (operation, body) => ({
    request: {
      method: 'POST',
      url: `https://example.com/model/m/${operation}`,
      postData: { text: JSON.stringify(body) },
    },
    response: { content: { encoding: 'base64', text: stream.toString('base64') } },
  });
  const messages = [{ role: 'user', content: [{ text: 'High tide?' }] }];
  const entries = [entry('converse-stream', { messages }), entry('invoke', { prompt: 'High tide?' })];
  const { exchanges, skipped } = await readText(JSON.stringify({ log: { entries } }));
  expect(exchanges).toMatchObject([{ response: { usage: { inputTokens: 7 } } }]);
  expect(skipped).toMatchObject([{ isHole: true }]);
});
