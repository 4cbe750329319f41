// Predicts and judges a turn on a self-hosted engine, where a full hit is the parent's prompt and its reply.
import { runSystemFirst, withReply } from '../cache/engine';
import { promptSize, type CacheRequest, type CacheSimulator, type Simulation } from '../cache/simulator';
import { explainOnEngine } from '../causes/engine/explain';
import { reloaded } from '../causes/engine/reloaded';
import { truncated } from '../causes/engine/truncated';
import { readAfterEviction } from '../causes/evicted';
import type { MissContext } from '../causes/miss-context';
import type { Changes } from '../diff/changes';
import { headLength } from '../model/prompt';
import { alterationOf, retoldReply } from '../turns/reply';
import { firstTurnOf, type Link, type Simulated, type Turn } from '../turns/turn';
import { ESTIMATE_ERROR, growingFaults, repeatedSize, SLIGHT, type Judgement } from './verdict';

export function simulateEngine(simulator: CacheSimulator, request: CacheRequest, link: Link): Simulation {
  const { prompt, rules } = request;
  const { parent, retoldBlocks } = link;
  const cache = runSystemFirst(simulator, request);
  const parentEnd = headLength(prompt) + retoldBlocks - 1;
  // A match that goes past the parent's prompt is with another request, which holds the reply already.
  if (!parent || retoldBlocks !== parent.prompt.messages.length || cache.lastRepeated !== parentEnd) return cache;
  const reply = retoldReply({ prompt, retoldBlocks });
  if (!reply.length || !cache.matched || alterationOf(parent.call.reply(), reply)) return cache;
  const start = cache.predictedSizes.upTo(parentEnd);
  const tokens = cachedReply(parent) ?? cache.predictedSizes.upTo(parentEnd + reply.length) - start;
  return withReply({ ...cache, matched: start }, tokens, rules.step);
}

/** `earlier` are all the turns before this one. */
export function judgeOnEngine(turn: Simulated, parent: Turn, changes: Changes, earlier: Turn[]): Judgement {
  const billed = billedRead(turn, parent);
  const truncation = changes.rows.length ? undefined : truncated(turn, parent);
  if (truncation) {
    const { fault, head, moved } = truncation;
    const read = billed ?? truncation.read;
    return { verdict: 'miss', lost: Math.max(0, head + moved - read), faults: [fault], read };
  }

  const repeated = repeatedSize(turn, parent, changes);
  const fullHit = Math.round(repeated + replySize(turn, parent));
  const reload = billed ? undefined : reloaded(turn, parent);
  if (reload) return { verdict: 'miss', lost: fullHit, faults: [reload], read: 0 };

  const between = earlier.slice(parent.n);
  const shown = billed ?? (between.length ? readAfterEviction(turn, firstTurnOf(parent), between) : undefined);
  const read = shown ?? turn.cache.predictedRead;
  const lost = Math.floor(fullHit / turn.rules.step) * turn.rules.step - read;
  const miss: MissContext = { turn, earlier: parent, changes, read, isUncovered: false };
  if (lost < leastLoss(miss, repeated, billed)) {
    const isChangeRead = read >= repeated;
    return { verdict: 'hit', lost: 0, faults: isChangeRead ? [] : growingFaults(miss) };
  }
  return { verdict: 'miss', lost, faults: explainOnEngine(miss, between), read: shown };
}

/** An engine that leaves out a read of zero has shown that it reports reads, if it reported one in this conversation. */
function billedRead({ call: { usage }, rules }: Simulated, parent: Turn): number | null {
  if (!usage || usage.read !== null || !rules.omitsZeroRead) return usage?.read ?? null;
  const reportsReads =
    typeof parent.call.usage?.read === 'number' || typeof parent.parent?.call.usage?.read === 'number';
  return reportsReads ? 0 : null;
}

/** The last token of a reply is never fed back to the model, and so is not cached. */
function cachedReply({ call }: Turn): number | undefined {
  return call.usage?.output ? call.usage.output - 1 : undefined;
}

/** The tokens of the parent's reply that this turn sends back. Reasoning that it leaves out is not lost. */
function replySize(turn: Simulated, parent: Turn): number {
  const { sizes } = turn.cache;
  const start = headLength(turn.prompt) + turn.retoldBlocks - 1;
  const retold = sizes.upTo(start + retoldReply(turn).length) - sizes.upTo(start);
  return Math.min(retold, cachedReply(parent) ?? retold);
}

/** The fewest lost tokens that are a miss, and no error of an estimate or step of the engine. */
function leastLoss({ turn, earlier, changes, read }: MissContext, repeated: number, billed: number | null): number {
  if (billed === null || read === 0) return SLIGHT.tokens;
  // The parent's size is known, and how much of it this turn leaves out is estimated.
  const estimated = earlier.cache.isBilled ? promptSize(earlier.cache) - repeated : repeated;
  const isForeseen = changes.rows.length > 0 && repeated - turn.cache.matched >= SLIGHT.tokens;
  const margin = isForeseen ? 0 : turn.rules.slack;
  return Math.max(SLIGHT.tokens, margin, Math.min(estimated, repeated) * ESTIMATE_ERROR);
}
