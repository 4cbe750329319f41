import { asArray, asString, at, isObject, without, type Json, type JsonObject } from '../base/json';
import type { Block } from '../model/block';
import { History } from '../model/history';
import type { Adapter, Sent } from './adapter';
import type { BlockStore } from './block-store';
import { ended, instructions, message, parts, tool } from './message';
import { caching, routingKeys, SHARED_PARAMS } from './openai';
import { readParams, type ParamPaths } from './params';

const PARAMS: ParamPaths = [
  ...SHARED_PARAMS,
  ['format', 'text.format'],
  ['verbosity', 'text.verbosity'],
  ['contextEdits', 'context_management'],
];

/** These differ for identical text, and the model never sees them. */
const BOOKKEEPING = ['id', 'status', 'internal_chat_message_metadata_passthrough'];

export const openaiResponses: Adapter = {
  request(exchange, store) {
    const { request } = exchange;
    return {
      tools: store.list('tools', asArray(request.tools), (raw, path) => tools(store, path, raw)),
      system: instructions(store, 'instructions', request.instructions),
      messages: Array.isArray(request.input)
        ? store.history('input', exchange.history?.items ?? request.input, (raw, path) => item(store, path, raw))
        : History.of(ended(parts(store, 'input', request.input, 'user'))),
      params: [...readParams(request, PARAMS, ['tools', 'instructions', 'input']), ...routingKeys(exchange)],
      caching: caching(request),
      base: base(request),
    };
  },
  reply: (response, store) => asArray(response.output).flatMap((raw, i) => item(store, `response.output[${i}]`, raw)),
};

function item(store: BlockStore, path: string, raw: Json): Block[] {
  const type = asString(at(raw, 'type')) ?? 'message';
  if (!isObject(raw) || type === 'message') return message(store, path, raw, ['content'], ['type', ...BOOKKEEPING]);
  if (type === 'additional_tools') return nested(store, path, raw);
  // An item with no content of its own names a stored one.
  const isReference = type === 'item_reference' || (type === 'reasoning' && !raw.encrypted_content);
  const value = without(raw, ...BOOKKEEPING.filter((key) => key !== 'id' || !isReference));
  return ended([store.block(path, raw, roleOf(type), undefined, value)]);
}

function roleOf(type: string): string {
  if (type.endsWith('_output')) return 'tool';
  return /_call$|^reasoning$|^item_reference$|^mcp_list_tools$/.test(type) ? 'assistant' : 'user';
}

function tools(store: BlockStore, path: string, raw: Json): Block[] {
  if (!isObject(raw) || raw.type !== 'namespace') return [tool(store, path, raw)];
  return [tool(store, path, raw, without(raw, 'tools')), ...nested(store, path, raw)];
}

function nested(store: BlockStore, path: string, owner: JsonObject): Block[] {
  return asArray(owner.tools).flatMap((raw, i) => tools(store, `${path}.tools[${i}]`, raw));
}

function base(request: JsonObject): Sent['base'] {
  const response = asString(request.previous_response_id);
  if (response) return { id: response, path: 'previous_response_id' };
  const conversation = asString(request.conversation) ?? asString(at(request, 'conversation', 'id'));
  return conversation ? { id: conversation, path: 'conversation' } : undefined;
}
