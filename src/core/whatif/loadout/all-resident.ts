import type { History } from '../../model/history';
import { calledName, isSearch } from '../../turns/tool-calls';
import type { Turn } from '../../turns/turn';
import { withLastMarked, rewriting, withPrompt, type Stage } from '../draft';
import { type Traffic } from '../traffic';

/** Where deferred tools become resident, the searches for them leave the history, and so do the requests they took. */
export function withoutSearches(traffic: Traffic, deferring: Set<Turn>): Stage {
  const calls = traffic.calls();
  const onlySearches = (turn: Turn): boolean =>
    turn.continued && (calls.get(turn)?.every(({ name }) => isSearch(name)) ?? false);
  const isClientSide = new Set<Turn | null>();
  for (const { parent, prompt, retoldBlocks } of traffic.turns) {
    // The provider's own search runs inside one request, and its result is part of the reply.
    const results = prompt.messages.slice(retoldBlocks).filter(({ content }) => content.kind === 'result');
    if (results.some(({ content }) => content.role !== 'assistant')) isClientSide.add(parent);
  }
  const searches = new Set<string | undefined>();
  const memo = new Map<History, History>();
  return rewriting((draft) => {
    const { turn, parent, prompt } = draft;
    if (!deferring.has(turn)) return draft;
    const unsearched = (history: History): History =>
      history.rewrite(memo, (done, { content, mark }) => {
        const { kind, callId, role } = content;
        if (kind === 'call' && callId && isSearch(calledName(content))) searches.add(callId);
        const isLoaded = kind === 'tool' && role === 'tools' && prompt.deferred.some((one) => one.content === content);
        return isLoaded || searches.has(callId) ? withLastMarked(done, mark) : undefined;
      });
    const messages = unsearched(prompt.messages);
    const retoldBlocks = unsearched(prompt.messages.take(draft.retoldBlocks)).length;
    const link =
      parent?.fate === 'dropped' ? { parent: parent.parent, retoldBlocks: parent.retoldBlocks } : { retoldBlocks };
    const fate = onlySearches(turn) && isClientSide.has(turn) ? 'dropped' : undefined;
    return { ...withPrompt(draft, { messages, deferred: [] }), ...link, fate };
  });
}
