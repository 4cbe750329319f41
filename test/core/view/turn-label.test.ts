import { expect, test } from 'vitest';
import { labelOf } from '../../../src/core/view/turn-label';
import { assistant, chat, claude, sessionOf, user } from '../builder';

const labelFor = (request) => labelOf(sessionOf([request]).turns()[0]);
const call = (name, input) => ({ type: 'tool_use', id: name, name, input });
const result = (name) => ({ type: 'tool_result', tool_use_id: name, content: 'done' });

test.each([
  [['<system-reminder>Be brief.</system-reminder>', 'Where is\nmy parcel?'], 'Where is my parcel?'],
  [['Where is it?', '<system-reminder>Be brief.</system-reminder>'], 'Where is it?'],
  [['<task>\nFix the cart.\n</task>', '<environment_details>Tabs</environment_details>'], 'Fix the cart.'],
  [['<context>Linux</context>\n<userRequest>Say hello</userRequest>'], 'Say hello'],
  [['<ide_selection>a.js</ide_selection> Explain <b>this</b>'], 'Explain <b>this</b>'],
  [['Give me a summary of the order.'], 'Give me a summary of the order.'],
])('a message is labelled by what the user typed: %j', (parts, text) => {
  expect(labelFor(claude({ messages: [user(...parts)] }))).toEqual({ kind: 'message', text });
});

test('a result is labelled by its call, whatever the client adds to it', () => {
  const calls = assistant(call('Read', { limit: 5, file_path: 'C:\\shop\\cart.js' }), call('Bash', { command: 'ls' }));
  const messages = [user('Review it.'), calls, user(result('Read'), result('Bash'), 'Keep going.')];
  expect(labelFor(claude({ messages }))).toEqual({ kind: 'tool', text: 'Read: cart.js and 1 more', tool: 'Read' });
});

test('arguments that come as a string are read', () => {
  const tool_calls = [{ id: 'a', type: 'function', function: { name: 'get_order', arguments: '{"id":"A-1"}' } }];
  const messages = [user('Hi'), { role: 'assistant', tool_calls }, { role: 'tool', tool_call_id: 'a', content: 'ok' }];
  expect(labelFor(chat({ messages }))).toEqual({ kind: 'tool', text: 'get_order: A-1', tool: 'get_order' });
});

test.each([
  ['Your task is to create a detailed summary of the conversation so far.', 'summary'],
  ['<task-notification>done</task-notification>', 'notice'],
  ['<system-reminder>Be brief.</system-reminder>', 'none'],
])("the client's own message %j is of the kind %s", (text, kind) => {
  expect(labelFor(claude({ messages: [user('Hi'), assistant('Hello'), user(text)] })).kind).toBe(kind);
});

test('in a log without messages, the first turn is labelled by the opening question', () => {
  const request = { model: 'claude-sonnet-4-6', max_tokens: 5, messages: [] };
  const exchange = { request, missing: ['tools', 'system', 'messages'], opening: 'Tide?' };
  const session = sessionOf([
    { ...exchange, id: 'a' },
    { ...exchange, id: 'b', follows: 'a' },
  ]);
  expect(session.turns().map((turn) => labelOf(turn).text)).toEqual(['Tide?', 'No message in the log']);
});

test('words that come with a picture name the turn', () => {
  const image = { type: 'image', source: { type: 'url', url: 'https://example.com/parcel.png' } };
  const labelFor = (...parts) => labelOf(sessionOf([claude({ messages: [user(...parts)] })]).turns()[0]).text;
  expect(labelFor('Is this my parcel?', image)).toBe('Is this my parcel?');
  expect(labelFor(image)).toBe('An image or a file');
});
