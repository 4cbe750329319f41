import { asArray, asObject, asString, isObject } from '../../core/json';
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

  write(reply, { id, model, usage = {} }) {
    const [block, empty, delta] =
      'text' in reply
        ? [{ type: 'text', text: reply.text }, { text: '' }, { type: 'text_delta', text: reply.text }]
        : [
            { type: 'tool_use', id: `toolu_${id}`, name: reply.tool, input: reply.input },
            { input: {} },
            { type: 'input_json_delta', partial_json: JSON.stringify(reply.input) },
          ];
    const stop = { stop_reason: 'text' in reply ? 'end_turn' : 'tool_use', stop_sequence: null };
    const message = { id: `msg_${id}`, type: 'message', role: 'assistant', model, usage };
    return {
      whole: { ...message, content: [block], ...stop },
      events: [
        { type: 'message_start', message: { ...message, content: [], stop_reason: null, stop_sequence: null } },
        { type: 'content_block_start', index: 0, content_block: { ...block, ...empty } },
        { type: 'content_block_delta', index: 0, delta },
        { type: 'content_block_stop', index: 0 },
        { type: 'message_delta', delta: stop, usage },
        { type: 'message_stop' },
      ],
    };
  },
};
