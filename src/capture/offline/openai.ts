import { asArray, asObject, asString, at, without, type JsonObject } from '../../core/base/json';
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
    const item =
      'text' in reply
        ? {
            id: `msg_${id}`,
            type: 'message',
            role: 'assistant',
            content: [{ type: 'output_text', text: reply.text, annotations: [] }],
          }
        : {
            id: `fc_${id}`,
            type: 'function_call',
            call_id: `call_${id}`,
            name: reply.tool,
            arguments: JSON.stringify(reply.input),
          };
    const output = [{ ...item, status: 'completed' }];
    const end = { status: 'completed', error: null, incomplete_details: null };
    return { id: `resp_${id}`, object: 'response', created_at: now(), model, ...end, output, usage };
  },

  events(whole) {
    const events = [
      { type: 'response.created', response: { ...without(whole, 'usage'), status: 'in_progress', output: [] } },
      ...asArray(whole.output).flatMap((item, index) => itemEvents(asObject(item), index)),
      { type: whole.status === 'incomplete' ? 'response.incomplete' : 'response.completed', response: whole },
    ];
    return events.map((event, index) => ({ ...event, sequence_number: index }));
  },

  error,
};

/** Replaces a history by one item that stands for it. */
export const compact: Dialect = {
  ...responses,
  path: /\/responses\/compact$/,

  write(_reply, { id, usage }) {
    const output = [{ id: `cmp_${id}`, type: 'compaction', encrypted_content: `offline${id}` }];
    return { id: `resp_${id}`, object: 'response.compaction', created_at: now(), output, usage };
  },
};

function itemEvents(item: JsonObject, output_index: number): JsonObject[] {
  const place = { item_id: item.id, output_index };
  const [empty, ...deltas] = piecesOf(item);
  return [
    { type: 'response.output_item.added', output_index, item: { ...item, ...empty } },
    ...deltas.map((delta) => ({ ...delta, ...place })),
    { type: 'response.output_item.done', output_index, item },
  ];
}

/** The fields with which an item starts empty, then the events that fill them. */
function piecesOf(item: JsonObject): JsonObject[] {
  const status = 'in_progress';
  if (item.type === 'function_call') {
    return [
      { status, arguments: '' },
      { type: 'response.function_call_arguments.delta', delta: item.arguments },
      { type: 'response.function_call_arguments.done', name: item.name, arguments: item.arguments },
    ];
  }
  if (item.type === 'custom_tool_call') {
    return [
      { status, input: '' },
      { type: 'response.custom_tool_call_input.delta', delta: item.input },
    ];
  }
  if (item.type === 'reasoning') {
    const summary = asArray(item.summary).flatMap((part, summary_index) => [
      { type: 'response.reasoning_summary_part.added', summary_index, part: { ...asObject(part), text: '' } },
      { type: 'response.reasoning_summary_text.delta', summary_index, delta: at(part, 'text') },
      { type: 'response.reasoning_summary_part.done', summary_index, part },
    ]);
    return [{ summary: [] }, ...summary];
  }
  if (item.type !== 'message') return [{}];
  const content = asArray(item.content).flatMap((part, content_index): JsonObject[] => {
    const text = asString(at(part, 'text'));
    const added = { type: 'response.content_part.added', content_index, part };
    if (text === undefined) return [added];
    return [
      { ...added, part: { ...asObject(part), text: '' } },
      { type: 'response.output_text.delta', content_index, delta: text, logprobs: [] },
      { type: 'response.output_text.done', content_index, text, logprobs: [] },
      { type: 'response.content_part.done', content_index, part },
    ];
  });
  return [{ status, content: [] }, ...content];
}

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
    const message = { role: 'assistant', content: 'text' in reply ? reply.text : null, refusal: null, annotations: [] };
    const end = { index: 0, logprobs: null, finish_reason: call ? 'tool_calls' : 'stop' };
    const completion = { id: `chatcmpl-${id}`, object: 'chat.completion', created: now(), model };
    return { ...completion, choices: [{ ...end, message: { ...message, ...(call && { tool_calls: [call] }) } }] };
  },

  events({ choices, usage, ...completion }) {
    const chunk = { ...completion, object: 'chat.completion.chunk' };
    const all = asArray(choices).map(asObject);
    const deltas = all.map(({ message }, index) => {
      const calls = asArray(at(message, 'tool_calls')).map((call, i) => ({ ...asObject(call), index: i }));
      const delta = { ...asObject(message), ...(calls.length > 0 && { tool_calls: calls }) };
      return { index, delta, finish_reason: null };
    });
    return [
      { ...chunk, choices: deltas },
      { ...chunk, choices: all.map(({ finish_reason }, index) => ({ index, finish_reason, delta: {} })), usage },
    ];
  },

  error,
};

function error(message: string): JsonObject {
  return { error: { message, type: 'invalid_request_error', param: null, code: null } };
}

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
