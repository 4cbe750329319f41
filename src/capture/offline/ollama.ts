import { asString } from '../../core/base/json';
import type { Dialect } from './dialect';
import { chat } from './openai';

export const ollamaChat: Dialect = {
  path: /\/api\/chat$/,
  framing: { contentType: 'application/x-ndjson', frame: (event) => `${JSON.stringify(event)}\n` },
  streamsByDefault: true,
  read: (request) => chat.read(request),

  write(reply, { model }) {
    const said =
      'text' in reply
        ? { content: reply.text }
        : { content: '', tool_calls: [{ function: { name: reply.tool, arguments: reply.input } }] };
    const message = { role: 'assistant', ...said };
    return { model, created_at: new Date().toISOString(), message, done: true, done_reason: 'stop' };
  },

  events: (whole) => [
    { model: whole.model, created_at: whole.created_at, message: whole.message, done: false },
    { ...whole, message: { role: 'assistant', content: '' } },
  ],

  error: (message) => ({ error: message }),
};

export const ollamaGenerate: Dialect = {
  ...ollamaChat,
  path: /\/api\/generate$/,
  read: (request) => ({ tools: [], question: asString(request.prompt) ?? '', results: [] }),

  write(reply, { model }) {
    const response = 'text' in reply ? reply.text : '';
    return { model, created_at: new Date().toISOString(), response, done: true, done_reason: 'stop' };
  },

  events: (whole) => [whole],
};
