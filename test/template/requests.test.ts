import { expect, test } from 'vitest';
import { fromAnthropic } from '../../src/template/requests/anthropic';
import { fromOpenaiChat } from '../../src/template/requests/openai-chat';
import { fromOpenaiResponses } from '../../src/template/requests/openai-responses';
import { AS_SENT, bodyOf } from '../../src/template/reshape';

const parameters = { type: 'object' };
const tool = { name: 'weigh', description: 'Weighs a parcel.' };
const call = { type: 'function', function: { name: 'weigh', arguments: '{"id":7}' }, id: 'c1' };
const EXPECTED = {
  messages: [
    { role: 'system', content: 'Be brief.' },
    { role: 'user', content: 'How heavy?' },
    { role: 'assistant', content: '', reasoning_content: 'Ask the scale.', tool_calls: [call] },
    { role: 'tool', content: '2 kg', tool_call_id: 'c1' },
  ],
  tools: [{ type: 'function', function: { ...tool, parameters } }],
};

const shaped = (conversation) => bodyOf(conversation, { ...AS_SENT, content: 'string' });

test('a chat request loses the fields that an engine does not keep', () => {
  const [system, user, assistant, result] = EXPECTED.messages;
  const messages = [system, user, { ...assistant, content: null, refusal: null }, result];
  const tools = [{ type: 'function', function: { strict: true, parameters, ...tool } }];
  expect(JSON.stringify(shaped(fromOpenaiChat({ messages, tools }, {})))).toBe(JSON.stringify(EXPECTED));
});

test('the Messages API becomes the same chat', () => {
  const request = {
    system: ['Be ', 'brief.'].map((text) => ({ type: 'text', text })),
    tools: [{ ...tool, input_schema: parameters }],
    messages: [
      { role: 'user', content: 'How heavy?' },
      {
        role: 'assistant',
        content: [
          { type: 'thinking', thinking: 'Ask the scale.' },
          { type: 'tool_use', id: 'c1', name: 'weigh', input: { id: 7 } },
        ],
      },
      {
        role: 'user',
        content: [{ type: 'tool_result', tool_use_id: 'c1', content: [{ type: 'text', text: '2 kg' }] }],
      },
    ],
  };
  const conversation = fromAnthropic(request, {});
  expect(shaped(conversation)).toEqual(EXPECTED);
  expect(conversation.messages.map(({ path }) => path)).toEqual([
    'system',
    'messages[0]',
    'messages[1]',
    'messages[2]',
  ]);
});

test('the Responses API becomes the same chat', () => {
  const request = {
    instructions: 'Be brief.',
    tools: [{ type: 'web_search' }, { type: 'function', ...tool, parameters }],
    input: [
      { role: 'user', content: 'How heavy?' },
      { type: 'reasoning', summary: [], content: [{ type: 'reasoning_text', text: 'Ask the scale.' }] },
      { type: 'function_call', call_id: 'c1', name: 'weigh', arguments: '{"id":7}' },
      { type: 'function_call_output', call_id: 'c1', output: '2 kg' },
    ],
  };
  expect(shaped(fromOpenaiResponses(request, {}))).toEqual(EXPECTED);
});
