import { appendFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { isObject } from '../../src/core/base/json';
import { exchangeLogLines } from '../../src/logs/export';
import { folderWith, readerOf, write } from './folder';
import { calls, jsonl, LOGS } from './samples';

const [A, B, C] = jsonl(calls).split('\n');
const UNTIDY = `\ufeffA title\r\n${A}\r\n${B.slice(0, 120)}\n{"other":1}\nINFO ${B}\n{"request":\n${C}\n`;

async function readOnce(file) {
  const { reader, seen } = readerOf([file]);
  await reader.read().catch((error) => expect(error.message).toMatch(/^No log found/));
  return seen;
}

test.each([...Object.entries(LOGS), ['untidy', UNTIDY]])(
  '%s, followed live, is the same as opened whole',
  async (_, log) => {
    const file = folderWith({ log })('log');
    const whole = await readOnce(file);
    const bytes = Buffer.from(log);
    await fc.assert(
      fc.asyncProperty(fc.array(fc.nat(bytes.length), { minLength: 3, maxLength: 12 }), async (cuts) => {
        write(file, '');
        const { reader, seen } = readerOf([file], { live: true });
        let written = 0;
        for (const cut of [...cuts.sort((a, b) => a - b), bytes.length]) {
          appendFileSync(file, bytes.subarray(written, (written = cut)));
          await reader
            .read()
            .catch((error) => expect([log, error.message]).toEqual([UNTIDY, expect.stringMatching(/^No log/)]));
        }
        expect([seen.exchanges, seen.skipped, seen.forgotten]).toEqual([whole.exchanges, whole.skipped, []]);
      }),
      { seed: 7, numRuns: 20 },
    );
  },
);

describe.each(Object.entries(LOGS))('%s survives', (_, log) => {
  async function survives(damaged) {
    const file = folderWith()('log');
    await fc.assert(
      fc.asyncProperty(damaged, async (content) => {
        write(file, content);
        const { exchanges, skipped } = await readOnce(file);
        for (const exchange of exchanges) {
          expect(isObject(exchange.request) && exchange.source.line >= 1).toBe(true);
          expect(Number.isFinite(exchange.time ?? 0) && (exchange.follows ?? null) !== exchange.id).toBe(true);
        }
        expect([...exchangeLogLines(exchanges)]).toHaveLength(exchanges.length);
        // The reader words its own reasons. An engine's message means that it tripped.
        for (const { reason } of skipped)
          expect(reason).not.toMatch(/undefined|null|not a function|iterable|convert|stack/);
      }),
      { seed: 11, numRuns: 80 },
    );
  }

  test('damaged bytes', () => {
    const junk = fc.constantFrom(...'{}[]",:\\\n\0\ufeff', '', '{"log":{', '\n{\n', '"{', '\\"');
    const edits = fc.array(fc.tuple(fc.nat(log.length), fc.nat(40), junk), { minLength: 1, maxLength: 5 });
    return survives(
      edits.map((edits) => edits.reduce((text, [at, cut, put]) => text.slice(0, at) + put + text.slice(at + cut), log)),
    );
  });

  test('values of the wrong type', () => {
    const records = /^(\[|\{\n)/.test(log) ? [log] : log.trim().split('\n');
    const wrong = fc.constantFrom(null, -1, 1e300, '', '../x', true, [], [null], [[0]], {}, { toString: 1 });
    const damaged = fc.tuple(fc.integer({ min: 4, max: 60 }), fc.nat(60), wrong).map(([every, from, value]) => {
      let count = from;
      return jsonl(
        records.map((record) => JSON.parse(record, (key, old) => (key && ++count % every === 0 ? value : old))),
      );
    });
    return survives(damaged);
  });
});
