import { asArray, at } from '../json';
import type { Prompt } from '../prompt';
import type { Rules } from './rules';

/** The index of the message block before which the provider drops all thinking. Zero where it drops none. */
export function thinkingCutoff({ messages, params }: Prompt, rules: Rules): number {
  if (!rules.stripsThinking) return 0;
  const edits = asArray(at(params.find(({ name }) => name === 'contextEdits')?.value, 'edits'));
  if (edits.some((edit) => at(edit, 'keep') === 'all')) return 0;
  const lastAsked = messages.findLastIndex(({ content }) => content.role === 'user' && content.kind !== 'result');
  return messages.findLastIndex(({ content }, i) => i < lastAsked && content.kind === 'thinking') + 1;
}
