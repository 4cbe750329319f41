// Dropping history rarely and in large steps is the cure for a sliding window, so such a step is no fault.
import { promptSize } from '../cache/simulator';
import { BY_ENGINE, type Fault } from '../model/fault';
import { headLength } from '../model/prompt';
import type { Revise, Turn } from '../turns/turn';

/** A large prune frees this share of the history, and at least as many tokens or blocks as these. */
const LARGE = { share: 0.25, tokens: 2048, blocks: 8 };
/** Prunes that are at most this many turns apart make a sliding window. */
const FREQUENT = 3;

/** What `history-rewritten` is about where it can be a prune: a kind of block, or the provider's context editing. */
const PRUNABLE = ['result', 'text', 'call', 'media', 'context edit'];

export function reviewPrunes(turns: Turn[], revise: Revise): void {
  const prunes = new Set(turns.filter(({ faults }) => faults.some(isPrune)));
  const frequent = new Set<Turn>();
  for (const turn of prunes) {
    let earlier = turn.parent;
    for (let steps = 1; earlier && steps <= FREQUENT; steps++) {
      if (prunes.has(earlier)) frequent.add(earlier).add(turn);
      earlier = earlier.parent;
    }
  }
  for (const turn of prunes) {
    if (frequent.has(turn) || turn.call.failed || !turn.faults.every(isPrune) || !isLarge(turn)) continue;
    revise(turn, {
      verdict: 'reset',
      faults: [],
      lost: 0,
      wastedUsd: 0,
      excuse: { reason: 'replaced', tokens: turn.lost },
    });
  }
}

function isPrune({ cause, key }: Fault): boolean {
  if (key === BY_ENGINE) return false;
  return cause === 'history-trimmed' || (cause === 'history-rewritten' && PRUNABLE.includes(key));
}

function isLarge({ parent, cache, prompt }: Turn): boolean {
  if (!parent) return false;
  const before = promptSize(parent.cache);
  const freed = before - promptSize(cache);
  const freedBlocks = parent.prompt.messages.length - prompt.messages.length;
  if (freed < LARGE.tokens && freedBlocks < LARGE.blocks) return false;
  const history = before - parent.cache.sizes.upTo(headLength(parent.prompt) - 1);
  return freed >= history * LARGE.share;
}
