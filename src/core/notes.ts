import { excerpt, list } from './format';
import type { Turn } from './turn';

const MISSING = { tools: 'tools', system: 'system prompt', messages: 'messages as they were sent' };

/** What limits the analysis of a turn, in sentences for the user. */
export function notesOn({ prompt, rules, call }: Turn): string[] {
  const notes: string[] = [];
  if (prompt.missing.length) {
    notes.push(
      `This log lacks the ${list(prompt.missing.map((layer) => MISSING[layer]))}, so no diff can show a change there.`,
    );
  } else if (prompt.messages.some(({ content }) => content.kind === 'gap')) {
    notes.push('This request sends only its new messages, and part of the earlier history was not captured.');
  }
  if (rules.provider === null) {
    notes.push(
      `No cache rules are known for ${excerpt(prompt.model ?? 'this model')}, so its prediction is plain prefix matching.`,
    );
  } else if (rules.entries === 'anywhere') {
    notes.push('This cache is best effort, so a predicted read is an upper bound.');
  }
  if (call.usage?.multiPass)
    notes.push(
      'The provider ran the prompt several times, for server tools or a compaction, and the billed figures are sums.',
    );
  return notes;
}
