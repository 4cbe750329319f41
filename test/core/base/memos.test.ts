import { expect, test } from 'vitest';
import { BlockStore } from '../../../src/core/apis/block-store';
import { Chain, ChainMap } from '../../../src/core/base/chain';
import { fingerprint } from '../../../src/core/base/digest';
import { memoisedLast } from '../../../src/core/base/memoise';

test('maps that share a chain as a key keep their values apart', () => {
  const chain = Chain.from([1, 2]);
  const maps = [new ChainMap(), new ChainMap(), new ChainMap()];
  const values = () => maps.map((map) => map.get(chain));
  maps[0].set(chain, 'first');
  maps[1].set(chain, 'second');
  expect(values()).toEqual(['first', 'second', undefined]);
  maps[0].delete(chain);
  maps[2].set(chain, 'third');
  expect(values()).toEqual([undefined, 'second', 'third']);
  maps[1].delete(chain);
  expect(values()).toEqual([undefined, undefined, 'third']);
  maps[2].delete(chain);
  maps[0].set(chain, 'again');
  expect(values()).toEqual(['again', undefined, undefined]);
});

test('the last answer stands only for the same arguments, and a throw leaves none', () => {
  const pair = memoisedLast((a, b) => ({ sum: a.length + b }));
  const first = pair('ab', 1);
  expect(pair('ab', 1)).toBe(first);
  expect(pair('ab', 2)).toEqual({ sum: 4 });
  expect(() => pair(null, 2)).toThrow();
  expect(() => pair(null, 2)).toThrow();
});

test('contents with one fingerprint stay apart, and equal ones are one object', () => {
  const texts = ['a', 'b', 'c'].map((letter) => `${'x'.repeat(3000)}${letter}x`);
  expect(new Set(texts.map((text) => fingerprint(text))).size).toBe(1);
  const store = new BlockStore();
  const contentsOf = (role) => texts.map((text) => store.block('', { text }, role).content);
  const contents = contentsOf('user');
  expect(contents.map(({ value }) => value.text)).toEqual(texts);
  expect(contentsOf('user').every((content, i) => content === contents[i])).toBe(true);
  expect(contentsOf('tool').some((content) => contents.includes(content))).toBe(false);

  const called = (input) => store.block('', { type: 'tool_use', input }, 'assistant').content;
  expect(called({ a: 1, b: 1 })).not.toBe(called({ b: 1, a: 1 }));
});
