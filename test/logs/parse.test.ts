import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseAsLogged, parseInOrder } from '../../src/logs/parse';
import { SharingParser } from '../../src/logs/sharing';
import { timeOf } from '../../src/logs/time';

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

test.each([
  '2026-05-01T09:00:07.250Z',
  '2026-05-01T09:00:07.250123',
  '2026-05-01T09:00:07.25z',
  '2026-05-01 11:00:07,250+02:00',
  '2026-05-01 14:30:07.250 +0530',
  '2026-05-01 04:00:07.25-05',
  '2026-05-01T11:00:07.25+02:00[Europe/Berlin]',
  '2026-05-01 09:00:07.25 +0000 UTC',
  '2026/05/01 9:00:07.250 AM',
  '20260501T090007.250Z',
  'Fri, 01 May 2026 09:00:07.250 GMT',
  'May 1, 2026 9:00:07.250 AM',
  1777626007.25,
  '1777626007250',
  1777626007250000,
  1777626007250000000,
])('reads the time %s', (time) => {
  expect(timeOf(time)).toBe(Date.UTC(2026, 4, 1, 9, 0, 7, 250));
});

test.each(['01/05/2026 09:00', 'turn 12', '2026-13-45T00:00:00Z', '', null, -1, 1e300])('%s is no time', (time) => {
  expect(timeOf(time)).toBeUndefined();
});
