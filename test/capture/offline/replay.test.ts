import { createAnthropic } from '@ai-sdk/anthropic';
import { createOpenAI } from '@ai-sdk/openai';
import Anthropic from '@anthropic-ai/sdk';
import { streamText } from 'ai';
import OpenAI from 'openai';
import { expect, onTestFinished, test } from 'vitest';
import { startOfflineProvider } from '../../../src/capture/offline/provider';
import { RecordedAnswers } from '../../../src/capture/offline/replay';
import { assembleBytes } from '../../../src/logs/stream/assemble';
import { assistant, billed, claude, sessionOf, text, user } from '../../core/builder';
import { send } from '../harness';

const replayOf = (items) => new RecordedAnswers('log.jsonl', sessionOf(items).turns());
const said = (id, ...content) => ({ id, content, ...billed(100, 200) });
const call = (id) => ({ type: 'tool_use', id, name: 'refund', input: { usage: 7 } });
const result = (id, content = 'Done.') => user({ type: 'tool_result', tool_use_id: id, content });

async function serve(items) {
  const provider = await startOfflineProvider(replayOf(items));
  onTestFinished(provider.stop);
  return provider.origin;
}

test('follows parallel tool loops in any order, with another system prompt, reminders and other results', () => {
  const loop = (order, id, output?, ...more) => [
    user(`Refund order ${order}.`, ...more),
    assistant(call(id)),
    result(id, output),
  ];
  const replay = replayOf(
    [1, 2].flatMap((order) => [
      {
        request: claude({ messages: loop(order, `c${order}`).slice(0, 1) }),
        response: said(`ask${order}`, call(`c${order}`)),
      },
      { request: claude({ messages: loop(order, `c${order}`) }), response: said(`end${order}`, text('Refunded.')) },
    ]),
  );
  const ask = (order, length) => {
    const messages = loop(order, `c${order}`, 'Done now.', '<system-reminder>It is late.</system-reminder>');
    return replay.answer('/v1/messages', claude({ system: 'All new.', messages: messages.slice(0, length) }));
  };
  const answers = [ask(2, 1), ask(1, 1), ask(1, 3), ask(2, 3)];
  expect(answers.map(({ id }) => id)).toEqual(['ask2', 'ask1', 'end1', 'end2']);
  expect(answers[0]).toMatchObject({ content: [call('c2')], usage: { cache_read_input_tokens: 0, input_tokens: 0 } });
  expect(replay.outcome()).toEqual(['Replayed 4 turns.']);
});

test('finds a question inside new context, and says where the agent leaves the recording', () => {
  const asking = (question) => claude({ messages: [user(question)] });
  const replay = replayOf(
    ['Where is it?', 'Refund order 1.'].map((q) => ({ request: asking(q), response: said(q, text('Yes.')) })),
  );
  expect(replay.answer('/v1/messages', asking('Parcels take a week.\n\nQuestion: Where is it?')).id).toBe(
    'Where is it?',
  );
  expect(replay.answer('/v1/messages', asking('Refund order 2.'))).toBeUndefined();
  expect(replay.outcome().join(' ')).toMatch(
    /left the recording at turn 2, after recorded turn 1.*never sent recorded turn 2/,
  );
});

test('refuses a log without responses', () => {
  expect(() => replayOf([claude()])).toThrow(/no responses/);
});

const messages = [{ role: 'user', content: 'Hi' }];
const calls = ['a', 'b'];
const RECORDED = {
  '/v1/messages': [
    { messages, system: 'Be kind.' },
    { content: [{ type: 'thinking', thinking: 'Hm.', signature: 's' }, text('Wait.'), ...calls.map(call)] },
  ],
  '/v1/chat/completions': [
    { messages },
    {
      choices: [
        {
          index: 0,
          finish_reason: 'tool_calls',
          message: {
            role: 'assistant',
            content: 'Wait.',
            tool_calls: calls.map((id) => ({ id, type: 'function', function: { name: 'refund', arguments: '{}' } })),
          },
        },
      ],
    },
  ],
  '/v1/responses': [
    { input: 'Hi' },
    {
      output: [
        { id: 'r', type: 'reasoning', summary: [{ type: 'summary_text', text: 'Hm.' }], encrypted_content: 'x' },
        {
          id: 'm',
          type: 'message',
          role: 'assistant',
          content: [{ type: 'output_text', text: 'Wait.', annotations: [] }],
        },
        ...calls.map((id) => ({
          id,
          call_id: id,
          type: 'function_call',
          name: 'refund',
          arguments: '{}',
          status: 'completed',
        })),
      ],
    },
  ],
  '/model/m/converse-stream': [
    { messages: [{ role: 'user', content: [{ text: 'Hi' }] }] },
    {
      output: {
        message: {
          role: 'assistant',
          content: [
            { reasoningContent: { reasoningText: { text: 'Hm.', signature: 's' } } },
            { text: 'Wait.' },
            { toolUse: { toolUseId: 'a', name: 'refund', input: { id: 1 } } },
          ],
        },
      },
    },
  ],
  '/v1beta/models/m:streamGenerateContent': [
    { contents: [{ parts: [{ text: 'Hi' }] }] },
    { candidates: [{ content: { role: 'model', parts: [{ text: 'Wait.' }, { functionCall: { name: 'refund' } }] } }] },
  ],
  '/v1beta/interactions': [
    { input: 'Hi' },
    {
      steps: [
        { type: 'model_output', content: [text('Wait.')] },
        { type: 'function_call', id: 'a', name: 'refund', arguments: { id: 1 } },
      ],
    },
  ],
  '/api/chat': [{ messages }, { message: { role: 'assistant', content: 'Wait.' } }],
};
const recording = (url) => ({ url, request: { model: 'm', ...RECORDED[url][0] }, response: RECORDED[url][1] });

test.each(Object.keys(RECORDED))('%s streams a recorded response whole', async (url) => {
  const { request, response } = recording(url);
  const { body } = await send((await serve([recording(url)])) + url, {
    body: JSON.stringify({ ...request, stream: true }),
  });
  expect(assembleBytes(body)).toMatchObject(response);
});

test('the official clients and the AI SDK read those streams', async () => {
  const urls = Object.keys(RECORDED).slice(0, 3);
  const origin = await serve([...urls, ...urls].map(recording));
  const [claudeRequest, chatRequest, responsesRequest] = urls.map((url) => recording(url).request);
  const options = { apiKey: 'offline', baseURL: `${origin}/v1` };
  const openai = new OpenAI(options);
  const anthropic = new Anthropic({ apiKey: 'offline', authToken: null, baseURL: origin });
  expect(await anthropic.messages.stream({ ...claudeRequest, max_tokens: 9 }).finalMessage()).toMatchObject(
    RECORDED[urls[0]][1],
  );
  expect(await openai.chat.completions.stream(chatRequest).finalChatCompletion()).toMatchObject(RECORDED[urls[1]][1]);
  expect(await openai.responses.stream(responsesRequest).finalResponse()).toMatchObject(RECORDED[urls[2]][1]);
  for (const model of [createAnthropic(options)('m'), createOpenAI(options)('m')]) {
    const stream = streamText({ model, prompt: 'Hi' });
    expect([await stream.reasoningText, await stream.text]).toEqual(['Hm.', 'Wait.']);
  }
});

test('questions that differ only in a date get their own answers, and a loose match is named', () => {
  const asking = (day) => claude({ messages: [user(`What were sales on 2026-03-0${day}?`)] });
  const replay = replayOf(
    [1, 2, 3].map((day) => ({ request: asking(day), response: said(`day${day}`, text('Good.')) })),
  );
  expect([3, 2, 9].map((day) => replay.answer('/v1/messages', asking(day)).id)).toEqual(['day3', 'day2', 'day1']);
  expect(replay.outcome()[1]).toMatch(/given at turn 3, .*2026-03-09\?” for “.*2026-03-01/);
});

test.each([
  ['cancel my booking', 'Do not cancel my booking', /left the recording at turn 1/],
  ['Cancel my booking', 'Cancel my booking only if it rains', /left the recording at turn 1/],
  ['Cancel my booking.', 'Cancel my booking. No, wait.', /at turn 1, .* also has “No, wait.”/],
  ['What is 5 + 3?', 'What is 5 - 3?', /at turn 1, .* has “What is 5 - 3\?” for “What is 5 \+ 3\?”/],
  ['cancel my booking', '[09:30] cancel my booking', /at turn 1, .* has more text around/],
])('the answer to “%s” is never given to “%s” in silence', (recorded, asked, outcome) => {
  const replay = replayOf([{ request: claude({ messages: [user(recorded)] }), response: said('a', text('Done.')) }]);
  replay.answer('/v1/messages', claude({ messages: [user(asked)] }));
  expect(replay.outcome()[1]).toMatch(outcome);
});

test('a reply names the recorded model only while the agent still asks for it', () => {
  const response = { ...said('one', text('Hello.')), model: 'claude-sonnet-4-6-20260101' };
  const answerTo = (request) => replayOf([{ request: claude(), response }]).answer('/v1/messages', request);
  expect(answerTo(claude()).model).toBe(response.model);
  expect(answerTo(claude({ model: 'claude-haiku-4-5' })).model).toBeUndefined();
});
