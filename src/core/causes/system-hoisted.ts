import type { Turn } from '../turns/turn';
import { readsHistory } from './scene';
import type { Trait } from './trait';

/** A gateway or a chat template that knows only one system prompt moves a late system message up into it. */
export function lateSystemMessage(turn: Turn): Trait[] {
  const { parent, prompt, retoldBlocks, split, call } = turn;
  if (!parent) return [];
  const added = prompt.messages.slice(retoldBlocks);
  if (!added.some(({ content: { role } }) => role === 'system' || role === 'developer')) return [];
  const what = 'add a message with the system role';
  // These two render such a message where it stands.
  if (['anthropic', 'openai'].includes(call.route.provider?.id ?? '')) return [{ what }];
  // A miss that still read some of the history has another cause.
  if (turn.lost && readsHistory(turn, split.read)) return [];
  return [
    {
      what,
      isSuspect: true,
      meaning: 'A gateway or a chat template probably moves each system message to the front.',
      fault: { cause: 'system-hoisted', key: '', title: 'System message moved to the front', layer: 'messages' },
    },
  ];
}
