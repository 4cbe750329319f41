// Accounts for the tokens that were repeated and not read, or written and never read, and that no finding claims.
import { count, plural } from '../base/format';
import type { Excuse, Turn } from './turn';
import { lostEntriesOf, unreadWritesOf } from './unread-writes';

export type Reason = Excuse['reason'] | 'no-cache' | 'too-short' | 'margin' | 'no-entry' | 'not-continued';

export interface Unavoidable {
  reason: Reason;
  tokens: number;
  /** How many turns have such tokens. */
  turns: number;
  message: string;
}

export interface Share {
  turn: Turn;
  reason: Reason;
  tokens: number;
}

/** Each follows "1,200 tokens in 3 turns". */
const WORDING: Record<Reason, string> = {
  'no-cache': 'were sent again to a model that has no cache',
  'too-short': "were sent again, but are under the model's minimum for caching",
  margin: "were sent again and not read, within the provider's steps or just after a breakpoint",
  lapsed: 'were sent again by another conversation after the cache had expired',
  'own-key': 'were sent again by a conversation with a cache key of its own',
  'first-repeat': 'opened another conversation, with no breakpoint at the end of what it shares with an earlier one',
  replaced: 'were paid for again when a history was compacted or pruned',
  'no-entry': 'repeat an earlier request that did not cache them: it failed, or held its breakpoint back',
  'not-continued': 'were written for a later request that did not come',
};

/** Below this, unread tokens are the few that end a request, whatever the provider. */
const LEAST_MARGIN = 128;

/** The largest first. `all` is the whole log, and `turns` the part of it that is asked about. */
export function unavoidableIn(turns: Turn[], all: Turn[] = turns): Unavoidable[] {
  const sums = new Map<Reason, { tokens: number; turns: number }>();
  for (const { reason, tokens } of sharesOf(turns, all)) {
    const sum = sums.get(reason) ?? { tokens: 0, turns: 0 };
    sum.tokens += tokens;
    sum.turns++;
    sums.set(reason, sum);
  }
  return [...sums]
    .map(([reason, { tokens, turns: own }]) => ({
      reason,
      tokens,
      turns: own,
      message: `${count(tokens)} tokens in ${plural(own, 'turn')} ${WORDING[reason]}.`,
    }))
    .sort((a, b) => b.tokens - a.tokens);
}

export function sharesOf(turns: Turn[], all: Turn[] = turns): Share[] {
  const unreadWriteOf = unreadWritesOf(all);
  const lostOf = lostEntriesOf(all);
  const shares: Share[] = [];
  for (const turn of turns) {
    if (turn.verdict === 'failed' || turn.verdict === 'unknown') continue;
    const repeated = repeatedIn(turn);
    const unread = Math.max(repeated - turn.split.read - turn.lost, turn.excuse?.tokens ?? 0);
    if (unread > 0) shares.push({ turn, reason: whyUnread(turn, repeated, unread), tokens: unread });
    if (turn.faults.some(({ cause }) => cause === 'unread-write')) continue;
    const unused = unreadWriteOf(turn) - lostOf(turn);
    if (unused > 0) shares.push({ turn, reason: 'not-continued', tokens: unused });
  }
  return shares;
}

/** Where an entry can end inside a block, the prediction knows of more than the whole blocks that were repeated. */
function repeatedIn({ cache, rules }: Turn): number {
  const blocks = Math.round(cache.sizes.upTo(cache.lastRepeated));
  const tokens = rules.entries === 'anywhere' ? Math.max(blocks, cache.predictedRead) : blocks;
  return Math.min(tokens, rules.maximum ?? Infinity);
}

function whyUnread({ rules, cache, verdict, excuse }: Turn, repeated: number, unread: number): Reason {
  if (excuse) return excuse.reason;
  if (rules.minimum === Infinity) return 'no-cache';
  if (repeated < rules.minimum) return 'too-short';
  if (unread <= Math.max(LEAST_MARGIN, rules.slack, rules.step)) return 'margin';
  if (verdict === 'reset') return 'replaced';
  if (cache.unread?.reason === 'expired') return 'lapsed';
  // The entry was there, so the read is as long as the estimate of its size allows.
  return cache.predictedRead + LEAST_MARGIN >= repeated ? 'margin' : 'no-entry';
}
