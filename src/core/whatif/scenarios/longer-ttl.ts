import type { Rules } from '../../cache/rules';
import { LAYERS } from '../../prompt';
import { rewriting, withMark, withPrompt } from '../draft';
import type { Scenario } from '../scenario';
import { struckAgents } from '../traffic';

const LONG: Partial<Record<Rules['family'], { ttl: number; terms: string }>> = {
  claude: {
    ttl: 3600,
    terms: 'On Claude every entry lives for an hour, and a write costs 2 times the input price, not 1.25.',
  },
  openai: {
    ttl: 43_200,
    terms: 'On OpenAI entries live for 12 hours, and a write costs 2.5 times the input price, not 1.25.',
  },
};

export const longerTtl: Scenario = {
  id: 'longer-ttl',
  title: 'Use the longer cache lifetime',
  treats: ({ cause }) => cause === 'expired',
  plan(traffic, findings) {
    // OpenAI's half hour is only a minimum, so the longer one is worth a look only where an entry did expire.
    const expired = new Set(struckAgents(traffic, findings).flat());
    const turns = traffic.turns.filter(
      (turn) => turn.rules.family === 'claude' || (turn.rules.family === 'openai' && expired.has(turn)),
    );
    if (!turns.length) return null;
    const terms = [...new Set(turns.map(({ rules }) => LONG[rules.family]?.terms))].join(' ');
    const writes = turns.flatMap(({ cache, rules }) => cache.writes.map(({ ttl }) => ttl > rules.ttl));
    const state = !writes.length
      ? 'This traffic marks nothing for caching.'
      : writes.every(Boolean)
        ? 'This traffic has that lifetime already.'
        : 'The pauses between requests are those of this log.';
    const chosen = new Set(turns);
    return {
      assumes: `${terms} ${state}`,
      stages: () => [
        rewriting((draft) => {
          const ttl = LONG[draft.turn.rules.family]?.ttl;
          if (!chosen.has(draft.turn)) return draft;
          const { caching } = draft.prompt;
          const [tools, system, messages] = LAYERS.map((layer) =>
            draft.prompt[layer].map((block) => withMark(block, block.mark && { ttl })),
          );
          return withPrompt(draft, {
            tools,
            system,
            messages,
            caching: { ...caching, ttl, automatic: caching.automatic && { ttl } },
          });
        }),
      ],
    };
  },
};
