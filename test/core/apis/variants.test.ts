import { expect, test } from 'vitest';
import { analyse, chat, history, prose } from '../builder';

const contents = (n) =>
  history(n).map(({ role, content }) => ({
    role: role === 'user' ? role : 'model',
    parts: [{ text: content[0].text }],
  }));
const steps = (n) =>
  history(n).map(({ role, content }) => ({ type: role === 'user' ? 'user_input' : 'model_output', content }));
const messages = (system, n) => chat({ system, messages: history(n) }).messages;
const model = 'gemini-2.5-flash';

test.each([
  [
    'request.systemInstruction.parts[0].text',
    (text, n) => ({
      model,
      user_prompt_id: `p${n}`,
      request: { systemInstruction: { parts: [{ text }] }, contents: contents(n) },
    }),
  ],
  [
    'config.systemInstruction',
    (systemInstruction, n) => ({ model, contents: contents(n), config: { systemInstruction } }),
  ],
  [
    'config.system_instruction',
    (system_instruction, n) => ({ model, contents: contents(n), config: { system_instruction, tools: null } }),
  ],
  ['system_instruction', (system_instruction, n) => ({ model, system_instruction, input: steps(n) })],
  ['input.messages[0].content', (system, n) => ({ model: 'qwen-plus', input: { messages: messages(system, n) } })],
  ['messages[0].content', (system, n) => ({ model: 'qwen3:8b', messages: messages(system, n), options: { seed: n } })],
])('a clock at %s', (path, body) => {
  const second = (time) =>
    analyse([1, 2].map((n) => ({ request: body(`Time: 09:00:0${time(n)}\n${prose('shop', 250)}`, n) }))).turns[1];
  expect(second((n) => n)).toMatchObject({ parent: 1, cause: 'dynamic-value', mismatch: { path } });
  expect(second(() => 0)).toMatchObject({ parent: 1, verdict: 'hit', mismatch: null });
});

test('an interaction that continues a stored one has its history and its reply', () => {
  const url = 'https://generativelanguage.googleapis.com/v1beta/interactions';
  const request = { model, system_instruction: prose('shop', 250) };
  const { turns } = analyse([
    { url, request: { ...request, input: steps(1) }, response: { id: 'a', steps: [steps(2)[1]] } },
    { url, request: { ...request, input: [steps(2)[2]], previous_interaction_id: 'a' } },
    { url, request: { ...request, input: steps(3) } },
  ]);
  expect(turns.slice(1)).toMatchObject([1, 2].map((parent) => ({ parent, verdict: 'hit', mismatch: null })));
});
