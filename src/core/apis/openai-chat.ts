import { asArray, at, isObject, without, type Json } from '../base/json';
import type { Block } from '../model/block';
import type { Adapter } from './adapter';
import type { BlockStore } from './block-store';
import { ended, message, tool } from './message';
import { caching, routingKeys, SHARED_PARAMS } from './openai';
import { readParams, type ParamPaths } from './params';

export const CHAT_PARAMS: ParamPaths = [
  ...SHARED_PARAMS,
  ['effort', 'reasoning_effort'],
  ['thinking', 'thinking'],
  ['format', 'response_format'],
  ['verbosity', 'verbosity'],
];

export const openaiChat: Adapter = {
  request(exchange, store) {
    const { request } = exchange;
    const field = request.functions && !request.tools ? 'functions' : 'tools';
    return {
      tools: store.list(field, asArray(request[field]), (raw, path) => [tool(store, path, raw)]),
      system: [],
      messages: store.history('messages', exchange.history?.items ?? asArray(request.messages), (raw, path) =>
        chatMessage(store, path, raw),
      ),
      params: [...readParams(request, CHAT_PARAMS, [field, 'messages']), ...routingKeys(exchange)],
      caching: caching(request),
    };
  },
  reply(response, store) {
    const reply = at(asArray(response.choices)[0], 'message');
    return reply ? chatMessage(store, 'response.choices[0].message', reply) : [];
  },
};

export function chatMessage(store: BlockStore, path: string, raw: Json): Block[] {
  if (!isObject(raw) || raw.role !== 'tool')
    return message(store, path, raw, ['content', 'tool_calls'], ['annotations']);
  return ended([store.block(path, raw, 'tool', 'result', without(raw, 'role'))]);
}
