import type { Repeat, RepeatedPart } from '../model/evidence';
import type { Source } from '../model/exchange';
import type { Turn } from '../turns/turn';

/** The latest turns tell enough, and a long log then costs no more than a short one. */
const TURNS_LOOKED_AT = 200;

/** For each call stack that sent some of these turns, what its requests have in common with the ones before. */
export function repeatedParts(turns: Turn[]): Repeat[] {
  const byStack = new Map<string, { stack: Source[]; parts: RepeatedPart[]; isContinued: boolean }>();
  for (const turn of turns.slice(-TURNS_LOOKED_AT)) {
    const part = partRepeatedBy(turn);
    // The earlier request writes the entry and the later one reads it, so both need the marker.
    for (const sender of [turn, turn.parent ?? turn.sibling]) {
      if (!sender) continue;
      const stack = stackOf(sender);
      const key = JSON.stringify(stack);
      const group = byStack.get(key) ?? { stack, parts: [], isContinued: false };
      group.parts.push(part);
      group.isContinued ||= sender.continued;
      byStack.set(key, group);
    }
  }
  return [...byStack.values()].map(({ stack, parts, isContinued }) => ({
    stack,
    part: commonPart(parts),
    isContinued,
  }));
}

/** The part to mark for requests of which some repeat more than others. */
export function commonPart(parts: RepeatedPart[]): RepeatedPart {
  // The first request of each conversation repeats only the system prompt, so that counts last.
  if (parts.includes('all-but-last-message')) return 'all-but-last-message';
  return parts.includes('all') ? 'all' : 'system';
}

function partRepeatedBy({ parent, prompt, faults }: Turn): RepeatedPart {
  if (!parent) return 'system';
  if (!faults.some(({ cause }) => cause === 'reminder-dropped')) return 'all';
  const earlier = parent.prompt.messages;
  const lastMessageStart = earlier.take(earlier.length - 1).findLastIndex((block) => block.endsMessage === true) + 1;
  const same = prompt.messages.sameLength(earlier);
  return lastMessageStart <= same && same < earlier.length ? 'all-but-last-message' : 'all';
}

function stackOf({ call: { exchange } }: Turn): Source[] {
  return exchange.stack ?? (exchange.sentFrom ? [exchange.sentFrom] : []);
}
