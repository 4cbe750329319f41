// Which models can keep a tool out of reach without changing the tool list.
import { sameContents, type Block } from '../../model/block';
import type { Turn } from '../../turns/turn';

/** How a request can say which of its tools may be called, and keep its cache. A gateway's format has no such means. */
export function subsetSupport({ rules, prompt: { api } }: Turn): 'parameter' | 'message' | null {
  if (api === 'gemini') return 'parameter';
  const isOwnApi = rules.provider === 'openai' ? api.startsWith('openai') : !api.startsWith('openai');
  return isOwnApi ? (rules.toolSubset ?? null) : null;
}

/** The provider's own tools, such as web search, have no schema in the request. */
export function isOwnTool({ content: { value } }: Block): boolean {
  return value.type === undefined || value.type === 'function' || value.type === 'custom';
}

export function hasSameTools({ prompt: a }: Turn, { prompt: b }: Turn): boolean {
  return sameContents(a.tools, b.tools) && sameContents(a.deferred, b.deferred);
}
