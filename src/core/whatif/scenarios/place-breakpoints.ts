import { lastMarkable, marksOf } from '../../cache/breakpoints';
import { type Mark } from '../../model/block';
import { headLength } from '../../model/prompt';
import { LOOKBACK } from '../../providers/provider';
import { rewriting, withCaching, withMarks, withPrompt, type Draft } from '../draft';
import type { Scenario } from '../scenario';
import { affectedAgents } from '../traffic';

const MOST_BREAKPOINTS = 4;

export const placeBreakpoints: Scenario = {
  id: 'place-breakpoints',
  title: 'Place the breakpoints',
  treats: ({ cause }) => ['no-breakpoint', 'breakpoint-misplaced', 'lookback-exceeded', 'unread-write'].includes(cause),
  plan(traffic, findings) {
    const agents = affectedAgents(traffic, findings);
    const turns = new Set(agents.flat().filter(({ prompt }) => !prompt.missing.includes('messages')));
    if (!turns.size) return null;
    const inDialogues = new Set(agents.filter((agent) => agent.some(({ parent }) => parent)).flat());
    return {
      assumes:
        'One breakpoint ends the system prompt, and one the newest message unless no request ever goes on from ' +
        'there. A turn that adds many blocks has a third on the last block of the turn before. Earlier ones stay where there is room.',
      stages: () => [
        rewriting((draft) => (turns.has(draft.turn) ? marked(draft, inDialogues.has(draft.turn)) : draft)),
      ],
    };
  },
};

/** The request with its breakpoints placed anew. `isDialogue` says whether the agent's requests are ever continued. */
function marked(draft: Draft, isDialogue: boolean): Draft {
  const { prompt, retoldBlocks, parent, turn } = draft;
  const { tools, system } = prompt;
  const head = headLength(prompt);
  const markable = (end: number): number => lastMarkable(prompt, end);
  const last = lastMarkable(prompt);
  const places = new Set([markable(head)]);
  if (isDialogue) places.add(last);
  // A breakpoint finds an entry only within `LOOKBACK` blocks, so a turn that adds more marks its parent's end too.
  if (parent && last - markable(head + retoldBlocks) >= LOOKBACK - 1) places.add(markable(head + retoldBlocks));
  // The agent's own breakpoints stay where there is room. One may stop short of a reminder, or end a shared part.
  const own = marksOf(prompt).map(({ index }) => index);
  for (const place of own.toReversed()) if (place < last && places.size < MOST_BREAKPOINTS) places.add(place);

  const mark = { ttl: turn.cache.writes.at(-1)?.ttl };
  const markAt = (index: number): Mark | undefined => (places.has(index) ? mark : undefined);
  // Unless its mode is explicit, OpenAI also caches the newest message, for a fee that a single question never repays.
  const isExplicit = prompt.caching.explicitOnly === true || (!isDialogue && turn.rules.entries === 'messages');
  return withPrompt(draft, {
    tools: withMarks(tools, (_, i) => markAt(i)),
    system: withMarks(system, (_, i) => markAt(tools.length + i)),
    messages: [...own, ...places].reduce((all, index) => all.withMarkAt(index - head, markAt(index)), prompt.messages),
    caching: withCaching(prompt.caching, { automatic: undefined, explicitOnly: isExplicit }),
  });
}
