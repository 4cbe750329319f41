import { systemText } from '../../lineage/purpose';
import { sameContents } from '../../model/block';
import { onModelOf, reminder, rewriting, withMark, withPrompt, type Draft } from '../draft';
import type { Scenario } from '../scenario';
import { affectedTurns } from '../traffic';

export const safeFork: Scenario = {
  id: 'safe-fork',
  title: "Send side requests with the conversation's prefix",
  treats: ({ cause }) => cause === 'unsafe-fork',
  plan({ store }, findings) {
    if (!findings.length) return null;
    const affected = affectedTurns(findings);
    return {
      assumes:
        "The side request keeps the conversation's model, tools, system prompt, parameters and breakpoints, and its own " +
        'instructions go into a last user message. The model does the task and calls no tool.',
      stages() {
        const forks = new Set<Draft | null>();
        return [
          rewriting((draft, input) => {
            const { parent, prompt, turn } = draft;
            const isFork = affected.has(turn.n);
            const goesOn = forks.has(input.parent) && sameContents(prompt.system, input.parent?.prompt.system ?? []);
            if (!parent || turn.reset || !(isFork || goesOn)) return draft;
            forks.add(input);
            const hasOwnTask = isFork && !sameContents(turn.prompt.system, parent.turn.prompt.system);
            const task = hasOwnTask && prompt.system.length ? [reminder(store, systemText(prompt))] : [];
            const asked = prompt.messages.slice(draft.retoldBlocks).map((block) => withMark(block, undefined));
            const messages = parent.prompt.messages.concat([...asked, ...task]);
            const safe = withPrompt(draft, { ...parent.prompt, messages });
            return { ...onModelOf(parent, safe), retoldBlocks: parent.prompt.messages.length };
          }),
        ];
      },
    };
  },
};
