// A replay knows only what a change does to the simulation. The report's own figures are what it starts from.
import { inputCost, sumUsd, USUAL_PRICE, withRead, type Split } from '../cache/cost';
import { scopeOf } from '../cache/scope';
import { chargeFactor, isBilled } from '../turns/bill';
import { isInTotals } from '../turns/totals';
import type { Turn } from '../turns/turn';
import type { Outcome } from './result';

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

/** How many tokens more a turn's bill read than its replay as sent. Zero where the two match. */
export function readError(logged: Turn, asSent: Turn): number {
  if (!isBilled(logged)) return 0;
  const { read, prompt } = logged.call.firstPass ?? logged.split;
  const error = (read ?? 0) - asSent.split.read;
  return Math.abs(error) <= Math.max(logged.rules.slack, prompt * TOLERANCE) ? 0 : error;
}

/** A replayed request's tokens, with what its bill shows and no replay can: a warm cache, or a miss without a cause. */
export function settledSplit(replayed: Turn, logged: Turn, asSent: Turn): Split {
  const { split } = replayed;
  const error = readError(logged, asSent);
  if (!error || scopeOf(replayed.call) !== scopeOf(logged.call)) return split;
  const billedRead = asSent.split.read + error;
  if (error > 0) return withRead(split, Math.max(0, billedRead - split.read));
  // A loss that the replay shows too has a cause, which a change may cure.
  if (asSent.lost > 0 || split.read <= billedRead) return split;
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
    misses: Number(replayed.verdict === 'miss'),
    prompt: split.prompt,
    read: split.read,
    written: split.written,
  };
}

export function plus(a: Figures, b: Figures): Figures {
  return {
    usd: sumUsd([a.usd, b.usd]),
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
  const move = (real: number, key: 'weight' | 'prompt' | 'read' | 'written'): number =>
    Math.max(0, real + (changed[key] - asSent[key]));
  const isSame = changed.weight === asSent.weight && changed.usd === asSent.usd;
  const isPriced = usd !== null && asSent.usd !== null && changed.usd !== null;
  const movedUsd = isPriced ? usd + ((changed.usd ?? 0) - (asSent.usd ?? 0)) : null;
  return {
    usd: isSame ? usd : movedUsd,
    weight: move(inputCost(split, USUAL_PRICE), 'weight'),
    requests: Math.max(1, changed.requests),
    misses: changed.misses === asSent.misses ? Number(verdict === 'miss') : changed.misses,
    prompt: move(split.prompt, 'prompt'),
    read: move(split.read, 'read'),
    written: move(split.written, 'written'),
  };
}

export function outcomeOf(turns: Figures[]): Outcome {
  const { usd, misses, requests, prompt, read, written } = turns.reduce(plus, NO_FIGURES);
  return { usd, misses, requests, prompt, read, written, hitRate: prompt ? read / prompt : null };
}
