import { describe, expect, test } from 'vitest';
import {
  MAX_DEPTH,
  MAX_ITEMS,
  TOO_LONG,
  MAX_RECORD_BYTES,
  MAX_VALUES,
  TOO_DEEP,
  TOO_LARGE,
  TOO_MANY,
} from '../../src/logs/json/limits';
import { linesOf, readText, requestsOf, skipsOf } from './folder';
import { body, call, calls, har, harEntry, jsonl, LOGS } from './samples';

const requests = calls.map(({ request }) => request);
const [A, B, C] = calls.map((call) => JSON.stringify(call));
const indented = (value) => JSON.stringify(value, null, 2);
const stringBodies = (write) => calls.map((call) => write({ ...call, request: indented(call.request) })).join('\n');

describe.each(Object.entries(LOGS))('%s', (_, log) => {
  test.each([
    ['a BOM', `\ufeff${log}`],
    ['CRLF', log.replaceAll('\n', '\r\n')],
    ['blank lines', `\n${log.replaceAll('\n', '\n \n')}\n\n`],
    ['indentation', log.replace(/^/gm, '\t')],
    ['a title', `[2026] Log of "run 7"\n=====\n${log}`],
    ['a Markdown fence', `\`\`\`json\n${log}\n\`\`\`\n`],
    ['no last line end', log.trimEnd()],
  ])('is the same with %s', async (_, saved) => {
    const placeless = ({ exchanges }) => exchanges.map((exchange) => ({ ...exchange, source: null }));
    const [clean, found] = [await readText(log), await readText(saved)];
    expect(clean.exchanges.length).toBeGreaterThan(1);
    expect(placeless(found)).toEqual(placeless(clean));
    expect(found.skipped).toEqual([]);
  });
});

describe.each([
  ['JSON Lines', `${A}\n\n${B}\n${C}\n`, [1, 3, 4]],
  ['an array on one line', `[${A},${B},${C}]`, [1, 1, 1]],
  ['an array with an element a line', `[\n${A},\n${B},\n${C},\n]`, [2, 3, 4]],
  ["a logger's prefix", `INFO ${A}\n[09:00] sent: ${B}\n${C}`, [1, 2, 3]],
  ['records that are strings', jsonl([A, B, C]), [1, 2, 3]],
  ['bodies that are strings', stringBodies(JSON.stringify), [1, 2, 3]],
  [
    'strings as .NET escapes them',
    stringBodies((call) => JSON.stringify(call).replace(/\\./g, (pair) => (pair === '\\"' ? '\\u0022' : pair))),
    [1, 2, 3],
  ],
  [
    "Python's spacing",
    calls.map((call) => indented(call).replace(/,\n */g, ', ').replace(/\n */g, '')).join('\n'),
    [1, 2, 3],
  ],
  ['indented records', calls.map(indented).join('\n'), null],
  ['an indented array', indented(calls), null],
  ['HAR', indented(har(calls.map(harEntry))), null],
])('%s', (_, log, lines) => {
  test('gives each request, with the line on which its record begins', async () => {
    const found = await readText(log);
    const beforeTime = log.split('\n').flatMap((line, i) => (/"(time|startedDateTime)": "/.test(line) ? [i] : []));
    expect(requestsOf(found)).toEqual(requests);
    expect(linesOf(found)).toEqual(lines ?? beforeTime);
    expect(found.skipped).toEqual([]);
  });

  test('gives repeated history as the same objects', async () => {
    const [, second, third] = requestsOf(await readText(log));
    expect(third.tools).toBe(second.tools);
    expect(third.system).toBe(second.system);
    second.messages.forEach((message, i) => expect(third.messages[i]).toBe(message));
  });
});

test('shares the history of many interleaved conversations', async () => {
  const topics = Array.from({ length: 12 }, (_, i) => `topic ${i}`);
  const sent = [2, 3].flatMap((turn) => topics.map((topic) => body(turn, topic)));
  const found = requestsOf(await readText(jsonl(sent)));
  expect(found).toEqual(sent);
  topics.forEach((_, i) => expect(found[i + topics.length].messages[3]).toBe(found[i].messages[3]));
});

test.each([false, true])(
  'keeps the order of integer-like keys in a schema (body as a string: %s)',
  async (asString) => {
    const sent = '{"model":"m","tools":[{"properties":{"b":1,"2":1,"1":1}}],"messages":[]}';
    const [request] = requestsOf(await readText(`{"request":${asString ? JSON.stringify(sent) : sent}}`));
    expect(JSON.stringify(request)).toBe(sent);
  },
);

describe('a bad record is skipped, and the rest loads', () => {
  test('wherever a line is cut', async () => {
    for (let end = 1; end < B.length; end += 3) {
      const middle = await readText(`${A}\n${B.slice(0, end)}\n${C}\n`);
      expect([linesOf(middle), middle.skipped.map(({ line }) => line)]).toEqual([[1, 3], [2]]);
      expect(linesOf(await readText(`${B.slice(0, end)}\n${C}\n`))).toEqual([2]);
    }
  });

  test.each([
    ['a cut last line', `${A}\n${C}\n${B.slice(0, 90)}`, '3: cut short: the file ends inside this record'],
    ['a cut first line', `${B.slice(100)}\n${A}\n${C}`, '1: not valid JSON'],
    ['text', `${A}\nTraceback (most recent call last)\n${C}`, '2: not valid JSON'],
    ['another object', `${A}\n{"level":"info"}\n${C}`, '2: holds no model request'],
    ['a cut string body', `${A}\n{"request":"{\\"model"}\n${C}`, '2: the request is not valid JSON'],
    ['an element on one line', `[${A},${B.replace('200', 'oops')},${C}]`, '1: not valid JSON'],
    [
      'an indented element',
      indented(calls).replace('"msg_1"', '"msg_1'),
      `${indented([calls[0]]).split('\n').length}: not valid JSON`,
    ],
  ])('%s', async (_, log, skip) => {
    const found = await readText(log);
    expect(requestsOf(found)).toEqual([requests[0], requests[2]]);
    expect(skipsOf(found)).toEqual([skip]);
  });

  const nested = (depth) => '['.repeat(depth) + ']'.repeat(depth);
  const withContent = (json) => `{"model":"m","messages":[{"role":"user","content":${json}}]}`;
  test.each([
    [TOO_DEEP, () => withContent(nested(100_000))],
    [TOO_DEEP, () => JSON.stringify({ request: withContent(nested(100_000)) })],
    [TOO_DEEP, () => `${'{"request":'.repeat(100_000)}1${'}'.repeat(100_000)}`],
    [TOO_LONG, () => `{"model":"m","messages":[${'{},'.repeat(MAX_ITEMS)}{}]}`],
    [TOO_MANY, () => withContent(`[${'{},'.repeat(MAX_VALUES)}0]`)],
    [TOO_LARGE, () => withContent(`"${'x'.repeat(MAX_RECORD_BYTES)}"`)],
  ])('past a limit: %s', async (reason, record) => {
    expect(skipsOf(await readText(`${A}\n${record()}\n${C}`))).toEqual([`2: ${reason}`]);
    const inArray = await readText(`[${A},${record()},${C}]`);
    expect([requestsOf(inArray), skipsOf(inArray)]).toEqual([[requests[0], requests[2]], [`1: ${reason}`]]);
  });

  test('but not within the limits', async () => {
    const large = call(0, 'x'.repeat(5_000_000));
    expect(linesOf(await readText(`${withContent(nested(MAX_DEPTH - 3))}\n${indented(large)}`))).toEqual([1, 2]);
  });
});
