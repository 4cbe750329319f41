import { describe, expect, test } from 'vitest';
import {
  analyse,
  claude,
  conversation,
  history,
  last,
  MARK,
  prose,
  responses,
  RULES,
  text,
  tool,
  TOOLS,
  user,
} from '../builder';

const LONG = prose('long', 450);
const plain = (n) => history(n).map(({ role, content }) => [role, content[0].text]);

const FORMATS = {
  'Anthropic on Bedrock': {
    url: 'https://bedrock-runtime.us-east-1.amazonaws.com/model/us.anthropic.claude-sonnet-4-5-20250929-v1%3A0/invoke',
    model: 'us.anthropic.claude-sonnet-4-5-20250929-v1:0',
    path: 'system[0].text',
    request: (n, system) => ({
      ...claude({ system, messages: history(n) }),
      model: undefined,
      anthropic_version: 'bedrock-2023-05-31',
    }),
  },
  'Anthropic on Vertex': {
    url: 'https://us-east5-aiplatform.googleapis.com/v1/projects/p/locations/us-east5/publishers/anthropic/models/claude-sonnet-4-6:streamRawPredict',
    model: 'claude-sonnet-4-6',
    path: 'system[0].text',
    request: (n, system) => ({
      ...claude({ system, messages: history(n) }),
      model: undefined,
      anthropic_version: 'vertex-2023-10-16',
    }),
  },
  Responses: {
    model: 'gpt-5.6-terra',
    path: 'instructions',
    request: (n, instructions) => responses({ instructions, messages: history(n) }),
  },
  'Chat Completions': {
    model: 'gpt-4.1',
    path: 'messages[0].content',
    request: (n, system) => ({
      model: 'gpt-4.1',
      messages: [['system', system], ...plain(n)].map(([role, content]) => ({ role, content })),
    }),
  },
  Gemini: {
    url: 'https://generativelanguage.googleapis.com/v1beta/models/gemini-3.8-flash:generateContent',
    model: 'gemini-3.8-flash',
    path: 'system_instruction.parts[0].text',
    request: (n, system) => ({
      system_instruction: { parts: [{ text: system }] },
      contents: plain(n).map(([role, words]) => ({ role: role === 'user' ? role : 'model', parts: [{ text: words }] })),
    }),
  },
  Converse: {
    url: 'https://bedrock-runtime.us-east-1.amazonaws.com/model/us.anthropic.claude-sonnet-4-6/converse',
    model: 'us.anthropic.claude-sonnet-4-6',
    path: 'system[0].text',
    request: (n, system) => ({
      system: [{ text: system }, { cachePoint: { type: 'default' } }],
      messages: plain(n).map(([role, words], i, all) => ({
        role,
        content: [{ text: words }, ...(i === all.length - 1 ? [{ cachePoint: { type: 'default' } }] : [])],
      })),
    }),
  },
};

describe.each(Object.entries(FORMATS))('%s', (_, { url, model, path, request }) => {
  test('a healthy turn hits, and an edit is found at its place', () => {
    const systems = [`Mode: ask\n${LONG}`, `Mode: ask\n${LONG}`, `Mode: act\n${LONG}`];
    const { turns } = analyse(systems.map((system, i) => ({ url, request: request(i + 1, system) })));
    expect(turns[1]).toMatchObject({ model, verdict: 'hit', parent: 1, mismatch: null });
    expect(turns[2]).toMatchObject({ verdict: 'miss', parent: 2, mismatch: { layer: 'system', path, offset: 7 } });
  });

  test('is told from the body alone', () => {
    expect(last([request(1, `a${LONG}`), request(2, `b${LONG}`)]).mismatch).toMatchObject({
      layer: 'system',
      path,
      offset: 0,
    });
  });
});

const secondWith = (before, after) =>
  last([
    claude({ messages: [user(before, 'Look.')] }),
    claude({ messages: [user(after, 'Look.'), ...history(2).slice(1)] }),
  ]);

test('unknown block types and fields are compared', () => {
  expect(secondWith({ type: 'hologram', depth: 1 }, { type: 'hologram', depth: 2 }).mismatch.path).toBe(
    'messages[0].content[0].depth',
  );
  expect(secondWith(text('Hi.'), { ...text('Hi.'), tone: 'warm' }).mismatch.path).toBe('messages[0].content[0].tone');
});

test('an image compares by hash, and its bytes stay out of the report', () => {
  const image = (byte) => ({
    type: 'image',
    source: { type: 'base64', media_type: 'image/png', data: `${'A'.repeat(4000)}${byte}` },
  });
  expect(secondWith(image('B'), image('B')).mismatch).toBeNull();
  const turn = secondWith(image('B'), image('C'));
  expect(turn).toMatchObject({
    cause: 'history-rewritten',
    mismatch: { path: 'messages[0].content[0].source.data', offset: 4000 },
  });
  expect(JSON.stringify(turn)).not.toContain('AAAA');
});

test('a string and one text block are the same, also inside a tool result', () => {
  const result = (content) => ({ type: 'tool_result', tool_use_id: 't', content });
  expect(secondWith(result('ok'), result([text('ok')])).mismatch).toBeNull();
  expect(
    last(
      conversation(2, (n) => ({ ...MARK, system: n === 1 ? [text(RULES)] : undefined })).map((one, i) =>
        i ? { ...one, system: RULES } : one,
      ),
    ).verdict,
  ).toBe('hit');
});

test('a schema may own a property named cache_control', () => {
  const schema = (type) => tool('set', { input_schema: { type: 'object', properties: { cache_control: { type } } } });
  const turn = last(conversation(2, (n) => ({ tools: [schema(n === 1 ? 'string' : 'object'), ...TOOLS] })));
  expect(turn.mismatch.path).toBe('tools[0].input_schema.properties.cache_control.type');
});

test("Claude Code's billing block is left out on Anthropic's endpoint only", () => {
  const requests = conversation(2, (n) => ({
    system: [text(`x-anthropic-billing-header: cch=${n}`), { ...text(RULES), ...MARK }],
  }));
  const verdictAt = (url) => last(requests.map((request) => ({ url, request }))).verdict;
  expect(verdictAt('https://api.anthropic.com/v1/messages')).toBe('hit');
  expect(verdictAt('http://localhost:8080/v1/messages')).toBe('miss');
});

test('counting tokens is no turn', () => {
  expect(
    analyse([{ url: 'https://api.anthropic.com/v1/messages/count_tokens?beta=true', request: claude() }]).turns,
  ).toEqual([]);
});

test.each([
  [{ usage: { input_tokens: 5, cache_read_input_tokens: 900, cache_creation_input_tokens: 95 } }, 900, 95],
  [{ usage: { inputTokens: 5, cacheReadInputTokens: 900, cacheWriteInputTokens: 95 } }, 900, 95],
  [{ usage: { input_tokens: 1000, input_tokens_details: { cached_tokens: 900, cache_write_tokens: 95 } } }, 900, 95],
  [{ usage: { prompt_tokens: 1000, prompt_tokens_details: { cached_tokens: 900 } } }, 900, null],
  [{ usage: { prompt_tokens: 1000, prompt_cache_hit_tokens: '900' } }, 900, null],
  [{ usageMetadata: { promptTokenCount: 1000 } }, 0, null],
  [{ usage: { prompt_tokens: 1000, prompt_tokens_details: null } }, null, null],
])('reads %j as a prompt of 1,000 tokens', (response, read, written) => {
  expect(last([{ request: claude(), response }]).tokens).toMatchObject({ prompt: 1000, read, written });
});

test('absent usage is unknown, not zero', () => {
  expect(last([{ request: claude(), response: { usage: {} } }])).toMatchObject({
    basis: 'estimated',
    tokens: { read: null, written: null },
  });
});

test('the index that a stream leaves on a tool call is no part of the prompt', () => {
  const request = (more) => ({
    model: 'gpt-4o',
    messages: [
      { role: 'user', content: 'Go.' },
      {
        role: 'assistant',
        tool_calls: [{ id: 'c1', type: 'function', function: { name: 'go', arguments: '{}' }, ...more }],
      },
      { role: 'tool', tool_call_id: 'c1', content: 'Gone.' },
    ],
  });
  const next = request({});
  next.messages.push({ role: 'assistant', content: 'Done.' }, { role: 'user', content: 'Thanks.' });
  expect(last([request({ index: 0 }), next])).toMatchObject({ parent: 1, mismatch: null });
});
