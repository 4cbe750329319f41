import { inputCost, USUAL_PRICE } from '../cache/cost';
import type { RunCost } from '../model/outcome';
import { totalsOf } from '../turns/totals';
import type { Turn } from '../turns/turn';

/** The figures of one run that has no bills. `faulty` are its turns with the finding. */
export function runCost(turns: Turn[], faulty: Turn[]): RunCost {
  const { usd, hitRate } = totalsOf(turns);
  const answered = turns.filter(({ call }) => !call.failed);
  return {
    inputUsd: usd,
    hitRate,
    misses: faulty.length,
    turns: answered.map(({ split: { prompt, read, written }, lost }) => ({ prompt, read, written, lost })),
  };
}

/** The share of the input's cost that the later runs save, on average. */
export function savingOf(before: Turn[][], after: Turn[][]): number {
  const answered = (runs: Turn[][]): Turn[] => runs.flat().filter(({ call }) => !call.failed);
  // `USUAL_PRICE` is relative and cannot be added to dollars, so if one model has no price, all turns use it.
  const isPriced = answered([...before, ...after]).every(({ price }) => price && price.input > 0);
  const meanCost = (runs: Turn[][]): number => {
    let cost = 0;
    for (const { split, price } of answered(runs)) cost += inputCost(split, isPriced && price ? price : USUAL_PRICE);
    return cost / runs.length;
  };
  const old = meanCost(before);
  return old > 0 ? 1 - meanCost(after) / old : 0;
}
