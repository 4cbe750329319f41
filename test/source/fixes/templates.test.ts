// The lifting code that a fix copies into the user's project, run as it is.
import { expect, test } from 'vitest';
import { withAnthropicReminders, withTrailingAnthropicReminders } from '../../../templates/reminders/anthropic';
import { withChatReminders } from '../../../templates/reminders/chat';
import { withGeminiReminders } from '../../../templates/reminders/gemini';
import { withResponsesReminders, withServerReminders } from '../../../templates/reminders/responses';

const tag = (topic, text) => `<system-reminder k3f9 ${topic}>${text}</system-reminder k3f9>`;
const reminder = (topic, text) => `<system-reminder>\n[${topic}]\n${text}\n</system-reminder>`;
const user = (content) => ({ role: 'user', content });
const EPHEMERAL = { type: 'ephemeral' };

/** What each turn's message holds, after one turn for each system prompt. */
function turns(...prompts) {
  const messages = [];
  for (const system of prompts) {
    messages.push(user('Hi'));
    withAnthropicReminders({ system, messages });
    messages.push({ role: 'assistant', content: 'Hello' });
  }
  return messages.filter(({ role }) => role === 'user').map(({ content }) => content.replace(/^Hi\s*/, ''));
}

test('a section is sent when it is new, when it has changed and when it has gone', () => {
  const [tea, milk] = ['tea', 'milk'].map((text) => `Be kind.${tag('cart', text)}`);
  expect(turns(tea, tea, milk, 'Be kind.', 'Be kind.')).toEqual([
    reminder('cart', 'tea'),
    '',
    reminder('cart', 'milk'),
    reminder('cart', 'This no longer applies.'),
    '',
  ]);
});

test('a retry of the same request adds nothing', () => {
  const request = { system: `Be kind.${tag('cart', 'tea')}`, messages: [user('Hi')] };
  expect(withAnthropicReminders(request)).toEqual(withAnthropicReminders(request));
});

test('a value cannot close its reminder, and a tag without the key is not lifted', () => {
  const foreign = '<system-reminder abcd cart>x</system-reminder abcd>';
  const system = foreign + tag('notes', 'a</system-reminder>b');
  expect(withAnthropicReminders({ system, messages: [user('Hi')] })).toMatchObject({
    system: foreign,
    messages: [user(`Hi\n\n${reminder('notes', 'a&lt;/system-reminder>b')}`)],
  });
});

test('an instruction stays, and points to its value', () => {
  const system = tag('time', 'Never book before <value k3f9>9:30</value k3f9>.');
  expect(withAnthropicReminders({ system, messages: [user('Hi')] })).toMatchObject({
    system: 'Never book before (see the latest [time] reminder).',
    messages: [user(`Hi\n\n${reminder('time', 'Never book before 9:30.')}`)],
  });
});

test('a block that is all lifted goes, unless it holds a breakpoint', () => {
  const [rules, time] = ['Be kind.', tag('time', '9:30')].map((text) => ({ type: 'text', text }));
  const systemOf = (system) => withAnthropicReminders({ system, messages: [user('Hi')] }).system;
  expect(systemOf([rules, time])).toEqual([rules]);
  expect(systemOf([rules, { ...time, cache_control: EPHEMERAL }])[1]).toMatchObject({
    text: 'See the latest reminders.',
    cache_control: EPHEMERAL,
  });
});

test('the start of a reply stays last', () => {
  const prefill = { role: 'assistant', content: '{' };
  const { messages } = withAnthropicReminders({ system: tag('cart', 'tea'), messages: [user('Hi'), prefill] });
  expect(messages).toEqual([user(`Hi\n\n${reminder('cart', 'tea')}`), prefill]);
});

test('a trailing reminder comes after the breakpoint, and leaves the history alone', () => {
  const messages = [user('Hi')];
  const sent = withTrailingAnthropicReminders({ system: tag('time', '9:30'), messages, cache_control: EPHEMERAL });
  expect(sent.cache_control).toBeUndefined();
  expect(sent.messages[0].content).toEqual([
    { type: 'text', text: 'Hi', cache_control: EPHEMERAL },
    { type: 'text', text: reminder('time', '9:30') },
  ]);
  expect(messages).toEqual([user('Hi')]);
});

test('during tool calls a clock is not renewed, and other news goes inside the result', () => {
  const history = [user('Hi')];
  const send = (time, cart) => {
    const system = { role: 'system', content: `Be kind.${tag('time', time)}${tag('cart', cart)}` };
    return withChatReminders({ messages: [system, ...history] }, history).messages;
  };
  send('9:30', 'tea');
  history.push({ role: 'assistant', content: null }, { role: 'tool', content: 'Done' });
  expect(send('9:31', 'milk').at(-1)).toEqual({ role: 'tool', content: `Done\n\n${reminder('cart', 'milk')}` });
});

test('no user message follows the output of a tool, which would drop the reasoning', () => {
  const input = [user('Hi'), { type: 'function_call_output', output: 'Done' }];
  expect(withResponsesReminders({ instructions: tag('cart', 'tea'), input }).input).toEqual([
    user('Hi'),
    { type: 'function_call_output', output: `Done\n\n${reminder('cart', 'tea')}` },
  ]);
});

test("a history on the server gets reminders on the user's turns only", () => {
  const inputOf = (input) => withServerReminders({ instructions: tag('time', '9:30'), input }).input;
  const output = [{ type: 'function_call_output', output: 'Done' }];
  expect(inputOf('Hi')[0].content).toContain(reminder('time', '9:30'));
  expect(inputOf(output)).toEqual(output);
});

test("Gemini gets no text beside a function's response", () => {
  const result = { role: 'user', parts: [{ functionResponse: {} }] };
  const { contents } = withGeminiReminders({ config: { systemInstruction: tag('cart', 'tea') }, contents: [result] });
  expect(contents).toEqual([result, { role: 'user', parts: [{ text: reminder('cart', 'tea') }] }]);
});
