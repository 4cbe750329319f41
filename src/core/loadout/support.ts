// Which models can keep a tool out of reach without changing the tool list.
import { modelKey } from '../cache/rules';
import type { Block } from '../prompt';
import type { Turn } from '../turn';

/** The first version of each tier of Claude that takes a system message which offers or withdraws a tool. */
const TOOL_MESSAGES_SINCE: Record<string, number> = { opus: 4.8, sonnet: 5.5, haiku: 5.5, fable: 0, mythos: 0 };
const TOOL_SEARCH_SINCE = { claude: 4.5, gpt: 5.4 };

export function canDefer(turn: Turn): boolean {
  const { vendor, version } = modelOf(turn);
  const { api, deferred } = turn.prompt;
  if (deferred.length) return true;
  if (api === 'anthropic') return vendor === 'claude' && version >= TOOL_SEARCH_SINCE.claude;
  return api === 'openai-responses' && vendor === 'gpt' && version >= TOOL_SEARCH_SINCE.gpt;
}

/** How a request can say which of its tools may be called, and keep its cache. */
export function subsetSupport(turn: Turn): 'parameter' | 'message' | null {
  const { vendor, tier, version } = modelOf(turn);
  const { api } = turn.prompt;
  if (api === 'gemini' || (api.startsWith('openai') && turn.rules.family.startsWith('openai'))) return 'parameter';
  const isNative = vendor === 'claude' && (api === 'anthropic' || api === 'converse');
  return isNative && version >= (TOOL_MESSAGES_SINCE[tier] ?? Infinity) ? 'message' : null;
}

/** The provider's own tools, such as web search, have no schema in the request. */
export function isOwnTool({ content: { value } }: Block): boolean {
  return value.type === undefined || value.type === 'function' || value.type === 'custom';
}

function modelOf({ call }: Turn): { vendor: string; tier: string; version: number } {
  const [found] = [call.served, call.model].flatMap((name) => {
    const match = /(claude|gpt)-(?:([a-z]+)-)?(\d+(?:\.\d+)?)/.exec(modelKey(name));
    return match ? [match] : [];
  });
  return { vendor: found?.[1] ?? '', tier: found?.[2] ?? '', version: Number(found?.[3]) };
}
