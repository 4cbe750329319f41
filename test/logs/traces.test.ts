import { appendFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { folderWith, readerOf, readText, turnsOf } from './folder';
import { chatMessages, EXPECTED, genAiMessages, history, MODEL, SCHEMA, TURNS, wireBody } from './harbour';
import { jsonl, text } from './samples';

const json = JSON.stringify;
const counts = ({ prompt, read, written }) => ({
  'gen_ai.operation.name': 'chat',
  'gen_ai.request.model': MODEL,
  'gen_ai.usage.input_tokens': prompt,
  'gen_ai.usage.cache_read.input_tokens': read,
  'gen_ai.usage.cache_write.input_tokens': written,
});
const genAi = (turn) => ({
  ...counts(turn),
  'gen_ai.system_instructions': json([{ type: 'text', content: turn.system }]),
  'gen_ai.input.messages': json(genAiMessages(turn)),
  'gen_ai.tool.definitions': json([{ type: 'function', name: 'tide', parameters: SCHEMA }]),
});
const flattened = (prefix, value) =>
  typeof value === 'object'
    ? Object.assign({}, ...Object.entries(value).map(([key, inner]) => flattened(`${prefix}.${key}`, inner)))
    : { [prefix]: value };
const openInference = ({ prompt, read, written }) => ({
  'openinference.span.kind': 'LLM',
  'llm.model_name': MODEL,
  ...flattened('llm.token_count', { prompt, prompt_details: { cache_read: read, cache_write: written } }),
});

const CONVENTIONS = {
  GenAI: genAi,
  'GenAI with input that leaves out cached tokens': (turn) => ({ ...genAi(turn), 'gen_ai.usage.input_tokens': 3 }),
  OpenInference: (turn) => ({ ...openInference(turn), 'input.value': json(wireBody(turn)) }),
  'OpenInference with no body': (turn) => ({
    ...openInference(turn),
    ...flattened(
      'llm.input_messages',
      chatMessages(turn).map(({ tool_calls = [], ...message }) => ({
        message: { ...message, tool_calls: tool_calls.map((tool_call) => ({ tool_call })) },
      })),
    ),
  }),
  OpenLLMetry: (turn) => ({
    ...counts(turn),
    ...flattened(
      'gen_ai.prompt',
      chatMessages(turn).map(({ tool_calls = [], ...message }) => ({
        ...message,
        tool_calls: tool_calls.map((call) => ({ id: call.id, ...call.function })),
      })),
    ),
    ...flattened('llm.request.functions', [{ name: 'tide', parameters: json(SCHEMA) }]),
  }),
  'AI SDK': (turn) => ({
    'ai.operationId': 'ai.streamText.doStream',
    'ai.model.id': MODEL,
    'ai.prompt.messages': json([
      { role: 'system', content: turn.system },
      ...history(
        turn,
        (role, words) => ({ role, content: [text(words)] }),
        {
          role: 'assistant',
          content: [{ type: 'tool-call', toolCallId: 't', toolName: 'tide', input: { port: 'Brest' } }],
        },
        { role: 'tool', content: [{ type: 'tool-result', toolCallId: 't', output: { type: 'text', value: '12:00' } }] },
      ),
    ]),
    ...flattened('ai.usage', {
      inputTokens: turn.prompt,
      inputTokenDetails: { cacheReadTokens: turn.read, cacheWriteTokens: turn.written },
    }),
  }),
};

const otlp = ({ id, start }, attributes, more = {}) => {
  const pairs = Object.entries(attributes).map(([key, value]) => ({
    key,
    value: typeof value === 'number' ? { intValue: String(value) } : { stringValue: value },
  }));
  const span = { traceId: 'a', spanId: id, startTimeUnixNano: `${start}000000`, attributes: pairs, ...more };
  return { resourceSpans: [{ scopeSpans: [{ scope: { name: 'x' }, spans: [span] }] }] };
};

test.each(Object.entries(CONVENTIONS))('reads spans in the convention %s', async (_, attributesOf) => {
  const log = jsonl(TURNS.map((turn) => otlp(turn, attributesOf(turn))));
  expect(await turnsOf({ log })).toEqual(EXPECTED);
  const layers = ({ messages }) =>
    messages.map(({ role, content }) => [role, content[0].type ?? 'text', content[0].input]);
  expect(layers((await readText(log)).exchanges[2].request)).toEqual(layers(wireBody(TURNS[2])));
});

test("reads Jaeger's and Tempo's files", async () => {
  const spans = TURNS.map((turn) => ({
    traceID: 'a',
    spanID: turn.id,
    startTime: turn.start * 1000,
    tags: Object.entries(genAi(turn)).map(([key, value]) => ({ key, value })),
  }));
  expect(await turnsOf({ log: json({ data: [{ traceID: 'a', spans }] }, null, 2) })).toEqual(EXPECTED);
  const batches = TURNS.map((turn) => ({ resource: {}, ...otlp(turn, genAi(turn)).resourceSpans[0] }));
  expect(await turnsOf({ log: json({ batches }) })).toEqual(EXPECTED);
});

const outer = TURNS.map((turn) => otlp({ ...turn, id: `outer${turn.id}` }, genAi(turn), { parentSpanId: 'agent' }));
const inner = TURNS.map((turn) => otlp(turn, counts(turn), { parentSpanId: `outer${turn.id}` }));

test('nested spans of one call count once, in whichever files they lie, and so does a span that holds their sums', async () => {
  const agent = otlp({ ...TURNS[0], id: 'agent' }, counts({ prompt: 7669, read: 2500, written: 5160 }));
  expect(await turnsOf({ a: jsonl([...outer, agent]), b: jsonl(inner), copy: jsonl(inner) })).toEqual(EXPECTED);
});

test.each([
  ['inner', inner, outer],
  ['outer', outer, inner],
])('a call counts once when its %s span is written first', async (_, first, second) => {
  const path = folderWith({ log: jsonl(first) })('log');
  const { reader, seen } = readerOf([path], { live: true });
  await reader.read();
  appendFileSync(path, jsonl(second));
  await reader.read();
  expect(seen.exchanges.map(({ request }) => request.messages.length)).toEqual([1, 3, 5]);
});

test('what an exporter cut short or dropped is missing, and is not compared', async () => {
  const [turn] = TURNS;
  const cut = { ...genAi(turn), 'gen_ai.input.messages': json(genAiMessages(turn)).slice(0, 30) };
  const capped = otlp(TURNS[1], CONVENTIONS.OpenLLMetry(TURNS[1]), { droppedAttributesCount: 4 });
  const { exchanges } = await readText(jsonl([otlp(turn, cut), capped]));
  expect(exchanges.map(({ missing }) => missing)).toEqual([['messages'], ['tools', 'system', 'messages']]);
});

test('a log that drops markers is never blamed for having none', async () => {
  const log = jsonl(TURNS.slice(0, 2).map((turn) => otlp(turn, genAi({ ...turn, read: 0, written: 0 }))));
  expect((await turnsOf({ log }))[1]).toEqual([1, 2563, 0, 'unexplained']);
});

test("reads Langfuse's observations from its API, inside a trace, and from an export", async () => {
  const observations = TURNS.map((turn) => ({
    id: turn.id,
    traceId: 'a',
    type: 'GENERATION',
    startTime: new Date(turn.start).toJSON(),
    model: MODEL,
    input: json({ messages: chatMessages(turn), tools: [] }),
    usageDetails: { input: 3, input_cached_tokens: turn.read, input_cache_creation: turn.written },
  }));
  const exported = observations.map(({ traceId, startTime, model, usageDetails, ...rest }) => ({
    ...rest,
    trace_id: traceId,
    start_time: startTime.replace('T', ' ').replace('Z', '000'),
    provided_model_name: model,
    usage_details: usageDetails,
  }));
  for (const log of [
    json({ data: observations }),
    json({ id: 'a', input: wireBody(TURNS[0]), observations }),
    jsonl(exported),
  ]) {
    expect(await turnsOf({ log })).toEqual(EXPECTED);
  }
});

test('a generation that came to Langfuse by OpenTelemetry has its system prompt and tools in its metadata', async () => {
  const observations = TURNS.map((turn) => ({
    id: turn.id,
    traceId: 'a',
    type: 'GENERATION',
    startTime: new Date(turn.start).toJSON(),
    model: MODEL,
    input: json(genAiMessages(turn)),
    metadata: json({ attributes: genAi(turn) }),
    usageDetails: { input: 3, input_cached_tokens: turn.read, input_cache_creation: turn.written },
  }));
  expect(await turnsOf({ log: jsonl(observations) })).toEqual(EXPECTED);
  expect((await readText(jsonl(observations))).exchanges[0].missing).toBeUndefined();
});

test("reads LangSmith's runs, with LangChain's messages", async () => {
  const lc = (name, kwargs) => ({
    lc: 1,
    type: 'constructor',
    id: ['langchain', 'messages', `${name}Message`],
    kwargs,
  });
  const runs = TURNS.map((turn) => ({
    id: turn.id,
    run_type: 'llm',
    start_time: new Date(turn.start).toUTCString(),
    extra: { metadata: { ls_model_name: MODEL } },
    inputs: {
      messages: [
        [
          lc('System', { content: turn.system }),
          ...history(
            turn,
            (role, content) => lc(role === 'user' ? 'Human' : 'AI', { content }),
            lc('AI', { content: '', tool_calls: [{ id: 't', name: 'tide', args: { port: 'Brest' } }] }),
            lc('Tool', { content: '12:00', tool_call_id: 't' }),
          ),
        ],
      ],
    },
    prompt_tokens: turn.prompt,
    prompt_token_details: { cache_read: turn.read, cache_creation: turn.written },
  }));
  for (const log of [
    jsonl(runs),
    json({ runs }),
    json({ id: 'a', run_type: 'chain', inputs: wireBody(TURNS[0]), child_runs: runs }),
  ]) {
    expect(await turnsOf({ log })).toEqual(EXPECTED);
  }
});

test('what looks like a model call and is of no known kind is named, unless a call lies inside it', async () => {
  const odd = (turn, more) => otlp(turn, { ...genAi(turn), 'gen_ai.operation.name': 'converse' }, more);
  const spans = [odd(TURNS[0]), odd(TURNS[1]), otlp(TURNS[2], genAi(TURNS[2]), { parentSpanId: TURNS[1].id })];
  const step = { id: 'a', traceId: 'a', startTime: '2026-05-01T09:00:00Z', model: MODEL, usageDetails: { input: 3 } };
  const run = { id: 'a', run_type: 'converse', inputs: wireBody(TURNS[0]) };
  for (const records of [spans, [{ ...step, type: 'converse' }], [run]]) {
    expect((await readText(jsonl(records))).skipped).toMatchObject([
      { line: 1, isHole: true, reason: expect.stringMatching(/^looks like a model call, but its kind .converse./) },
    ]);
  }
});

test('a count that is no number is named, and the other spans are read', async () => {
  const spans = TURNS.map((turn, i) => otlp(turn, counts(i ? turn : { ...turn, prompt: '2,503' })).resourceSpans[0]);
  const { exchanges, skipped } = await readText(json({ resourceSpans: spans }));
  expect(exchanges).toHaveLength(2);
  expect(skipped).toMatchObject([{ isHole: true, reason: expect.stringContaining('2,503') }]);
});

const padded = (turn) => ({ ...genAi(turn), padding: 'x'.repeat(1_500_000) });
const jaegerSpans = TURNS.map((turn) => ({
  traceID: 'a',
  spanID: turn.id,
  startTime: turn.start * 1000,
  tags: Object.entries(padded(turn)).map(([key, value]) => ({ key, value })),
}));
const scopeSpans = [
  {
    scope: { name: 'x' },
    spans: TURNS.flatMap((turn) => otlp(turn, padded(turn)).resourceSpans[0].scopeSpans[0].spans),
  },
];

test.each([
  ['Jaeger', { data: [{ traceID: 'a', spans: jaegerSpans, processes: {} }], total: 0 }],
  ['Tempo', { batches: [{ resource: {}, scopeSpans }] }],
  ["Tempo's second API", { trace: { resourceSpans: [{ resource: {}, scopeSpans }] } }],
])('a large export of %s is read span by span, so a cut one keeps its whole spans', async (_, exported) => {
  expect(await turnsOf({ log: json(exported, null, 1) })).toEqual(EXPECTED);
  const log = json(exported);
  for (const end of [4_000_000, log.lastIndexOf(',{"trace')]) {
    const { exchanges, skipped } = await readText(log.slice(0, end));
    expect(exchanges).toHaveLength(2);
    expect(skipped).toMatchObject([{ isHole: true, reason: expect.stringContaining('cut short') }]);
  }
});

test('LangSmith runs with no id stay apart on one line', async () => {
  const run = (content) => ({ run_type: 'llm', inputs: { model: 'gpt-4o', messages: [{ role: 'user', content }] } });
  expect((await readText(JSON.stringify([run('High tide?'), run('Low tide?')]))).exchanges).toHaveLength(2);
});
