import type { Turn } from '../../turns/turn';
import { markLast, rewriting, withPrompt, type Stage } from '../draft';

/** One marker ends the system prompt, and one the message before the last. */
export function markingBeforeTail(turns: Set<Turn>): Stage {
  return rewriting((draft) => {
    if (!turns.has(draft.turn)) return draft;
    const { messages, caching } = draft.prompt;
    const system = [...draft.prompt.system];
    markLast(system, {});
    const index = messages.take(messages.length - 1).findLastIndex((block) => block.endsMessage === true);
    return withPrompt(draft, {
      system,
      messages: index < 0 ? messages : messages.withMarkAt(index, {}),
      caching: { ...caching, automatic: undefined },
    });
  });
}
