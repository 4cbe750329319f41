import { expect, test } from 'vitest';
import { billed, conversation, last } from '../builder';

test('prices the switch, staying, and a hand-off', () => {
  const [first, second] = conversation(2, (n) => ({ model: n === 1 ? 'claude-opus-4-8' : 'claude-sonnet-4-6' }));
  const turn = last([
    { request: first, response: billed(0, 100_000, 0) },
    { request: second, response: billed(0, 200_000, 0) },
  ]);
  expect(turn).toMatchObject({
    cause: 'model-changed',
    mismatch: { layer: 'params', path: 'model' },
    tokens: { lost: 100_000 },
  });
  // Sonnet writes 200k at $3.75. Opus would read 100k at $0.50 and write 100k at $6.25.
  expect(turn.cost.modelSwitch.switchUsd).toBeCloseTo(0.75);
  expect(turn.cost.modelSwitch.stayUsd).toBeCloseTo(0.675);
  expect(turn.cost.modelSwitch.handOffUsd).toBeGreaterThan(0.675);
});

test('an alias and its snapshot are one model', () => {
  const turn = last(conversation(2, (n) => ({ model: n === 1 ? 'claude-sonnet-4-5' : 'claude-sonnet-4-5-20250929' })));
  expect(turn).toMatchObject({ verdict: 'hit', mismatch: null });
});

test('another host has another cache', () => {
  const [first, second] = conversation(2);
  const turn = last([
    { request: first, url: 'https://api.anthropic.com/v1/messages' },
    { request: second, url: 'https://openrouter.ai/api/v1/messages' },
  ]);
  expect(turn).toMatchObject({ verdict: 'miss', cause: 'model-changed' });
});
