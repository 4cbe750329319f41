import type { History } from '../../model/history';
import { calledName, isSearch } from '../../turns/tool-calls';
import type { Turn } from '../../turns/turn';
import { withLastMarked, rewriting, withPrompt, type RequestRewrite } from '../draft';
import { type Traffic } from '../traffic';

/**
 * Rewrites the `deferring` turns as if all tools were sent up front. The tool searches and their results leave the
 * history, and a request whose reply only searched is dropped.
 */
export function withoutSearches(traffic: Traffic, deferring: Set<Turn>): RequestRewrite {
  const calls = traffic.calls();
  const onlySearches = (turn: Turn): boolean =>
    turn.continued && (calls.get(turn)?.every(({ name }) => isSearch(name)) ?? false);
  const answeredByClient = new Set<Turn | null>();
  for (const { parent, prompt, retoldBlocks } of traffic.turns) {
    // The provider's own search runs inside one request, and its result is part of the reply.
    const results = prompt.messages.slice(retoldBlocks).filter(({ content }) => content.kind === 'result');
    if (results.some(({ content }) => content.role !== 'assistant')) answeredByClient.add(parent);
  }
  const searches = new Set<string | undefined>();
  const memo = new Map<History, History>();
  return rewriting((draft) => {
    const { turn, parent, prompt } = draft;
    if (!deferring.has(turn)) return draft;
    const withoutSearchBlocks = (history: History): History =>
      history.rewrite(memo, (done, { content, mark }) => {
        const { kind, callId, role } = content;
        if (kind === 'call' && callId && isSearch(calledName(content))) searches.add(callId);
        const isLoaded = kind === 'tool' && role === 'tools' && prompt.deferred.some((one) => one.content === content);
        // A block that goes hands its breakpoint to the one before it. Undefined keeps the block.
        return isLoaded || searches.has(callId) ? withLastMarked(done, mark) : undefined;
      });
    const messages = withoutSearchBlocks(prompt.messages);
    const retoldBlocks = withoutSearchBlocks(prompt.messages.take(draft.retoldBlocks)).length;
    // A turn whose parent is dropped continues its grandparent.
    const link =
      parent?.fate === 'dropped' ? { parent: parent.parent, retoldBlocks: parent.retoldBlocks } : { retoldBlocks };
    const fate = onlySearches(turn) && answeredByClient.has(turn) ? 'dropped' : undefined;
    return { ...withPrompt(draft, { messages, deferred: [] }), ...link, fate };
  });
}
