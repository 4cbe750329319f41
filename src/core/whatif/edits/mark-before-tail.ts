import type { Mark } from '../../model/block';
import type { Turn } from '../../turns/turn';
import { markLast, rewriting, withPrompt, type RequestRewrite } from '../draft';

/**
 * Puts one breakpoint at the end of the system prompt, and one at the end of the second last message. The last message,
 * which holds the text that changes, then lies outside what is cached.
 */
export function markingBeforeTail(turns: Set<Turn>): RequestRewrite {
  return rewriting((draft) => {
    if (!turns.has(draft.turn)) return draft;
    const { messages, caching } = draft.prompt;
    const system = [...draft.prompt.system];
    const withDefaultTtl: Mark = {};
    markLast(system, withDefaultTtl);
    const index = messages.take(messages.length - 1).findLastIndex((block) => block.endsMessage === true);
    return withPrompt(draft, {
      system,
      messages: index < 0 ? messages : messages.withMarkAt(index, withDefaultTtl),
      caching: { ...caching, automatic: undefined },
    });
  });
}
