import { expect, test } from 'vitest';
import {
  analyse,
  billed,
  cached,
  chat,
  claude,
  conversation,
  history,
  responses,
  RULES,
  TOOLS,
  user,
} from '../builder';

const two = (model, request, change, rest = {}) =>
  conversation(2, (n) => ({ model, ...change(n) }), request).map((one) => ({ request: one, ...rest }));

const FAULTS = {
  system: (model, request) => two(model, request, (n) => ({ system: `${RULES}\nMode: ${n > 1 ? 'plan' : 'act'}` })),
  tool: (model, request) => two(model, request, (n) => ({ tools: TOOLS.slice(0, 4 - n) })),
  effort: (model, request) =>
    two(model, request, (n) => ({
      [request === claude ? 'output_config' : 'reasoning']: { effort: n > 1 ? 'low' : 'max' },
    })),
  pause: (model, request) => two(model, request, () => ({}), { after: model.startsWith('gpt') ? 2400 : 420 }),
  reminder: (model, request) =>
    two(model, request, (n) => ({ messages: [...history(n), user(`<system-reminder>${n}</system-reminder>`)] })),
  unexplained: (model, request) =>
    two(model, request, () => ({}), request === claude ? { response: billed(0, 3000) } : { response: cached(3000, 0) }),
};

test.each([
  ['system', 'claude-opus-4-8', claude, 'role system', true],
  ['system', 'claude-sonnet-5', claude, 'role system', false],
  ['system', 'claude-opus-4-8', chat, 'role system', false],
  ['tool', 'claude-opus-5-5', claude, 'tool_removal', true],
  ['tool', 'claude-sonnet-4-6', claude, 'tool_removal', false],
  ['tool', 'gpt-6.1-sol', responses, 'configuration_update', true],
  ['tool', 'gpt-5.5', responses, 'configuration_update', false],
  ['tool', 'gpt-5.5', responses, 'allowed_tools', true],
  ['tool', 'gpt-4.1', responses, 'Defer', false],
  ['effort', 'claude-opus-5', claude, 'output_config.effort', true],
  ['effort', 'claude-opus-4-8', claude, 'output_config.effort', false],
  ['effort', 'gpt-6.1-sol', responses, 'configuration_update', true],
  ['pause', 'claude-sonnet-4-6', claude, 'max_tokens: 0', true],
  ['pause', 'gpt-6.1-sol', responses, '12 h', true],
  ['pause', 'gpt-6.1-sol', chat, '12 h', false],
  ['pause', 'gpt-6.1-sol', chat, 'prewarm', true],
  ['reminder', 'claude-sonnet-4-6', claude, 'move the breakpoint', true],
  ['reminder', 'claude-fable-5-2', claude, 'move the breakpoint', false],
  ['reminder', 'claude-fable-5-2', claude, 'clear_at', true],
  ['unexplained', 'claude-sonnet-4-6', claude, 'diagnostics.previous_message_id', true],
  ['unexplained', 'gpt-6.1-sol', responses, 'comparison_response_id', true],
  ['unexplained', 'gemini-2.5-flash', chat, 'diagnostics', false],
])('the cure for case %#, %s on %s, names only what that model has', (fault, model, request, means, isOffered) => {
  const { findings } = analyse(FAULTS[fault](model, request));
  expect(findings.length).toBeGreaterThan(0);
  expect(findings.some(({ cure }) => cure.includes(means))).toBe(isOffered);
});
