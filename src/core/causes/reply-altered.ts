import type { Fault } from '../model/fault';
import { alterationOf, retoldReply, type Alteration } from '../turns/reply';
import { RANK, type MissContext } from './miss-context';

const HOW: Record<Alteration, string> = {
  'reasoning-dropped': 'without its reasoning',
  reasoning: 'with other reasoning',
  text: 'with other text',
  calls: 'with its tool calls written otherwise',
};

/** Where a reply is stored behind its prompt, a history that retells it otherwise can lose the entry as a whole. */
export function replyAltered({ turn, earlier, changes }: MissContext): Fault[] {
  if (!turn.rules.cachesReplies || !turn.parent || changes.rows.length) return [];
  const alteration = alterationOf(earlier.call.reply(), retoldReply(turn));
  if (!alteration) return [];
  const effect = turn.rules.engine
    ? 'The engine had cached the reply as it came, and had to work through it again.'
    : 'This provider stores a reply with its prompt, so that is probably why the cache missed.';
  return [
    {
      cause: 'reply-altered',
      key: '',
      title: 'Reply not replayed as it came',
      message: `The reply to turn ${earlier.n} was sent back ${HOW[alteration]}. ${effect}`,
      layer: 'messages',
      rank: RANK.plausible + 1,
    },
  ];
}
