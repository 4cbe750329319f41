import { expect, test } from 'vitest';
import { billed, conversation, last, RULES } from '../builder';

test('names the section that changed', () => {
  const turn = last(
    conversation(2, (n) => ({ system: `${RULES}\n# Git status\n${n === 1 ? 'clean' : 'modified: cart.ts'}` })),
  );
  expect(turn).toMatchObject({ verdict: 'miss', cause: 'system-changed' });
  expect(turn.message).toBe('The system prompt changed under “Git status”: “clean” became “modified: cart.ts”.');
});

test('says so when only white space differs', () => {
  const turn = last(conversation(2, (n) => ({ system: n === 1 ? RULES : RULES.replaceAll('\n', '\r\n') })));
  expect(turn.message).toContain('only its spaces or line ends differ');
});

test('lists a changed section that hides behind a clock', () => {
  const system = (n) => `Time: 09:0${n}\n${RULES}\nMemory:\n${n === 1 ? 'nothing' : 'likes tea'}`;
  expect(last(conversation(2, (n) => ({ system: system(n) })))).toMatchObject({
    cause: 'dynamic-value',
    hiddenCauses: ['system-changed'],
  });
});

test("takes the provider's word where the log lacks the system prompt", () => {
  const row = (id, follows, response) => ({
    request: { model: 'claude-opus-4-6' },
    missing: ['tools', 'system', 'messages'],
    id,
    follows,
    response,
  });
  const diagnostics = { cache_miss_reason: { type: 'system_changed' } };
  const turn = last([row('a', undefined, billed(0, 30_000)), row('b', 'a', { ...billed(9000, 22_000), diagnostics })]);
  expect(turn).toMatchObject({
    verdict: 'miss',
    cause: 'system-changed',
    mismatch: null,
    diagnosis: 'system_changed',
    tokens: { lost: 21_000 },
  });
});
