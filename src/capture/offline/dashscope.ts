import { asObject, at } from '../../core/base/json';
import { SERVER_SENT_EVENTS, type Dialect } from './dialect';
import { chat } from './openai';

/** A chat request and its reply, each one level down. */
export const dashscope: Dialect = {
  path: /\/aigc\/[\w-]+\/generation$/,
  framing: SERVER_SENT_EVENTS,
  read: ({ input, parameters }) => chat.read({ messages: at(input, 'messages'), tools: asObject(parameters).tools }),

  write(reply, envelope) {
    const { choices } = chat.write(reply, envelope);
    return { request_id: envelope.id, output: { choices }, usage: { input_tokens: 0, output_tokens: 0 } };
  },

  events: (whole) => [whole],
  error: (message) => ({ code: 'InvalidParameter', message }),
};
