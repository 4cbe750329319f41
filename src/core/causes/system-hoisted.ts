import { isTransient } from '../apis/anthropic';
import { asArray } from '../base/json';
import type { Turn } from '../turns/turn';
import { readsHistory } from './miss-context';
import type { Trait } from './trait';

export const HOISTED = {
  cause: 'system-hoisted',
  key: '',
  title: 'System message moved to the front',
  layer: 'messages',
} as const;

/** A gateway or a chat template that knows only one system prompt moves a late system message up into it. */
export function lateSystemMessage(turn: Turn): Trait[] {
  const { parent, prompt, retoldBlocks, split, call } = turn;
  if (!parent) return [];
  const added = prompt.messages.slice(retoldBlocks);
  const addsBlock = added.some(({ content: { role } }) => role === 'system' || role === 'developer');
  // One with `clear_at` is no block of the prompt, but a gateway may not know that.
  const sentBefore = asArray(parent.call.exchange.request.messages).length;
  if (!addsBlock && !asArray(call.exchange.request.messages).slice(sentBefore).some(isTransient)) return [];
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
      fault: HOISTED,
    },
  ];
}
