// DashScope's own body holds the messages and parameters of a chat request, one level down.
import { asArray, asObject, at } from '../base/json';
import type { Adapter } from './adapter';
import { tool } from './message';
import { CHAT_PARAMS, chatMessage, openaiChat } from './openai-chat';
import { readParams, within } from './params';

export const dashscope: Adapter = {
  request({ request }, store) {
    const parameters = asObject(request.parameters);
    const messages = asArray(at(request, 'input', 'messages'));
    return {
      tools: store.list('parameters.tools', asArray(parameters.tools), (raw, path) => [tool(store, path, raw)]),
      system: [],
      messages: store.history('input.messages', messages, (raw, path) => chatMessage(store, path, raw)),
      params: within('parameters.', readParams(parameters, CHAT_PARAMS, ['tools', 'incremental_output'])),
      caching: {},
    };
  },
  reply: (response, store) => openaiChat.reply(asObject(response.output), store),
};
