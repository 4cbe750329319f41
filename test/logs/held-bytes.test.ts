import { expect, test } from 'vitest';
import { HeldBytes } from '../../src/logs/json/held-bytes';

const pieceOf = (byte) => Buffer.alloc(100_000, byte);

test('a piece matches only its own bytes, and nothing once it is forgotten', () => {
  const held = new HeldBytes();
  const position = held.add(pieceOf(1), false);
  const matches = (bytes) => held.matches(position, 100_000, bytes, 0);
  expect(matches(pieceOf(1))).toBe(true);
  expect(matches(pieceOf(1).fill(2, 500, 501))).toBe(false);
  expect(matches(pieceOf(1).subarray(1))).toBe(false);
  for (let i = 0; i < 100; i++) held.add(pieceOf(1), false);
  expect(held.has(position)).toBe(false);
  expect(matches(pieceOf(1))).toBe(false);
});

test('it grows until a history that keeps coming back fits', () => {
  const held = new HeldBytes();
  const positions = Array.from({ length: 60 }, () => -1);
  for (let request = 0; request < 5; request++) {
    positions.forEach((position, i) => {
      if (!held.has(position)) positions[i] = held.add(pieceOf(i), position >= 0);
    });
  }
  expect(positions.every((position, i) => held.matches(position, 100_000, pieceOf(i), 0))).toBe(true);
});
