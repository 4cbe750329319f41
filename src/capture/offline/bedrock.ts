import { asArray, asObject, asString, at, isObject, type Json } from '../../core/json';
import { encodeMessage } from '../stream/event-stream';
import { anthropic } from './anthropic';
import type { Dialect } from './dialect';
import { sinceModel, textOf } from './script';

const contentType = 'application/vnd.amazon.eventstream';

export const converse: Dialect = {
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
    const place = { contentBlockIndex: 0 };
    const call = 'tool' in reply ? { toolUseId: `tooluse_${id}`, name: reply.tool } : undefined;
    const [block, delta] =
      'text' in reply
        ? [reply, reply]
        : [{ toolUse: { ...call, input: reply.input } }, { toolUse: { input: JSON.stringify(reply.input) } }];
    const stop = { stopReason: call ? 'tool_use' : 'end_turn' };
    // Clients read these counts without looking first. No prompt has zero tokens, so they read as no usage.
    const metadata = { usage: { inputTokens: 0, outputTokens: 0, totalTokens: 0 }, metrics: { latencyMs: 0 } };
    return {
      whole: { output: { message: { role: 'assistant', content: [block] } }, ...stop, ...metadata },
      events: [
        { messageStart: { role: 'assistant' } },
        ...(call ? [{ contentBlockStart: { ...place, start: { toolUse: call } } }] : []),
        { contentBlockDelta: { ...place, delta } },
        { contentBlockStop: place },
        { messageStop: stop },
        { metadata },
      ],
    };
  },
};

/** Claude through InvokeModel. */
export const invoke: Dialect = {
  ...anthropic,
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
