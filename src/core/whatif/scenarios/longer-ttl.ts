import { duration } from '../../base/format';
import { memoisedLast } from '../../base/memoise';
import type { Block } from '../../model/block';
import type { Rules } from '../../providers/provider';
import type { Turn } from '../../turns/turn';
import { rewriting, withCaching, withMarks, withPrompt, type RequestRewrite } from '../draft';
import type { Scenario } from '../scenario';
import { affectedAgents } from '../traffic';

export const longerTtl: Scenario = {
  id: 'longer-ttl',
  title: 'Use the longer cache lifetime',
  treats: ({ cause }) => cause === 'expired',
  plan(traffic, findings) {
    // On an automatic cache the longer lifetime is worth a look only where an entry did expire.
    const expired = new Set(affectedAgents(traffic, findings).flat());
    const turns = traffic.turns.filter(
      (turn) => turn.rules.longTtl && (turn.rules.entries === 'marked' || expired.has(turn)),
    );
    const counted = turns.filter((turn) => traffic.counted.has(turn));
    if (counted.length === 0 || hasLongTtl(counted)) return null;
    const terms = [...new Set(turns.map(({ rules }) => rules))].map(termsOf);
    return {
      assumes: `${[...new Set(terms)].join(' ')} ${describeTraffic(turns)}`,
      stages: () => [lengthening(new Set(turns))],
    };
  },
};

function lengthening(turns: Set<Turn>): RequestRewrite {
  const longerTools = memoisedLast(withTtl);
  const longerSystem = memoisedLast(withTtl);
  return rewriting((draft) => {
    if (!turns.has(draft.turn)) return draft;
    const ttl = draft.turn.rules.longTtl;
    const { caching, tools, system } = draft.prompt;
    let { messages } = draft.prompt;
    for (let start = messages.marked; start; start = start.parent.marked) {
      messages = messages.withMarkAt(start.length - 1, { ttl });
    }
    return withPrompt(draft, {
      tools: longerTools(tools, ttl),
      system: longerSystem(system, ttl),
      messages,
      caching: withCaching(caching, { ttl, automatic: caching.automatic && { ttl } }),
    });
  });
}

function withTtl(blocks: Block[], ttl: number | undefined): Block[] {
  return withMarks(blocks, ({ mark }) => mark && { ttl });
}

function describeTraffic(turns: Turn[]): string {
  if (turns.every(({ cache }) => cache.writes.length === 0)) return 'This traffic marks nothing for caching.';
  return 'The pauses are those of this log. A conversation that is under way when you switch misses once.';
}

/** Clients give their subagents the short lifetime, and their side requests no marker, whatever the session has. */
function hasLongTtl(turns: Turn[]): boolean {
  const marked = turns.filter(({ call, cache }) => !call.hints.subagent && cache.writes.length > 0);
  return marked.length > 0 && marked.every(({ cache, rules }) => cache.writes.every(({ ttl }) => ttl > rules.ttl));
}

function termsOf({ longTtl = 0, writeFees = [1, 1] }: Rules): string {
  return `The cache lasts ${duration(longTtl)}, and a write costs ${writeFees[1]} times the input price, not ${writeFees[0]}.`;
}
