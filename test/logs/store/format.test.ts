import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { without } from '../../../src/core/base/json';
import { parseInOrder } from '../../../src/logs/json/parse';
import { CaptureEncoder } from '../../../src/logs/store/encoder';
import { decode } from '../../capture/harness';

const encode = (exchanges, encoder = new CaptureEncoder()) => exchanges.map((e) => encoder.encode(e)).join('');
const plain = (records) => JSON.stringify(records.map((record) => without(record, 'source', 'file', 'line')));
const say = (n, more) => ({ role: 'user', content: [{ type: 'text', text: `note ${n} `.repeat(40), ...more }] });
const range = (length, from = 0) => Array.from({ length }, (_, n) => from + n);
const turns = (count, messages) => range(count).map((turn) => ({ request: { messages: messages(turn) } }));

test('gives back any exchange as it was', () => {
  const awkward = fc.constantFrom('@', '@AAAAAAAAAAAAAAAA', 'x'.repeat(300), '\ud800', '\ud801', [['@']], { id: '@a' });
  const value = fc.oneof(awkward, fc.jsonValue({ maxDepth: 3 }));
  const body = fc.dictionary(fc.constantFrom('input', 'usage', '__proto__', 'a'), fc.oneof(value, fc.array(value)));
  const property = fc.property(
    fc.array(fc.record({ request: body, response: body }, { noNullPrototype: true })),
    (list) => {
      expect(plain(decode(encode(list)))).toBe(plain(list));
    },
  );
  fc.assert(property, { seed: 1 });
});

test('keeps the order of integer-like keys, and tells two orders apart', () => {
  const texts = ['{"tools":[{"2":"@","1":0}]}', '{"tools":[{"1":0,"2":"@"}]}'];
  const records = decode(encode(texts.map((text) => ({ request: parseInOrder(text) }))));
  expect(records.map(({ request }) => JSON.stringify(request))).toEqual(texts);
});

test('stores a block once although its marker moves, and hands back one object for it', () => {
  const text = encode(turns(4, (turn) => [...range(turn).map((n) => say(n)), say(turn, { cache_control: {} })]));
  expect(text.split('"note 1 ')).toHaveLength(2);
  const [, , third, fourth] = decode(text);
  expect(fourth.request.messages[1]).toBe(third.request.messages[1]);
});

test.each([
  ['grows', (turn) => range(turn + 1).map((n) => say(n))],
  ['starts with a clock', (turn) => [{ clock: turn }, ...range(turn).map((n) => say(n))]],
  ['slides', (turn) => range(100, turn).map((n) => say(n))],
])('a history that %s takes linear space', (_name, messages) => {
  const long = turns(200, messages);
  expect(encode(long).length).toBeLessThan(2.2 * encode(long.slice(0, 100)).length);
  expect(plain(decode(encode(long)))).toBe(plain(long));
});

test('interleaved histories that open alike come back whole', () => {
  const list = range(12).map((n) => ({
    url: 'https://api.openai.com/v1/chat/completions',
    request: { messages: [say('system'), ...range(1 + Math.floor(n / 2)).map((i) => say(`${n % 2} ${i}`))] },
  }));
  expect(decode(encode(list))).toMatchObject(list);
});

test('a cut at any byte loses only the exchange being written, and a new writer can go on', () => {
  const list = turns(3, (turn) => range(turn + 1).map((n) => say(n)));
  const before = encode(list.slice(0, 1)).length;
  const whole = encode(list.slice(0, 2));
  for (let end = before; end < whole.length - 1; end++) {
    expect(plain(decode(`${whole.slice(0, end)}\n${encode([list[2]])}`))).toBe(plain([list[0], list[2]]));
  }
});

test('an exchange that needs a lost line is skipped, never shown incomplete', () => {
  const lines = encode(turns(1, () => [say(0), say(1)])).split('\n');
  const records = decode(lines.toSpliced(1, 1).join('\n'));
  expect(records.map(({ reason }) => reason)).toEqual(Array(3).fill(expect.stringContaining('missing or damaged')));
});

test.each([
  ['larger than', (n) => ({ id: `${n + 1}`, value: [`@${n}`, `@${n}`] })],
  ['nested deeper', (n) => ({ id: `${n + 1}`, value: [`@${n}`] })],
  ['larger than', (n) => ({ id: `${n + 1}`, list: n ? Array(2).fill([`${n}`, 0, 2 ** (n - 1)]) : ['0'] })],
])('refuses references that amount to something %s the limit', (reason, line) => {
  const lines = [{ id: '0', text: 'x' }, ...range(300).map(line)];
  expect(decode(lines.map((record) => JSON.stringify(record)).join('\n'))[0].reason).toContain(reason);
});

test('refuses a newer version', () => {
  expect(() => decode('{"cacheblame":"capture","version":2}')).toThrow('newer Cacheblame');
});

test('opens a file of version 1', () => {
  const read = (name) => readFileSync(new URL(`fixtures/${name}`, import.meta.url), 'utf8');
  expect(JSON.parse(plain(decode(read('version-1.jsonl'))))).toEqual(JSON.parse(read('version-1.expected.json')));
});
