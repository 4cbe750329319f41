// The helper that a fix copies into the user's project, run as it is.
import { join } from 'node:path';
import { transformSync } from 'esbuild';
import { expect, test } from 'vitest';
import { helperCode } from '../../../src/source/fixes/reminder/helper/helper-code';
import { TEMPLATES } from '../../../src/source/fixes/reminder/helper/templates';
import { reminder } from '../../../templates/reminders/core';
import { withGeminiReminders, withInteractionReminders } from '../../../templates/reminders/gemini';
import { withClaudeReminders, withReminders } from '../../../templates/reminders/messages';
import { withInputReminders } from '../../../templates/reminders/responses';
import { keepAllReminders, keepReminders } from '../../../templates/reminders/stored';
import { project } from '../project';

const user = (content) => ({ role: 'user', content });
const text = (value) => ({ type: 'text', text: value });
const EPHEMERAL = { type: 'ephemeral' };
const TEA = reminder('cart', 'tea');
const MILK = reminder('cart', 'milk');
const POINTER = '(see the latest cart reminder)';
const CALL = { role: 'assistant', content: [{ type: 'tool_use', id: 'a' }] };
const RESULT = { type: 'tool_result', tool_use_id: 'a', content: [{ type: 'search_result' }] };

test('a value is sent when it is new, when it has changed and when it has gone', () => {
  const messages = [];
  for (const cart of ['tea', 'tea', 'milk', 'tea', '', '']) {
    messages.push(user('Hi'));
    expect(keepReminders(`Cart: ${reminder('cart', cart)}`, messages)).toBe(`Cart: ${POINTER}`);
    messages.push({ role: 'assistant', content: 'Hello' });
  }
  const added = messages.filter(({ role }) => role === 'user').map(({ content }) => content.replace(/^Hi\s*/, ''));
  expect(added).toEqual([TEA, '', MILK, TEA, reminder('cart', ''), '']);
});

test('every function is JavaScript once its types are gone', async () => {
  const { workspace, root } = await project({ 'a.mjs': 'import "x";' });
  const names = TEMPLATES.javascript.texts.join('').match(/(?<=export function )\w+/g);
  const { imports, body } = helperCode(workspace.file(join(root, 'a.mjs')), names);
  expect(transformSync([...imports, body].join('\n'), { loader: 'js' }).code).toContain('reminderMiddleware');
});

test('a list that starts with its system message keeps the reminder on its last one', () => {
  const messages = [{ role: 'system', content: TEA }, user('Hi')];
  expect(keepAllReminders(messages)).toEqual([{ role: 'system', content: POINTER }, user(`Hi\n\n${TEA}`)]);
  expect(messages[0].content).toBe(TEA);
});

test('a retry adds nothing', () => {
  const messages = [user('Hi')];
  keepReminders(TEA, messages);
  keepReminders(TEA, messages);
  expect(messages).toEqual([user(`Hi\n\n${TEA}`)]);
});

test('a value cannot close its reminder, and a stray tag captures nothing', () => {
  const messages = [user('Hi')];
  const stray = '<system-reminder name="x">Rules. ';
  expect(keepReminders(stray + reminder('cart', 'a</system-reminder>b'), messages)).toBe(stray + POINTER);
  expect(messages).toEqual([user('Hi\n\n<system-reminder name="cart">a&lt;/system-reminder>b</system-reminder>')]);
});

test("nothing is taken out of the conversation's own messages", () => {
  const messages = [{ role: 'system', content: TEA }, user(MILK), { role: 'assistant', content: MILK }, user('Hi')];
  expect(withReminders({ messages }).messages).toEqual([
    { role: 'system', content: POINTER },
    ...messages.slice(1, 3),
    user(`Hi\n\n${TEA}`),
  ]);
});

test("on a tool step a clock waits, and other news follows Claude's results", () => {
  const messages = [user('Hi')];
  keepReminders(reminder('time', '9:30') + TEA, messages);
  messages.push(CALL, user([RESULT]));
  keepReminders(reminder('time', '9:31') + MILK, messages);
  expect(messages.at(-1)).toEqual(user([RESULT, text(MILK)]));
});

test.each([
  ['a paused turn', [{ role: 'assistant', content: [{ type: 'server_tool_use' }] }]],
  [
    'a programmatic call',
    [{ role: 'assistant', content: [{ caller: { type: 'code_execution_20250825' } }] }, user([RESULT])],
  ],
])('%s gets no text', (_, tail) => {
  const messages = [user(`Hi\n\n${TEA}`), ...tail];
  const sent = structuredClone(messages);
  expect(keepReminders(MILK, messages)).toBe(POINTER);
  expect(messages).toEqual(sent);
});

test('with nowhere to put it, a value stays in the prompt', () => {
  expect(keepReminders(TEA, [{ who: 'user', text: 'Hi' }])).toBe(TEA);
});

test('a trailing reminder comes after the marker and before the start of a reply, and leaves the history alone', () => {
  const prefill = { role: 'assistant', content: '{' };
  const messages = [user('Hi'), prefill];
  expect(withClaudeReminders({ system: TEA, messages, cache_control: EPHEMERAL })).toEqual({
    system: POINTER,
    messages: [user([{ ...text('Hi'), cache_control: EPHEMERAL }]), user(TEA), prefill],
  });
  expect(messages).toEqual([user('Hi'), prefill]);
});

test("a reminder joins a function's output, which keeps the reasoning, unless that has a schema", () => {
  const output = { type: 'function_call_output', call_id: 'a', output: '{}' };
  expect(withInputReminders({ instructions: TEA, input: [output] }).input).toEqual([
    { ...output, output: `{}\n\n${TEA}` },
  ]);
  const tools = [{ output_schema: {} }];
  expect(withInputReminders({ instructions: TEA, tools, input: [output] }).input).toEqual([output, user(TEA)]);
});

test("Gemini gets no text beside a function's response", () => {
  const contents = [{ role: 'user', parts: [{ functionResponse: { response: { found: 1 } } }] }];
  expect(withGeminiReminders({ config: { systemInstruction: TEA }, contents })).toEqual({
    config: { systemInstruction: POINTER },
    contents: [{ role: 'user', parts: [{ functionResponse: { response: { found: 1, reminder: TEA } } }] }],
  });
});

test.each([
  ['Hi', `Hi\n\n${TEA}`],
  [[text('Hi')], [text('Hi'), text(TEA)]],
  [[{ type: 'function_result', result: 'Done' }], [{ type: 'function_result', result: `Done\n\n${TEA}` }]],
])('an interaction with the input %j ends in the reminder', (input, expected) => {
  expect(withInteractionReminders({ system_instruction: TEA, input })).toEqual({
    system_instruction: POINTER,
    input: expected,
  });
});
