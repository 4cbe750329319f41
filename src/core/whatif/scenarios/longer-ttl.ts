import { duration } from '../../base/format';
import { marksOf } from '../../cache/breakpoints';
import type { Block } from '../../model/block';
import type { Turn } from '../../turns/turn';
import { rewriting, withMarks, withPrompt } from '../draft';
import type { Scenario } from '../scenario';
import { struckAgents } from '../traffic';

export const longerTtl: Scenario = {
  id: 'longer-ttl',
  title: 'Use the longer cache lifetime',
  treats: ({ cause }) => cause === 'expired',
  plan(traffic, findings) {
    // On an automatic cache the longer lifetime is worth a look only where an entry did expire.
    const expired = new Set(struckAgents(traffic, findings).flat());
    const turns = traffic.turns.filter(
      (turn) => turn.rules.longTtl && (turn.rules.entries === 'marked' || expired.has(turn)),
    );
    if (!turns.some((turn) => traffic.counted.has(turn))) return null;
    const terms = [...new Set(turns.map(termsOf))].join(' ');
    const writes = turns.flatMap(({ cache, rules }) => cache.writes.map(({ ttl }) => ttl > rules.ttl));
    const state = !writes.length
      ? 'This traffic marks nothing for caching.'
      : writes.every(Boolean)
        ? 'This traffic has that lifetime already.'
        : 'The pauses are those of this log. A conversation that is under way when you switch misses once.';
    const chosen = new Set(turns);
    return {
      assumes: `${terms} ${state}`,
      stages: () => [
        rewriting((draft) => {
          const ttl = draft.turn.rules.longTtl;
          if (!chosen.has(draft.turn)) return draft;
          const { caching, tools, system, messages } = draft.prompt;
          const mark = { ttl };
          const longer = (blocks: Block[]): Block[] => withMarks(blocks, (block) => block.mark && mark);
          return withPrompt(draft, {
            tools: longer(tools),
            system: longer(system),
            messages: marksOf({ tools: [], system: [], messages }).reduce(
              (all, { index }) => all.withMarkAt(index, mark),
              messages,
            ),
            caching: { ...caching, ttl, automatic: caching.automatic && mark },
          });
        }),
      ],
    };
  },
};

function termsOf({ rules: { longTtl = 0, writeFees = [1, 1] } }: Turn): string {
  return `The cache lasts ${duration(longTtl)}, and a write costs ${writeFees[1]} times the input price, not ${writeFees[0]}.`;
}
