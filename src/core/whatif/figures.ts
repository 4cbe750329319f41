// A replay knows only what a change does to the simulation. The report's own figures are what it starts from.
import { inputCost, USUAL_PRICE, withRead, type Split } from '../cache/cost';
import { scopeOf } from '../cache/scope';
import { chargeFactor, isBilled } from '../turns/bill';
import { isInTotals } from '../turns/totals';
import type { Turn } from '../turns/turn';
import type { ReplayFigures } from './result';

/** Of one turn of the log, with any further request that a change makes for it. */
export interface Figures {
  usd: number | null;
  /** The cost in tokens of plain input, at the usual ratios. It ranks changes where a price is unknown. */
  weight: number;
  requests: number;
  misses: number;
  prompt: number;
  read: number;
  written: number;
}

export const NO_FIGURES: Figures = { usd: 0, weight: 0, requests: 0, misses: 0, prompt: 0, read: 0, written: 0 };

/** The share of a prompt by which a simulated read may differ from the billed one, and still match it. */
const TOLERANCE = 0.05;

/** What the replay of a turn as it was sent shows. */
export interface AsSent {
  split: Split;
  /** The replay loses tokens too, so the loss has a cause, which a change may cure. */
  hasLoss: boolean;
  /** As the simulator has them, and as `settledSplit` does. */
  simulated: Figures;
  settled: Figures;
}

export function asSentOf(logged: Turn, replayed: Turn): AsSent {
  const { split } = replayed;
  const hasLoss = replayed.lost > 0;
  const output = logged.call.usage?.output ?? 0;
  const simulated = figuresOf(replayed, split, output, logged);
  const settled = settledSplit(replayed, logged, { split, hasLoss });
  return {
    split,
    hasLoss,
    simulated,
    settled: settled === split ? simulated : figuresOf(replayed, settled, output, logged),
  };
}

/** How many tokens more a turn's bill read than its replay as sent. Zero where the two match. */
export function readError(logged: Turn, asSent: Split): number {
  if (!isBilled(logged)) return 0;
  const { read, prompt } = logged.call.firstPass ?? logged.split;
  const error = (read ?? 0) - asSent.read;
  return Math.abs(error) <= Math.max(logged.rules.slack, prompt * TOLERANCE) ? 0 : error;
}

/** A replayed request's tokens, with what its bill shows and no replay can: a warm cache, or a miss without a cause. */
export function settledSplit(replayed: Turn, logged: Turn, asSent: Pick<AsSent, 'split' | 'hasLoss'>): Split {
  const { split } = replayed;
  const error = readError(logged, asSent.split);
  if (!error || scopeOf(replayed.call) !== scopeOf(logged.call)) return split;
  const billedRead = asSent.split.read + error;
  if (error > 0) return withRead(split, Math.max(0, billedRead - split.read));
  if (asSent.hasLoss || split.read <= billedRead) return split;
  const rewritten = logged.split.written ? split.read - billedRead : 0;
  const writtenLong = split.writtenLong + (split.writtenLong ? rewritten : 0);
  return { prompt: split.prompt, read: billedRead, written: split.written + rewritten, writtenLong };
}

/** One replayed request, at the rates that the log's turn really paid. */
export function figuresOf(replayed: Turn, split: Split, output: number, logged: Turn): Figures {
  const { price } = replayed;
  return {
    usd: price && (inputCost(split, price) + (output * price.output) / 1e6) * chargeFactor(logged),
    weight: inputCost(split, USUAL_PRICE),
    requests: 1,
    misses: replayed.verdict === 'miss' ? 1 : 0,
    prompt: split.prompt,
    read: split.read,
    written: split.written,
  };
}

export function plus(a: Figures, b: Figures): Figures {
  return {
    usd: a.usd === null || b.usd === null ? null : a.usd + b.usd,
    weight: a.weight + b.weight,
    requests: a.requests + b.requests,
    misses: a.misses + b.misses,
    prompt: a.prompt + b.prompt,
    read: a.read + b.read,
    written: a.written + b.written,
  };
}

/** A turn's figures in the report, moved by as much as a change moves its simulation. */
export function moved(logged: Turn, asSent: Figures, changed: Figures): Figures {
  if (!isInTotals(logged)) return { ...NO_FIGURES, requests: 1 };
  const { split, usd, verdict } = logged;
  const loggedMisses = verdict === 'miss' ? 1 : 0;
  const isSame = changed.weight === asSent.weight && changed.usd === asSent.usd;
  const isPriced = usd !== null && asSent.usd !== null && changed.usd !== null;
  const movedUsd = isPriced ? usd + ((changed.usd ?? 0) - (asSent.usd ?? 0)) : null;
  return {
    usd: isSame ? usd : movedUsd,
    weight: Math.max(0, inputCost(split, USUAL_PRICE) + (changed.weight - asSent.weight)),
    requests: Math.max(1, changed.requests),
    misses: changed.misses === asSent.misses ? loggedMisses : changed.misses,
    prompt: Math.max(0, split.prompt + (changed.prompt - asSent.prompt)),
    read: Math.max(0, split.read + (changed.read - asSent.read)),
    written: Math.max(0, split.written + (changed.written - asSent.written)),
  };
}

export function outcomeOf(turns: Figures[]): ReplayFigures {
  const { usd, misses, requests, prompt, read, written } = turns.reduce(plus, NO_FIGURES);
  return { usd, misses, requests, prompt, read, written, hitRate: prompt ? read / prompt : null };
}
