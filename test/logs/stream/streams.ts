// One stream of each format, beside the response that the provider would have sent whole.
const sse = (events, end = '\n') =>
  events.map((e) => `${e.type ? `event: ${e.type}${end}` : ''}data: ${JSON.stringify(e)}${end}${end}`).join('');

const delta = (index, type, fields) => ({ type: 'content_block_delta', index, delta: { type, ...fields } });
const start = (index, block) => ({ type: 'content_block_start', index, content_block: block });
const split = { ephemeral_5m_input_tokens: 0, ephemeral_1h_input_tokens: 30 };
const counts = { input_tokens: 4, cache_read_input_tokens: 2000, cache_creation: split };

export const anthropic = {
  text: sse([
    { type: 'message_start', message: { id: 'msg_1', content: [], usage: { ...counts, output_tokens: 1 } } },
    start(0, { type: 'thinking', thinking: '', signature: '' }),
    delta(0, 'thinking_delta', { thinking: 'Hm' }),
    delta(0, 'signature_delta', { signature: 'sig' }),
    { type: 'ping' },
    start(1, { type: 'text', text: '' }),
    delta(1, 'text_delta', { text: 'Grüße ' }),
    delta(1, 'text_delta', { text: '🚲' }),
    delta(1, 'citations_delta', { citation: { cited_text: 'c' } }),
    start(2, { type: 'tool_use', id: 't', name: 'get', input: {} }),
    delta(2, 'input_json_delta', { partial_json: '{"id":' }),
    delta(2, 'input_json_delta', { partial_json: '"A"}' }),
    { type: 'content_block_stop', index: 2 },
    { type: 'message_delta', delta: { stop_reason: 'tool_use' }, usage: { input_tokens: null, output_tokens: 9 } },
    { type: 'message_stop' },
  ]),
  whole: {
    id: 'msg_1',
    stop_reason: 'tool_use',
    content: [
      { type: 'thinking', thinking: 'Hm', signature: 'sig' },
      { type: 'text', text: 'Grüße 🚲', citations: [{ cited_text: 'c' }] },
      { type: 'tool_use', id: 't', name: 'get', input: { id: 'A' } },
    ],
    usage: { ...counts, output_tokens: 9 },
  },
  said: (response) => response.content[1]?.text,
};

const message = { type: 'message', role: 'assistant', content: [{ type: 'output_text', text: 'Grüße 🚲' }] };
const call = { type: 'function_call', call_id: 'c', name: 'get', arguments: '{"id":"A"}' };
const billed = { input_tokens: 2004, input_tokens_details: { cached_tokens: 2000 } };

export const responses = {
  text: sse([
    { type: 'response.created', response: { id: 'resp_1', status: 'in_progress', output: [], usage: null } },
    { type: 'response.output_item.added', output_index: 0, item: { ...message, content: [] } },
    { type: 'response.output_text.delta', output_index: 0, delta: 'Grüße ' },
    { type: 'response.output_text.delta', output_index: 0, delta: '🚲' },
    { type: 'response.output_item.done', output_index: 0, item: message },
    { type: 'response.output_item.added', output_index: 1, item: { ...call, arguments: '' } },
    { type: 'response.function_call_arguments.delta', output_index: 1, delta: call.arguments },
    { type: 'response.output_item.done', output_index: 1, item: call },
    { type: 'response.completed', response: { id: 'resp_1', status: 'completed', output: [], usage: billed } },
  ]),
  whole: { id: 'resp_1', status: 'completed', output: [message, call], usage: billed },
  said: (response) => response.output[0]?.content[0]?.text,
};

const chunk = (delta, finish = null) => ({
  id: 'c1',
  usage: null,
  choices: [{ index: 0, delta, finish_reason: finish }],
});
const tool = (id, text) => ({ id, type: 'function', function: { name: 'get', arguments: text } });

export const chat = {
  text: `: waiting\n\n${sse([
    chunk({ role: 'assistant', content: 'Grüße ' }),
    chunk({ role: 'assistant', content: '🚲' }),
    chunk({ content: null, tool_calls: [{ index: 0, ...tool('a', '{"id"') }] }),
    chunk({ tool_calls: [{ index: 1, ...tool('b', '{}') }] }),
    chunk({ tool_calls: [{ index: 0, id: '', function: { arguments: ':"A"}' } }] }),
    chunk({}, 'tool_calls'),
    { id: 'c1', choices: [], usage: { prompt_tokens: 2004 } },
  ])}data: [DONE]\n\n`,
  whole: {
    id: 'c1',
    object: 'chat.completion',
    usage: { prompt_tokens: 2004 },
    choices: [
      {
        index: 0,
        finish_reason: 'tool_calls',
        message: { role: 'assistant', content: 'Grüße 🚲', tool_calls: [tool('a', '{"id":"A"}'), tool('b', '{}')] },
      },
    ],
  },
  said: (response) => response.choices[0]?.message.content,
};

const candidate = (parts, more) => ({ candidates: [{ content: { role: 'model', parts }, ...more }] });
const thought = { text: 'a "}" \\', thought: true };
const signed = { functionCall: { name: 'get', args: { id: 'A' } }, thoughtSignature: 'sig' };
const usageMetadata = { promptTokenCount: 2004, cachedContentTokenCount: 2000 };
const chunks = [
  { ...candidate([thought]), usageMetadata: { promptTokenCount: 2004 } },
  candidate([{ text: 'Grüße ' }]),
  candidate([{ text: '🚲' }, signed]),
  { ...candidate([{ text: '' }], { finishReason: 'STOP' }), usageMetadata },
];

export const gemini = {
  text: sse(chunks, '\r\n'),
  whole: { ...candidate([thought, { text: 'Grüße 🚲' }, signed], { finishReason: 'STOP' }), usageMetadata },
  said: (response) => response.candidates[0].content.parts[1]?.text,
};

export const geminiArray = { ...gemini, text: JSON.stringify(chunks, null, 1) };
