import { asArray, asObject, asString, at, isObject, without, type Json, type JsonObject } from '../../core/base/json';
import { encodeMessage } from '../../logs/stream/event-stream';
import { anthropic } from './anthropic';
import type { Dialect } from './dialect';
import { sinceModel, textOf } from './script';

const contentType = 'application/vnd.amazon.eventstream';
const VALIDATION_ERROR = {
  error: (message: string) => ({ message }),
  errorHeaders: { 'x-amzn-errortype': 'ValidationException' },
};

export const converse: Dialect = {
  ...VALIDATION_ERROR,
  path: /\/converse(?:-stream)?$/,
  framing: {
    contentType,
    frame: (event) => Buffer.concat(Object.entries(event).map(([name, body]) => eventMessage(name, body))),
  },

  read(request) {
    const newest = sinceModel(request.messages, (message) => message.role === 'assistant');
    const blocks = newest.flatMap((message) => asArray(message.content)).filter(isObject);
    return {
      tools: asArray(at(request, 'toolConfig', 'tools'))
        .map((tool) => asObject(at(tool, 'toolSpec')))
        .map((tool) => ({ name: asString(tool.name) ?? '', schema: asObject(at(tool, 'inputSchema', 'json')) })),
      question: textOf(blocks),
      results: blocks
        .flatMap((block) => asArray(at(block, 'toolResult', 'content')))
        .map((part) => textOf(part) || (JSON.stringify(at(part, 'json')) ?? '')),
    };
  },

  write(reply, { id }) {
    const block =
      'text' in reply ? reply : { toolUse: { toolUseId: `tooluse_${id}`, name: reply.tool, input: reply.input } };
    return {
      output: { message: { role: 'assistant', content: [block] } },
      stopReason: 'text' in reply ? 'end_turn' : 'tool_use',
      // Clients read these counts without looking first. No prompt has zero tokens, so they read as no usage.
      usage: { inputTokens: 0, outputTokens: 0, totalTokens: 0 },
      metrics: { latencyMs: 0 },
    };
  },

  events: ({ output, stopReason, usage, metrics }) => [
    { messageStart: { role: 'assistant' } },
    ...asArray(at(output, 'message', 'content')).flatMap((block, contentBlockIndex) => {
      const call = at(block, 'toolUse');
      const start = isObject(call) ? { toolUse: without(call, 'input') } : undefined;
      return [
        ...(start ? [{ contentBlockStart: { contentBlockIndex, start } }] : []),
        ...deltasOf(asObject(block)).map((delta) => ({ contentBlockDelta: { contentBlockIndex, delta } })),
        { contentBlockStop: { contentBlockIndex } },
      ];
    }),
    { messageStop: { stopReason } },
    { metadata: { usage, metrics } },
  ],
};

function deltasOf(block: JsonObject): JsonObject[] {
  const { toolUse, reasoningContent, citationsContent } = block;
  if (toolUse) return [{ toolUse: { input: JSON.stringify(at(toolUse, 'input')) } }];
  if (reasoningContent) {
    const fields = Object.entries(asObject(at(reasoningContent, 'reasoningText') ?? reasoningContent));
    return fields.map(([key, value]) => ({ reasoningContent: { [key]: value } }));
  }
  if (!citationsContent) return [block];
  const citations = asArray(at(citationsContent, 'citations')).map((citation) => ({ citation }));
  return [...asArray(at(citationsContent, 'content')).map(asObject), ...citations];
}

/** Claude through InvokeModel. */
export const invoke: Dialect = {
  ...anthropic,
  ...VALIDATION_ERROR,
  path: /\/invoke(?:-with-response-stream)?$/,
  framing: {
    contentType,
    frame: (event) => eventMessage('chunk', { bytes: Buffer.from(JSON.stringify(event)).toString('base64') }),
  },
};

function eventMessage(name: string, body: Json | undefined): Buffer {
  const headers = { ':event-type': name, ':content-type': 'application/json', ':message-type': 'event' };
  return encodeMessage({ headers, payload: Buffer.from(JSON.stringify(body)) });
}
