import { asArray, at } from '../base/json';
import type { Prompt } from '../model/prompt';
import type { Rules } from '../providers/provider';

/** How many thinking blocks the provider drops from the start of a history. */
export function droppedThinking({ messages, params }: Prompt, rules: Rules): number {
  // What OpenAI's dropping does to its cache is not published, so it explains a bill but predicts nothing.
  if (!rules.dropsReasoning || rules.entries !== 'marked') return 0;
  const edits = asArray(at(params.find(({ name }) => name === 'contextEdits')?.value, 'edits'));
  return edits.some((edit) => at(edit, 'keep') === 'all') ? 0 : messages.earlierThinkings;
}
