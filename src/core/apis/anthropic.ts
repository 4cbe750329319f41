import { asArray, asString, at, isObject, without, type Json } from '../base/json';
import { memoised, memoisedLast } from '../base/memoise';
import type { Block } from '../model/block';
import type { Exchange } from '../model/exchange';
import type { Param } from '../model/prompt';
import { hostOf } from '../providers';
import type { Adapter } from './adapter';
import { ended, instructions, message, parts, tool } from './message';
import { markOf } from './normalise';
import { readParams, type ParamPaths } from './params';

const PARAMS: ParamPaths = [
  ['speed', 'speed'],
  ['format', 'output_config.format'],
  ['format', 'output_format'],
  ['toolChoice', 'tool_choice'],
  ['thinking', 'thinking'],
  ['effort', 'output_config.effort'],
  ['taskBudget', 'output_config.task_budget'],
  ['contextEdits', 'context_management'],
];

export const anthropic: Adapter = {
  request(exchange, store) {
    const { request } = exchange;
    const tools = store.list('tools', asArray(request.tools), (raw, path) => [
      tool(store, path, raw, isObject(raw) && raw.type === 'custom' ? without(raw, 'type') : raw),
    ]);
    const system = Array.isArray(request.system)
      ? store.list('system', request.system, (raw, path) => [store.block(path, raw, 'system')])
      : instructions(store, 'system', request.system);
    const continued = asString(at(request, 'thread', 'previous_message_id'));
    return {
      tools: withWebToolsLast(tools),
      system: isStrippedBillingBlock(system[0], exchange) ? system.slice(1) : system,
      messages: store.history('messages', exchange.history?.items ?? asArray(request.messages), (raw, path) =>
        isTransient(raw) ? [] : message(store, path, raw, ['content'], ['clear_at']),
      ),
      params: [...readParams(request, PARAMS, ['tools', 'system', 'messages']), betas(exchange)],
      caching: { automatic: markOf(request.cache_control) },
      base: continued ? { id: continued, path: 'thread.previous_message_id' } : undefined,
    };
  },
  reply: (response, store) => ended(parts(store, 'response.content', response.content, 'assistant')),
};

/** The provider stops rendering such a message at the next user turn, so it is never part of the cache key. */
export function isTransient(message: Json): boolean {
  return at(message, 'clear_at') === 'next_user_message';
}

/** The web tools render into the system prompt, so switching one leaves the other tools cached. */
const withWebToolsLast = memoisedLast((tools: Block[]) =>
  tools.some(isWebTool) ? [...tools.filter((block) => !isWebTool(block)), ...tools.filter(isWebTool)] : tools,
);

function isWebTool({ content }: Block): boolean {
  const { type } = content.value;
  return typeof type === 'string' && /^web_(search|fetch)_/.test(type);
}

export function isBillingBlock({ content }: Block): boolean {
  return content.text.startsWith('x-anthropic-billing-header:');
}

/** Anthropic's own endpoint removes Claude Code's first system block. Other hosts treat it as prompt. */
function isStrippedBillingBlock(first: Block | undefined, { url }: Exchange): boolean {
  if (!first || !isBillingBlock(first)) return false;
  return ['', 'api.anthropic.com'].includes(hostOf(url));
}

function betas({ request, headers }: Exchange): Param {
  const listed = asArray(request.anthropic_beta ?? request.betas).filter((name) => typeof name === 'string');
  return betasNamed(headers?.['anthropic-beta'] ?? listed.join());
}

const betasNamed = memoised((list): Param => {
  const names = list ? list.split(',') : [];
  return { name: 'betas', path: 'anthropic-beta', value: names.map((name) => name.trim()).sort() };
});
