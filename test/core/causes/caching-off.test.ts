import { expect, test } from 'vitest';
import { gate } from '../../../src/core/gate/gate';
import { analyse, cached, chat, conversation, history, prose, RULES, sessionOf, user } from '../builder';

const COMPATIBLE = 'https://api.anthropic.com/v1/chat/completions';
const onClaude = (messages) => ({ url: COMPATIBLE, request: chat({ model: 'claude-sonnet-4-6', messages }) });

test("Anthropic's OpenAI-compatible endpoint caches nothing, and that fails the gate", () => {
  const log = [1, 2, 3].map((n) => onClaude(history(n)));
  const { findings, totals } = analyse(log);
  expect(findings).toMatchObject([{ cause: 'caching-off', turns: [2, 3], cure: expect.stringContaining('Messages') }]);
  expect(totals.read).toBe(0);
  expect(gate(sessionOf(log).turns(), { allowed: [] }).offences).toHaveLength(1);
});

test('separate questions lose their system prompt there too', () => {
  const { findings } = analyse(['Why?', 'How?', 'When?'].map((question) => onClaude([user(question)])));
  expect(findings).toMatchObject([{ cause: 'caching-off', turns: [2, 3] }]);
});

test('a bill that shows a read overrules the rule', () => {
  const log = [cached(3000, 0), cached(3300, 3000)].map((response, i) => ({ ...onClaude(history(i + 1)), response }));
  expect(analyse(log).findings).toEqual([]);
});

const system = `${RULES}\n${prose('stock', 300)}`;
const texts = (messages) => messages.map(({ role, content }) => ({ role, text: content[0].text }));
const generate = ({ messages, ...rest }) => ({
  model: 'gemini-4-argon',
  systemInstruction: { parts: [{ text: system }] },
  contents: texts(messages).map(({ role, text }) => ({ role, parts: [{ text }] })),
  ...rest,
});
const interaction = ({ messages, ...rest }) => ({
  model: 'gemini-4-argon',
  system_instruction: system,
  input: messages,
  ...rest,
});

test.each([
  ['cacheControl.mode', generate, { cacheControl: { mode: 'OFF' } }],
  ['cache_control', interaction, { cache_control: 'off' }],
])("Gemini's %s turns writes off, but not reads", (field, request, off) => {
  const { turns } = analyse(conversation(3, (n) => (n > 1 ? off : {}), request));
  expect(turns.map(({ cause }) => cause)).toEqual([null, null, 'caching-off']);
  expect(turns[2].message).toContain(field);
  expect(turns[2].tokens.predictedRead).toBe(turns[0].tokens.prompt);
});
