// What a provider offers for changing a conversation without losing its cache. Each gives undefined where the model,
// the API or the host lacks it, so that no cure advises what cannot be done.
import type { Turn } from '../turns/turn';

/** Gateways in OpenAI's formats drop or move what only the maker's own API has. */
function isClaudeNative({ rules, prompt: { api } }: Turn): boolean {
  return rules.provider === 'anthropic' && (api === 'anthropic' || api === 'converse');
}

function isResponses({ rules, prompt }: Turn): boolean {
  return rules.provider === 'openai' && prompt.api === 'openai-responses';
}

function isInteractions({ prompt, call }: Turn): boolean {
  return prompt.api === 'gemini' && call.exchange.request.input !== undefined;
}

/** How to add an instruction with the system prompt's authority. */
export function instructionMeans(turn: Turn): string | undefined {
  if (isClaudeNative(turn) && turn.rules.takesSystemMessages) return 'a message with the role system';
  if (turn.rules.provider === 'openai') return 'a developer message';
  return isInteractions(turn) ? 'a system_input step' : undefined;
}

/** How to add, remove or edit a tool from the history. */
export function toolMeans(turn: Turn): string | undefined {
  if (isClaudeNative(turn) && turn.rules.toolSubset === 'message') {
    return 'tool_addition and tool_removal blocks in a system message (beta)';
  }
  if (isResponses(turn) && turn.rules.takesEffortMessages) return 'a configuration_update item with tools';
  return isInteractions(turn) ? 'added_tools and removed_tools' : undefined;
}

/** How to say which tools may be called, and keep the list. */
export function subsetMeans({ rules, prompt: { api } }: Turn): string | undefined {
  if (rules.provider === 'openai' && api.startsWith('openai')) return 'allowed_tools';
  return api === 'gemini' ? 'the allowed function names' : undefined;
}

export function canDefer({ rules, prompt: { api, deferred } }: Turn): boolean {
  const ownApi = rules.provider === 'anthropic' ? 'anthropic' : 'openai-responses';
  return deferred.length > 0 || (rules.defersTools === true && api === ownApi);
}

export function effortMeans(turn: Turn): string | undefined {
  if (!turn.rules.takesEffortMessages) return undefined;
  if (isClaudeNative(turn)) return 'a system message with output_config.effort (beta)';
  return isResponses(turn) ? 'a configuration_update item' : undefined;
}

/** How to renew an entry during a pause. Only one with a fixed lifetime can be kept alive. */
export function keepAliveMeans(turn: Turn): string | undefined {
  const { provider, ttl, longestTtl } = turn.rules;
  if (!Number.isFinite(ttl) || longestTtl !== undefined) return undefined;
  if (provider === 'anthropic' && turn.prompt.api === 'anthropic') return 'max_tokens: 0';
  return provider === 'openai' ? 'prompt_cache_options.prewarm' : 'a limit of one output token';
}

/** The field that makes the provider say why it missed. */
export function diagnosticsMeans(turn: Turn): string | undefined {
  const { rules, prompt, call } = turn;
  const host = call.route.provider?.id ?? rules.provider;
  if (host !== rules.provider) return undefined;
  if (host === 'anthropic' && prompt.api === 'anthropic') return 'diagnostics.previous_message_id';
  return isResponses(turn) && rules.entries === 'messages' ? 'prompt_cache_options.comparison_response_id' : undefined;
}
