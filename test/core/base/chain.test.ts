import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Chain, fold } from '../../../src/core/base/chain';
import { Prefix } from '../../../src/core/base/prefix';
import { Ranges } from '../../../src/core/base/ranges';

const SEEDED = { seed: 1, numRuns: 200 };
const items = fc.array(fc.nat(3), { maxLength: 70, size: 'max' });

test('a chain reads as the array that it was made from', () => {
  fc.assert(
    fc.property(items, fc.nat(75), fc.nat(75), (array, start, end) => {
      const chain = Chain.from(array);
      expect(chain.at(start)).toBe(array[start]);
      expect(chain.slice(start, end)).toEqual(array.slice(start, end));
      expect(chain.findLastIndex((item) => item === 2)).toBe(array.lastIndexOf(2));
    }),
    SEEDED,
  );
});

test('two prefixes share exactly the items that they start with', () => {
  fc.assert(
    fc.property(items, items, items, (start, a, b) => {
      const empty = new Prefix();
      const [first, second] = [
        [...start, 8, ...a],
        [...start, 9, ...b],
      ].map((array) => array.reduce((prefix, item) => prefix.append(item), empty));
      expect(first.sharedLength(second)).toBe(start.length);
    }),
    SEEDED,
  );
});

test('a fold goes on from the longest start that it has seen', () => {
  const [memo, seen] = [new Map(), []];
  const sum = (chain) => fold(chain, memo, 0, (total, item) => (seen.push(item), total + item));
  const chain = Chain.from([1, 2, 3]);
  expect([sum(chain), sum(chain.append(4)), sum(chain.take(2).append(5))]).toEqual([6, 10, 8]);
  expect(seen).toEqual([1, 2, 3, 4, 5]);
});

test('ranges hold what an array would after the same changes, and earlier versions stay as they were', () => {
  const change = fc.tuple(fc.integer({ min: 1, max: 30 }), fc.nat(8), fc.option(fc.nat(2), { nil: undefined }));
  fc.assert(
    fc.property(fc.array(change, { maxLength: 25 }), (changes) => {
      const versions = [{ ranges: new Ranges(), array: new Array(41).fill(undefined) }];
      for (const [from, more, value] of changes) {
        const { ranges, array } = versions.at(-1);
        versions.push({
          ranges: ranges.set(from, from + more, value),
          array: [...array].fill(value, from, from + more + 1),
        });
      }
      for (const { ranges, array } of versions) expect(array.map((_, position) => ranges.get(position))).toEqual(array);
      const { ranges, array } = versions.at(-1);
      for (let position = 1; position < array.length; position++) {
        const next = array.findIndex((value, later) => later > position && value !== array[position]);
        expect(ranges.rangeAfter(position)?.from ?? -1).toBe(next);
      }
    }),
    SEEDED,
  );
});
