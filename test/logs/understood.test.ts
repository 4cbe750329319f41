// A file that holds requests or token counts which were not read is never a success.
import { writeFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { check } from '../../src/api/check';
import { report } from '../../src/api/report';
import { RecorderMarks } from '../../src/logs/store/marks';
import { CaptureWriter } from '../../src/logs/store/writer';
import { folderWith, linesOf, readPaths, readText } from './folder';
import { body, iso, jsonl } from './samples';

const json = JSON.stringify;
const usage = { prompt_tokens: 3000, completion_tokens: 7 };
const call = (n) => ({ request: body(n), response: { usage } });
const fileWith = (text) => folderWith({ 'a.json': text })('a.json');
const uri = 'https://api.openai.com/v1/chat/completions';
const billedChat = {
  model: 'm',
  messages: [...body(0).messages, { role: 'assistant', content: 'Hi', extra: { usage } }],
};

describe.each([
  [
    'a conversation whose replies hold their counts',
    json(billedChat),
    /counts at messages\[\d\]\.extra\.usage.*model, messages/,
  ],
  ['a conversation beside a list of bills', json({ ...body(0), bills: [usage, usage] }), /token counts at bills\[0\]/],
  ['rows of counts alone', jsonl([usage, usage]), /holds token counts.*prompt_tokens, completion_tokens/],
  [
    'requests and responses in two lists',
    json({ sent: [body(0), body(1)], came: [{ usage }, { usage }] }),
    /came\[0\]/,
  ],
  [
    'two bills that could both be meant',
    json({ request: body(0), a: { usage }, b: { usage: { prompt_tokens: 9 } } }),
    /a\.usage/,
  ],
  [
    'a cassette whose responses are wrapped',
    json([{ request: { method: 'POST', uri, body: body(0) }, response: { body: { wrapped: { usage } } } }]),
    /response\.body\.wrapped\.usage/,
  ],
  [
    'a cassette whose requests are wrapped',
    json([{ request: { method: 'POST', uri, body: { wrapped: body(0) } }, response: {} }]),
    /its fields are wrapped/,
  ],
])('%s', (_, text, seen) => {
  test('is refused, with what was seen', async () => {
    await expect(report([fileWith(text)])).rejects.toThrow(seen);
  });

  test('fails the check of a folder, and adds no turn', async () => {
    const folder = folderWith({ 'a.json': text, 'b.jsonl': jsonl([call(0)]) })();
    expect((await report([folder])).turns).toHaveLength(1);
    expect((await check([folder])).breaches).toEqual([expect.stringMatching(seen)]);
  });
});

test('the calls in a list are read, and not the conversation beside them', async () => {
  expect((await readText(json({ ...body(1), calls: [call(0), call(1)] }))).exchanges).toHaveLength(2);
});

test("counts that a prompt quotes, a session's sums and an embedding's counts are no unread call", async () => {
  const quoting = { model: 'm', messages: [{ role: 'user', content: json({ usage }) }] };
  const others = [
    { event: 'session_summary', usage },
    { model: 'text-embedding-3-small', usage },
  ];
  const { exchanges, skipped } = await readText(jsonl([quoting, call(0), ...others]));
  expect([exchanges.length, skipped.filter(({ isHole }) => isHole)]).toEqual([2, []]);
});

test("a log's own cost is carried, and zero is none", async () => {
  const { exchanges } = await readText(jsonl([0.5, 0].map((cost_usd) => ({ ...call(0), cost_usd }))));
  expect(exchanges.map(({ costUsd }) => costUsd)).toEqual([0.5, undefined]);
});

describe('a named format', () => {
  test('overrules the guess', async () => {
    expect((await report([fileWith(json(billedChat))], { format: 'exchange' })).turns).toHaveLength(1);
  });

  test('lets a prompt that was logged as text count as the whole request', async () => {
    const file = fileWith(json({ model: 'm', prompt: 'High tide?', usage }));
    await expect(report([file])).rejects.toThrow(/--format/);
    expect((await report([file], { format: 'exchange' })).turns).toMatchObject([{ tokens: { prompt: 3000 } }]);
  });

  test.each(['har', 'pi', 'opencode', 'cline', 'codex', 'capture'])(
    'that reads nothing is refused: %s',
    async (format) => {
      await expect(report([fileWith(jsonl([call(0)]))], { format })).rejects.toThrow(`in the format ${format}`);
    },
  );

  test('that does not exist is refused with the names', async () => {
    await expect(report([fileWith(json(call(0)))], { format: 'constructor' })).rejects.toThrow(/bedrock, capture/);
  });
});

describe('the check fails', () => {
  test('a Bedrock log with no bodies', async () => {
    const input = { inputContentType: 'application/json', inputTokenCount: 3, cacheReadInputTokenCount: 5000 };
    const records = [0, 1].map((n) => ({ timestamp: iso(n), modelId: 'anthropic.claude-sonnet-4-6', input }));
    expect((await check([fileWith(jsonl(records))])).breaches).toEqual([
      expect.stringMatching(/2 turns cannot be checked/),
    ]);
  });

  test('a capture until each recorder that started has stopped', async () => {
    const file = fileWith('');
    new CaptureWriter(file).write({ url: uri, ...call(0) });
    expect((await check([file])).passed).toBe(true);
    const [first, second] = [new RecorderMarks(file), new RecorderMarks(file)];
    first.start();
    second.start();
    second.stop();
    expect((await check([file])).breaches).toEqual([expect.stringMatching(/recorder was killed/)]);
    first.stop();
    expect((await check([file])).passed).toBe(true);
  });

  test('no capture that a window is still recording into', async () => {
    const file = fileWith('');
    new CaptureWriter(file).write({ url: uri, ...call(0) });
    new RecorderMarks(file).start();
    writeFileSync(`${file}.recording`, '');
    expect((await check([file])).passed).toBe(true);
  });
});

describe('a cassette', () => {
  const interaction = (n) => ({
    request: { method: 'POST', uri, body: json(body(n)) },
    response: { body: json({ usage }) },
  });

  test('that is parsed in parts keeps its lines', async () => {
    const text = stringify({ interactions: Array.from({ length: 400 }, () => interaction(1)), version: 1 });
    const starts = text.split('\n').flatMap((line, index) => (line.endsWith('- request:') ? [index + 1] : []));
    expect(text.length).toBeGreaterThan(128 * 1024);
    expect(linesOf(await readText(text))).toEqual(starts);
  });

  test.each([
    ['interactions', `interactions:\n${'- a\n'.repeat(100_001)}`],
    ['YAML tokens', `interactions:\n- [${'a,'.repeat(400_000)}]`],
  ])('of too many %s is refused before it is parsed', async (what, text) => {
    await expect(readPaths(fileWith(text))).rejects.toThrow(`,000 ${what}`);
  });

  test.each([
    [
      'of httpmock',
      [0, 1]
        .map((n) =>
          stringify({
            when: { path: '/v1/chat/completions', method: 'POST', body: json(body(n)) },
            then: { status: 200, body: json({ usage }) },
          }),
        )
        .join('---\n'),
    ],
    [
      'whose bodies are a kind and a value',
      json({
        entries: [0, 1].map((n) => ({
          request: { method: 'POST', url: uri, body: { kind: 'json', value: body(n) } },
          response: { status: 200, body: { kind: 'json', value: { usage } } },
        })),
      }),
    ],
  ])('%s is read', async (_, text) => {
    expect((await readText(text)).exchanges).toMatchObject([0, 1].map((n) => ({ ...call(n), status: 200 })));
  });
});
