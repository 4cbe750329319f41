import { expect, test } from 'vitest';
import { claude, conversation, history, last } from '../builder';

const together = (first, second) => [
  { request: claude({ messages: history(1, 'parcel') }), ...first },
  { request: claude({ messages: history(1, 'refund') }), ...second },
];

test('a request that leaves before the first byte of the writer', () => {
  expect(last(together({ firstByteMs: 900 }, { after: 0.5 })).cause).toBe('concurrent-write');
  expect(last(together({ firstByteMs: 400 }, { after: 0.5 })).cause).toBeNull();
});

test('without a time to first byte, only equal exact times count', () => {
  expect(last(together({}, { after: 0 })).cause).toBe('concurrent-write');
  expect(last(together({}, { after: 0.001 })).cause).toBeNull();
  expect(last(together({ coarseTime: true }, { after: 0, coarseTime: true })).cause).toBeNull();
});

test('a turn that continues the reply is never concurrent', () => {
  const [first, second] = conversation(2);
  expect(
    last([
      { request: first, firstByteMs: 900 },
      { request: second, after: 0 },
    ]).verdict,
  ).toBe('hit');
});
