import type { Turn } from '../../turns/turn';
import { rewriting, withPrompt, type RequestRewrite } from '../draft';

/** Each conversation keeps the cache key of its first request. */
export function keepingKeys(turns: Set<Turn>): RequestRewrite {
  return rewriting((draft) => {
    const first = draft.parent?.prompt.params.find(({ name }) => name === 'cacheKey');
    if (!first || !turns.has(draft.turn)) return draft;
    return withPrompt(draft, {
      params: draft.prompt.params.map((param) => (param.name === 'cacheKey' ? first : param)),
    });
  });
}
