import { asString } from '../../core/json';
import type { Dialect } from './dialect';
import { chat } from './openai';

export const ollamaChat: Dialect = {
  path: /\/api\/chat$/,
  framing: { contentType: 'application/x-ndjson', frame: (event) => `${JSON.stringify(event)}\n` },
  streamsByDefault: true,
  read: (request) => chat.read(request),

  write(reply, { model }) {
    const empty = { role: 'assistant', content: '' };
    const said =
      'text' in reply
        ? { content: reply.text }
        : { tool_calls: [{ function: { name: reply.tool, arguments: reply.input } }] };
    const line = { model, created_at: new Date().toISOString(), message: { ...empty, ...said } };
    const end = { done: true, done_reason: 'stop' };
    return {
      whole: { ...line, ...end },
      events: [
        { ...line, done: false },
        { ...line, message: empty, ...end },
      ],
    };
  },
};

export const ollamaGenerate: Dialect = {
  ...ollamaChat,
  path: /\/api\/generate$/,
  read: (request) => ({ tools: [], question: asString(request.prompt) ?? '', results: [] }),

  write(reply, { model }) {
    const response = 'text' in reply ? reply.text : '';
    const whole = { model, created_at: new Date().toISOString(), response, done: true, done_reason: 'stop' };
    return { whole, events: [whole] };
  },
};
