// Ollama's own bodies: a chat request, or one prompt with a system prompt beside it.
import { asArray } from '../base/json';
import { History } from '../model/history';
import type { Adapter } from './adapter';
import { ended, instructions, parts, tool } from './message';
import { chatMessage } from './openai-chat';
import { readParams, type ParamPaths } from './params';

/** Of the options, only the size of the context bears on the cache: changing it loads the model again. */
const PARAMS: ParamPaths = [
  ['thinking', 'think'],
  ['unknown', 'options.num_ctx'],
];

export const ollama: Adapter = {
  request: ({ request }, store) => ({
    tools: store.list('tools', asArray(request.tools), (raw, path) => [tool(store, path, raw)]),
    system: instructions(store, 'system', request.system),
    messages: Array.isArray(request.messages)
      ? store.history('messages', request.messages, (raw, path) => chatMessage(store, path, raw))
      : History.of(ended(parts(store, 'prompt', request.prompt, 'user'))),
    params: readParams(request, PARAMS, ['tools', 'system', 'messages', 'prompt', 'format', 'keep_alive', 'context']),
    caching: {},
  }),
  reply: ({ message, response }, store) =>
    message ? chatMessage(store, 'response.message', message) : parts(store, 'response', response, 'assistant'),
};
