import type { Finding } from '../../findings/findings';
import { markLast, rewriting, withMarks, withPrompt, type RequestRewrite } from '../draft';
import { headFixer } from '../fixed-head';
import { affectedAgents, type Traffic } from '../traffic';

/** What changes in the system prompt becomes its last block, after a marker where the provider needs one. */
export function splittingPrompts(traffic: Traffic, findings: Finding[]): RequestRewrite {
  const fixers = affectedAgents(traffic, findings).flatMap((agent) => {
    const fixer = headFixer(agent, findings, traffic);
    return agent.map((turn) => [turn, fixer] as const);
  });
  const fixerOf = new Map(fixers);
  return rewriting((draft) => {
    const parts = fixerOf.get(draft.turn)?.(draft.prompt);
    if (!parts?.lifted.length) return draft;
    const changing = traffic.store.block('system', parts.lifted.map(({ text }) => text).join(''), 'system');
    const fixed = [...withMarks(parts.system, () => undefined)];
    if (draft.turn.rules.entries !== 'anywhere') markLast(fixed, {});
    return withPrompt(draft, {
      system: [...fixed, changing],
      caching: { ...draft.prompt.caching, automatic: undefined },
    });
  });
}
