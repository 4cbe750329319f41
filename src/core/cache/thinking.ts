import { asArray, at } from '../base/json';
import type { Prompt } from '../model/prompt';
import type { Rules } from '../providers/provider';

/** The index of the message block before which the provider drops all thinking. Zero where it drops none. */
export function thinkingCutoff({ messages, params }: Prompt, rules: Rules): number {
  // What OpenAI's dropping does to its cache is not published, so it explains a bill but predicts nothing.
  if (!rules.dropsReasoning || rules.entries !== 'marked') return 0;
  const edits = asArray(at(params.find(({ name }) => name === 'contextEdits')?.value, 'edits'));
  if (edits.some((edit) => at(edit, 'keep') === 'all')) return 0;
  const lastAsked = messages.findLastIndex(({ content }) => content.role === 'user' && content.kind !== 'result');
  return messages.findLastIndex(({ content }, i) => i < lastAsked && content.kind === 'thinking') + 1;
}
