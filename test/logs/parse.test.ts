import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseAsLogged, parseInOrder } from '../../src/logs/json/parse';
import { SharingParser } from '../../src/logs/json/sharing';

test.each([
  '{"b":1,"10":{"2":[{"z":0,"1":1}],"1":0},"2":2}',
  '{"text":"{\\"2\\":1,\\"1\\":2}","list":["1","2"],"007":1}',
  '{"__proto__":{"x":1},"1":2}',
])('keeps the key order of %s', (text) => {
  expect(JSON.stringify(parseInOrder(text))).toBe(text);
});

test('gives a plain object where JavaScript keeps the order itself', () => {
  expect(structuredClone(parseInOrder('{"1":0,"2":0,"a":0}'))).toEqual({ 1: 0, 2: 0, a: 0 });
});

test("reads Python's NaN and a trailing comma, and leaves strings alone", () => {
  expect(parseAsLogged('{"a":[NaN,-Infinity,],"b":"NaN,]\\"NaN",}')).toEqual({ a: [null, null], b: 'NaN,]"NaN' });
});

test('the sharing parser agrees with JSON.parse, whatever it has seen before', () => {
  const parser = new SharingParser();
  const value = fc.oneof(
    fc.constantFrom(1, 12, 'a', 'ab', {}, { a: 1 }, [], null),
    fc.jsonValue({ maxDepth: 3, stringUnit: 'binary' }),
  );
  const bodies = fc.dictionary(
    fc.constantFrom('messages', 'system', 'input', 'other', '__proto__'),
    fc.oneof(value, fc.array(value)),
  );
  fc.assert(
    fc.property(bodies, fc.constantFrom(0, 1, '\t'), fc.boolean(), (body, indent, asString) => {
      const text = JSON.stringify(body, null, indent);
      const record = parser.parseBody(`{"request":${asString ? JSON.stringify(text) : text}}`);
      expect(JSON.stringify(record.request)).toBe(JSON.stringify(body));
    }),
    { seed: 1, numRuns: 1000 },
  );
});

test('history stays shared after more than the parser holds bytes for', () => {
  const parser = new SharingParser();
  const message = (i) =>
    parser.parseBody(JSON.stringify({ messages: [{ i, content: 'x'.repeat(1 << 20) }] })).messages[0];
  const first = message(0);
  for (let i = 1; i < 52; i++) message(i);
  expect(message(0) === first).toBe(true);
});

test('finds the end of a long string, whatever backslashes stand before a quote', () => {
  for (const ending of ['', '\\', '\\\\', '"', '\\"', '\n']) {
    const record = { note: `${'x'.repeat(300)}${ending}`, messages: [`${'y'.repeat(300)}${ending}z`], count: 10 };
    expect(new SharingParser().parseBody(JSON.stringify(record))).toEqual(record);
  }
});
