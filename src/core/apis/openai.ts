// What Chat Completions and Responses share.
import { at, type JsonObject } from '../base/json';
import type { Exchange } from '../model/exchange';
import type { Param, Prompt } from '../model/prompt';
import { markOf, seconds } from './normalise';
import type { ParamPaths } from './params';

export const SHARED_PARAMS: ParamPaths = [
  ['cacheKey', 'prompt_cache_key'],
  ['serviceTier', 'service_tier'],
  ['parallelTools', 'parallel_tool_calls'],
  ['toolChoice', 'tool_choice'],
  ['effort', 'reasoning.effort'],
];

export function caching(request: JsonObject): Prompt['caching'] {
  return {
    // Gateways take Anthropic's top-level marker in this format too.
    automatic: markOf(request.cache_control),
    explicitOnly: at(request, 'prompt_cache_options', 'mode') === 'explicit',
    ttl: request.prompt_cache_retention === 'in_memory' ? 300 : seconds(at(request, 'prompt_cache_options', 'ttl')),
  };
}

/** xAI takes its key as a header too. */
export function routingKeys({ headers }: Exchange): Param[] {
  const value = headers?.['x-grok-conv-id'];
  return value === undefined ? [] : [{ name: 'cacheKey', path: 'x-grok-conv-id', value }];
}
