import { count, excerpt } from '../base/format';
import { asArray, asString } from '../base/json';
import { contextWindow } from '../cache/prices';
import { promptSize } from '../cache/simulator';
import { asksForSummary } from '../lineage/purpose';
import type { Turn } from '../turns/turn';

export interface CompactionWarning {
  /** The first turn that left too little room, and the fullest one before the history was replaced. */
  turn: number;
  fullestTurn: number;
  /** Of the fullest turn, with its reply. */
  tokens: number;
  contextWindow: number;
  neededTokens: number;
  message: string;
}

/** A summary call needs room for its instructions and its reply: this many tokens, or this share of a small window. */
const SUMMARY = { tokens: 20_000, share: 0.15 };
const MILLION = 1_000_000;

/** A conversation from its start or a compaction to its next compaction. */
interface Stretch {
  start: number;
  warning?: CompactionWarning;
}

interface Place {
  stretch: Stretch;
  depth: number;
}

/**
 * A cache-safe summary call repeats the whole prompt and adds to it, so it must come before the window is full. This
 * warns once for each stretch of a conversation in which one more average turn would leave no room for it.
 */
export function compactionWarnings(turns: Turn[]): CompactionWarning[] {
  const places = new Map<Turn, Place>();
  const warnings: CompactionWarning[] = [];
  const windows = windowsOf(turns);
  for (const turn of turns.filter(({ verdict }) => verdict !== 'failed')) {
    const size = promptSize(turn.cache);
    const above = turn.parent && !turn.reset ? places.get(turn.parent) : undefined;
    const place: Place = above ? { ...above, depth: above.depth + 1 } : { stretch: { start: size }, depth: 0 };
    places.set(turn, place);
    const window = windows.get(turn);
    if (!window || !(turn.parent || turn.continued)) continue;
    const { stretch } = place;
    const growth = Math.max(0, size - stretch.start) / Math.max(place.depth, 1);
    const reserve = Math.min(SUMMARY.tokens, window * SUMMARY.share);
    const neededTokens = Math.round(reserve + Math.min(growth, reserve));
    const tokens = size + (turn.call.usage?.output ?? 0);
    if (window - tokens >= neededTokens || tokens <= (stretch.warning?.tokens ?? 0)) continue;
    // The summary call itself is meant to use that room.
    if (!stretch.warning && asksForSummary(turn.prompt) && !turn.continued) continue;
    const since = stretch.warning?.turn ?? turn.n;
    const message =
      `Turn ${turn.n} fills ${count(tokens)} of the ${count(window)} tokens that ${excerpt(turn.prompt.model ?? '')} can hold. ` +
      `One more turn and a summary request that reuses the cache need about ${count(neededTokens)}, and turn ${since} was the first to leave less. Compact earlier.`;
    const figures = { turn: since, fullestTurn: turn.n, tokens, contextWindow: window, neededTokens, message };
    if (stretch.warning) {
      Object.assign(stretch.warning, figures);
    } else {
      stretch.warning = figures;
      warnings.push(figures);
    }
  }
  return warnings;
}

/** A beta widens the listed window, and a prompt that was answered shows that the listed one is not in force. */
function windowsOf(turns: Turn[]): Map<Turn, number> {
  const largest = new Map<string | null, number>();
  for (const { call } of turns) {
    const isProof = call.usage && !call.usage.multiPass && !call.failed;
    if (isProof) largest.set(call.model, Math.max(largest.get(call.model) ?? 0, call.usage?.prompt ?? 0));
  }
  const windows = new Map<Turn, number>();
  for (const turn of turns) {
    const betas = asArray(turn.prompt.params.find(({ name }) => name === 'betas')?.value);
    const window = betas.some((beta) => asString(beta)?.startsWith('context-1m')) ? MILLION : contextWindow(turn.call);
    if (window && window >= (largest.get(turn.call.model) ?? 0)) windows.set(turn, window);
  }
  return windows;
}
