import { expect, test } from 'vitest';
import { converse, invoke } from '../../../src/capture/offline/bedrock';
import { interactions } from '../../../src/capture/offline/interactions';
import { ollamaChat, ollamaGenerate } from '../../../src/capture/offline/ollama';
import { assembleBytes } from '../../../src/logs/stream/assemble';
import { encodeMessage } from '../../../src/logs/stream/event-stream';

const wire = ({ framing }, events) => Buffer.concat(events.map((event) => Buffer.from(framing.frame(event))));
const DIALECTS = Object.entries({ converse, invoke, interactions, ollamaChat, ollamaGenerate });

test.each(DIALECTS)('a stream of %s gives the whole reply, and no cut of it throws', (_name, dialect) => {
  for (const reply of [{ text: 'Grüße 🚲' }, { tool: 'get_order', input: { id: 'A-1' } }]) {
    const whole = dialect.write(reply, { id: '1', model: 'm' });
    const bytes = wire(dialect, dialect.events(whole));
    expect(assembleBytes(bytes)).toEqual(whole);
    for (let end = 0; end < bytes.length; end++) assembleBytes(bytes.subarray(0, end));
  }
});

test("joins Converse's deltas, and keeps its usage and its errors", () => {
  const delta = (contentBlockIndex, delta) => ({ contentBlockDelta: { contentBlockIndex, delta, p: 'abc' } });
  const usage = { inputTokens: 3, cacheReadInputTokens: 2000 };
  const start = wire(converse, [
    { messageStart: { role: 'assistant' } },
    delta(0, { reasoningContent: { text: 'Hm' } }),
    delta(0, { reasoningContent: { signature: 's' } }),
    delta(1, { text: 'Hel' }),
    delta(1, { text: 'lo' }),
  ]);
  const content = [{ reasoningContent: { reasoningText: { text: 'Hm', signature: 's' } } }, { text: 'Hello' }];
  const output = { message: { role: 'assistant', content } };
  expect(assembleBytes(Buffer.concat([start, wire(converse, [{ metadata: { usage, p: 'a' } }])]))).toEqual({
    output,
    usage,
  });
  const refusal = encodeMessage({
    headers: { ':exception-type': 'throttlingException' },
    payload: Buffer.from('{"message":"Slow"}'),
  });
  expect(assembleBytes(Buffer.concat([start, refusal]))).toEqual({
    output,
    error: { type: 'throttlingException', message: 'Slow' },
  });
});

test("joins Ollama's lines, and keeps the counts of the last", () => {
  const line = (content, more) => ({ model: 'm', message: { role: 'assistant', content }, done: false, ...more });
  const end = { done: true, prompt_eval_count: 9 };
  expect(assembleBytes(wire(ollamaChat, [line('Hel'), line('lo'), line('', end)]))).toEqual(line('Hello', end));
});

test("joins an interaction's thought and text, and keeps its usage", () => {
  const delta = (index, delta) => ({ event_type: 'step.delta', index, delta });
  const text = (text) => ({ type: 'text', text });
  const events = [
    { event_type: 'interaction.created', interaction: { id: 'a' } },
    { event_type: 'step.start', index: 0, step: { type: 'thought' } },
    delta(0, { type: 'thought_summary', content: text('Hm') }),
    delta(0, { type: 'thought_signature', signature: 's' }),
    { event_type: 'step.start', index: 1, step: { type: 'model_output' } },
    delta(1, text('Hel')),
    delta(1, text('lo')),
    { event_type: 'interaction.completed', interaction: { usage: { total_cached_tokens: 7 } } },
  ];
  expect(assembleBytes(wire(interactions, events))).toEqual({
    id: 'a',
    usage: { total_cached_tokens: 7 },
    steps: [
      { type: 'thought', summary: [text('Hm')], signature: 's' },
      { type: 'model_output', content: [text('Hello')] },
    ],
  });
});

test.each([[['Hel', 'lo', '']], [['Hel', 'Hello', 'Hello']]])("reads DashScope's pieces %j", (pieces) => {
  const events = pieces.map((content, n) => ({
    output: { choices: [{ message: { content } }] },
    usage: { output_tokens: n },
  }));
  expect(assembleBytes(wire(interactions, events))).toMatchObject({
    output: { choices: [{ message: { content: 'Hello' } }] },
    usage: { output_tokens: 2 },
  });
});

test("unwraps and joins Code Assist's chunks", () => {
  const chunk = (text) => ({
    response: { candidates: [{ content: { parts: [{ text }] } }], usageMetadata: { promptTokenCount: 5 } },
  });
  expect(assembleBytes(wire(interactions, [chunk('Hel'), chunk('lo')]))).toEqual(chunk('Hello'));
});
