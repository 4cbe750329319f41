import { count } from '../base/format';
import { promptSize } from '../cache/simulator';
import type { Fault } from '../model/fault';
import { blockAt, headLength } from '../model/prompt';
import type { Simulated, Turn } from '../turns/turn';
import { clientOf } from './clients';
import { RANK, storedNothing, type MissContext } from './miss-context';

/** Fewer tokens than this after a breakpoint may be a note or a question that is marked a turn later. */
const LEAST_LATE_TOKENS = 1024;

/** The fault of a conversation that cannot read the start that it shares with an earlier one. */
export const UNSHARED_START: Fault = {
  cause: 'breakpoint-misplaced',
  key: 'opening',
  title: 'Conversations do not share their start',
  message: 'No breakpoint ends the system prompt, so each new conversation pays for it and the tools again.',
  cure: 'Add a breakpoint at the end of the system prompt, and keep the one on the newest message.',
  isAdvisory: true,
  rank: RANK.behindText,
};
/** Sizes are estimates, so a prefix counts as long enough only at this multiple of the provider's minimum. */
const SURELY_OVER_MINIMUM = 1.5;

export function breakpointMisplaced({ turn, earlier, read, isUncovered }: MissContext): Fault[] {
  const { writes, sizes, unread } = turn.cache;
  const last = writes.at(-1);
  // Where markers were ignored, their place does not matter.
  if (!last || turn.rules.entries === 'anywhere' || (storedNothing(earlier) && isMarkedEnough(earlier))) return [];
  const fault = (message: string, rank: number): Fault[] => [
    { cause: 'breakpoint-misplaced', key: '', title: 'Breakpoint misplaced', message, rank },
  ];
  const path = (index: number): string => blockAt(turn.prompt, index)?.path ?? '';
  const marked = sizes.upTo(last.index);
  if (!turn.parent) {
    return fault(
      'The only breakpoints come after the question, so separate requests cannot read the start that they share.',
      RANK.behindText,
    );
  }
  if (unread?.reason === 'unmarked' && sizes.upTo(unread.index) > read + turn.rules.slack) {
    const message = `The last breakpoint, at ${path(last.index)}, comes before the end of what turn ${earlier.n} cached, at ${path(unread.index)}, so that is never looked for.`;
    return fault(message, RANK.unreachable);
  }
  if (unread?.reason === 'lookback' && turn.rules.entries === 'messages' && turn.prompt.caching.explicitOnly) {
    const message = `Explicit mode reads only at breakpoints, and the one that turn ${unread.entry.writer.n} wrote at ${path(unread.index)} is no longer sent.`;
    return fault(message, RANK.unreachable);
  }
  const before = earlier.cache.writes.at(-1);
  if (before && earlier.cache.cached === 0 && before.index < earlier.cache.sizes.length - 1 && !isUncovered) {
    const where = blockAt(earlier.prompt, before.index)?.path ?? '';
    return fault(
      `Turn ${earlier.n} stored nothing: its last breakpoint, at ${where}, ends a prefix too short to cache.`,
      RANK.unreachable,
    );
  }
  if (!isUncovered) {
    if (!isMarkedLate(turn, earlier, Infinity)) return [];
    const retold = Math.min(promptSize(earlier.cache), sizes.upTo(headLength(turn.prompt) + turn.retoldBlocks - 1));
    if (!before || !isMarkedLate(turn, earlier, retold)) return [];
    const where = blockAt(earlier.prompt, before.index)?.path ?? '';
    const message = `The last breakpoint of turn ${earlier.n} was at ${where}, so the ${count(retold - earlier.cache.cached)} tokens after it were paid for in full there, and are written only now.`;
    // A program may hold the marker back on purpose, where its newest message is often not kept.
    return fault(message, RANK.behindText).map((one) => ({ ...one, key: 'late', isAdvisory: true }));
  }
  const rest = `the ${count(promptSize(turn.cache) - marked)} tokens after it`;
  return marked < turn.rules.minimum
    ? fault(
        `The last breakpoint, at ${path(last.index)}, ends a prefix under the minimum of ${count(turn.rules.minimum)} tokens, and ${rest} are not marked.`,
        RANK.unreachable,
      )
    : fault(
        `The last breakpoint is at ${path(last.index)}, so ${rest} are paid for in full on every turn.`,
        RANK.behindText,
      );
}

/**
 * Whether a turn is the first to cache many tokens that its parent had sent too, behind the parent's last breakpoint.
 * `retold` is how many tokens of the parent it repeats.
 */
export function isMarkedLate(turn: Simulated, parent: Turn, retold: number): boolean {
  const { rules, cache } = turn;
  if (rules.entries !== 'marked' || !parent.cache.cached || parent.prompt.missing.includes('messages')) return false;
  // Claude Code does so by design with the listings of its first turn.
  return Math.min(retold, cache.cached) - parent.cache.cached >= LEAST_LATE_TOKENS && !clientOf(turn);
}

function isMarkedEnough({ cache: { sizes, writes }, rules }: Turn): boolean {
  return rules.entries === 'marked' && sizes.upTo(writes.at(-1)?.index ?? -1) > rules.minimum * SURELY_OVER_MINIMUM;
}
