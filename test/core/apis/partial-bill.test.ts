import { expect, test } from 'vitest';
import { analyse, claude, history, RULES } from '../builder';

const withUsage = (usage) =>
  analyse(
    [1, 2].map((n) => ({
      request: claude({ system: `It is 09:0${n}.\n${RULES}`, messages: history(n) }),
      response: { usage },
    })),
  ).turns[1];

test('an input count that leaves out the cached tokens does not hide a clock', () => {
  const turn = withUsage({ input_tokens: 3, output_tokens: 9 });
  expect([turn.verdict, turn.cause, turn.basis]).toEqual(['miss', 'dynamic-value', 'estimated']);
  expect(turn.tokens.prompt).toBeGreaterThan(2000);
  expect(turn.notes.join()).toContain('leaves out cached tokens');
});

test('one that fits the prompt is kept', () => {
  const turn = withUsage({ input_tokens: 2900, output_tokens: 9 });
  expect([turn.tokens.prompt, turn.notes]).toEqual([2900, []]);
});
