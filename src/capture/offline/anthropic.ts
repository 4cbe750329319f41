import { asArray, asObject, asString, isObject, type JsonObject } from '../../core/base/json';
import { SERVER_SENT_EVENTS, type Dialect } from './dialect';
import { sinceModel, textOf } from './script';

export const anthropic: Dialect = {
  path: /(?:\/messages|:rawPredict|:streamRawPredict)$/,
  framing: SERVER_SENT_EVENTS,

  read(request) {
    const newest = sinceModel(request.messages, (message) => message.role === 'assistant');
    const blocks = newest.flatMap((message) => asArray(message.content)).filter(isObject);
    return {
      tools: asArray(request.tools)
        .map(asObject)
        .map((tool) => ({ name: asString(tool.name) ?? '', schema: asObject(tool.input_schema) })),
      question: textOf(newest.filter((message) => message.role === 'user').map((message) => message.content ?? '')),
      results: blocks.filter((block) => block.type === 'tool_result').map((block) => textOf(block.content)),
    };
  },

  write(reply, { id, model, usage = {}, thinks }) {
    const block =
      'text' in reply
        ? { type: 'text', text: reply.text }
        : { type: 'tool_use', id: `toolu_${id}`, name: reply.tool, input: reply.input, caller: { type: 'direct' } };
    const stop = { stop_reason: 'text' in reply ? 'end_turn' : 'tool_use', stop_sequence: null, stop_details: null };
    const content = thinks ? [{ type: 'thinking', thinking: '', signature: `offline${id}` }, block] : [block];
    return { id: `msg_${id}`, type: 'message', role: 'assistant', model, usage, content, ...stop };
  },

  events(whole) {
    const { stop_reason, stop_sequence, usage } = whole;
    return [
      { type: 'message_start', message: { ...whole, content: [], stop_reason: null, stop_sequence: null } },
      ...asArray(whole.content).flatMap((block, index) => {
        const [empty, ...deltas] = piecesOf(asObject(block));
        return [
          { type: 'content_block_start', index, content_block: { ...asObject(block), ...empty } },
          ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
          { type: 'content_block_stop', index },
        ];
      }),
      { type: 'message_delta', delta: { stop_reason, stop_sequence }, usage },
      { type: 'message_stop' },
    ];
  },

  error: (message) => ({ type: 'error', error: { type: 'invalid_request_error', message } }),
};

/** The fields with which a block starts empty, then the deltas that fill them. */
function piecesOf({ type, text, thinking, signature, input, citations, content }: JsonObject): JsonObject[] {
  if (input !== undefined) return [{ input: {} }, { type: 'input_json_delta', partial_json: JSON.stringify(input) }];
  if (type === 'compaction') return [{ content: '' }, { type: 'compaction_delta', content }];
  if (type === 'thinking') {
    return [
      { thinking: '', signature: '' },
      { type: 'thinking_delta', thinking },
      { type: 'signature_delta', signature },
    ];
  }
  if (type !== 'text') return [{}];
  const cited = asArray(citations).map((citation) => ({ type: 'citations_delta', citation }));
  return [{ text: '', ...(cited.length > 0 && { citations: [] }) }, ...cited, { type: 'text_delta', text }];
}
