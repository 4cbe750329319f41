import { asArray, asObject, asString, type JsonObject } from '../../core/json';
import { SERVER_SENT_EVENTS, type Dialect } from './dialect';
import { sinceModel, textOf, type Tool } from './script';

export const responses: Dialect = {
  path: /\/responses$/,
  framing: SERVER_SENT_EVENTS,

  read(request) {
    const newest = sinceModel(request.input, (item) => item.role === 'assistant' || item.type === 'function_call');
    return {
      tools: functions(request),
      question: asString(request.input) ?? userText(newest),
      results: newest.filter((item) => item.type === 'function_call_output').map((item) => textOf(item.output)),
    };
  },

  write(reply, { id, model, usage }) {
    const place = { item_id: `${'text' in reply ? 'msg' : 'fc'}_${id}`, output_index: 0 };
    const part = { type: 'output_text', text: '', annotations: [] };
    const [fields, empty, deltas]: [JsonObject, JsonObject, JsonObject[]] =
      'text' in reply
        ? [
            { type: 'message', role: 'assistant', content: [{ ...part, text: reply.text }] },
            { content: [] },
            [
              { type: 'response.content_part.added', ...place, content_index: 0, part },
              { type: 'response.output_text.delta', ...place, content_index: 0, delta: reply.text },
            ],
          ]
        : [
            { type: 'function_call', call_id: `call_${id}`, name: reply.tool, arguments: JSON.stringify(reply.input) },
            { arguments: '' },
            [{ type: 'response.function_call_arguments.delta', ...place, delta: JSON.stringify(reply.input) }],
          ];
    const item = { id: place.item_id, status: 'completed', ...fields };
    const response = { id: `resp_${id}`, object: 'response', created_at: now(), model };
    const whole = { ...response, status: 'completed', output: [item], usage };
    const events = [
      { type: 'response.created', response: { ...response, status: 'in_progress', output: [] } },
      { type: 'response.output_item.added', output_index: 0, item: { ...item, status: 'in_progress', ...empty } },
      ...deltas,
      { type: 'response.output_item.done', output_index: 0, item },
      { type: 'response.completed', response: whole },
    ];
    return { whole, events: events.map((event, index) => ({ ...event, sequence_number: index })) };
  },
};

export const chat: Dialect = {
  path: /\/chat\/completions$/,
  framing: { ...SERVER_SENT_EVENTS, end: 'data: [DONE]\n\n' },

  read(request) {
    const newest = sinceModel(request.messages, (message) => message.role === 'assistant');
    return {
      tools: functions(request),
      question: userText(newest),
      results: newest.filter((message) => message.role === 'tool').map((message) => textOf(message.content)),
    };
  },

  write(reply, { id, model }) {
    const call =
      'tool' in reply
        ? { id: `call_${id}`, type: 'function', function: { name: reply.tool, arguments: JSON.stringify(reply.input) } }
        : undefined;
    const message = { role: 'assistant', content: 'text' in reply ? reply.text : null };
    const end = { index: 0, finish_reason: call ? 'tool_calls' : 'stop' };
    const completion = { id: `chatcmpl-${id}`, object: 'chat.completion', created: now(), model };
    const chunk = { ...completion, object: 'chat.completion.chunk' };
    const delta = { ...message, ...(call && { tool_calls: [{ index: 0, ...call }] }) };
    return {
      whole: { ...completion, choices: [{ ...end, message: { ...message, ...(call && { tool_calls: [call] }) } }] },
      events: [
        { ...chunk, choices: [{ index: 0, delta, finish_reason: null }] },
        { ...chunk, choices: [{ ...end, delta: {} }] },
      ],
    };
  },
};

function functions(request: JsonObject): Tool[] {
  return asArray(request.tools)
    .map((tool) => asObject(asObject(tool).function ?? tool))
    .map((tool) => ({ name: asString(tool.name) ?? '', schema: asObject(tool.parameters) }));
}

function userText(messages: JsonObject[]): string {
  return textOf(messages.filter((message) => message.role === 'user').map((message) => message.content ?? ''));
}

function now(): number {
  return Math.floor(Date.now() / 1000);
}
