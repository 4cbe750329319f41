import { expect, test } from 'vitest';
import { analyse, billed, claude, conversation, last, responses } from '../builder';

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

test.each([
  ['gpt-5.6-sol', 'gpt-5.6-luna', responses],
  ['gpt-4.1', 'gpt-4.1-mini', responses],
  ['claude-opus-4-8', 'claude-sonnet-4-6', claude],
])('a switch from %s after the entry has lapsed loses nothing more', (from, to, build) => {
  const [first, request] = conversation(2, (n) => ({ model: n === 1 ? from : to }), build);
  const { turns, findings } = analyse([first, { request, after: 18 * 3600 }]);
  expect(findings.map(({ cause }) => cause)).toEqual(['expired']);
  expect(turns[1].cost.modelSwitch).toBeNull();
});
