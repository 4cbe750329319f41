import { count, dollars, percent, plural } from '../base/format';
import { inputCost, sumUsd, USUAL_PRICE } from '../cache/cost';
import { isBilled } from '../turns/bill';
import type { Turn } from '../turns/turn';
import { readError, type Figures } from './figures';
import type { BaselineReplay } from './replay';
import type { Fidelity } from './result';

/** Where the baseline reproduces less of the bill than this, a saving would be mostly the simulator's own error. */
const LEAST_REPRODUCED = 0.7;

export function fidelityOf(turns: Turn[], baseline: BaselineReplay): Fidelity {
  const billed: { turn: Turn; replayed: Figures; error: number }[] = [];
  for (const turn of turns) {
    const asSent = baseline.asSent[turn.n - 1];
    if (!asSent || !isBilled(turn) || turn.call.failed) continue;
    billed.push({ turn, replayed: asSent.simulated, error: readError(turn, asSent.split) });
  }
  if (!billed.length) {
    const summary = 'This log has no billed cache figures, so all figures are estimates.';
    return {
      billedTurns: 0,
      matchedTurns: 0,
      billedUsd: null,
      simulatedUsd: null,
      reproduced: null,
      isReliable: true,
      summary,
    };
  }
  const errors = billed.map(({ error }) => error);
  const more = errors.filter((error) => error > 0).length;
  const less = errors.filter((error) => error < 0).length;
  const matchedTurns = billed.length - more - less;
  const billedUsd = sumUsd(billed.map(({ turn }) => turn.usd));
  const simulatedUsd = sumUsd(billed.map(({ replayed }) => replayed.usd));
  const costs = billed.map(({ turn, replayed }) =>
    billedUsd && simulatedUsd
      ? { real: turn.usd ?? 0, simulated: replayed.usd ?? 0 }
      : { real: inputCost(turn.split, USUAL_PRICE), simulated: replayed.weight },
  );
  const reproduced = overlapOf(costs);
  const isReliable = reproduced >= LEAST_REPRODUCED;
  const cost =
    billedUsd === null ? '' : `, and puts their cost at ${dollars(simulatedUsd)} against ${dollars(billedUsd)} billed`;
  const sentences = [
    `Our estimate matches the read of ${count(matchedTurns)} of ${plural(billed.length, 'billed turn')}${cost}.`,
    more && `${plural(more, 'turn')} read more than estimated, from cache writes that this log does not show.`,
    less && `${plural(less, 'turn')} read less, for a reason that a replay cannot reproduce or fix.`,
    !isReliable && `That matches only ${percent(reproduced)} of the bill, so no saving is stated.`,
  ];
  const summary = sentences.filter(Boolean).join(' ');
  return { billedTurns: billed.length, matchedTurns, billedUsd, simulatedUsd, reproduced, isReliable, summary };
}

/** Turn by turn, so that errors in both directions do not cancel out. */
function overlapOf(costs: { real: number; simulated: number }[]): number {
  const sum = (pick: (...values: number[]) => number): number =>
    costs.reduce((total, { real, simulated }) => total + pick(real, simulated), 0);
  return sum(Math.max) ? sum(Math.min) / sum(Math.max) : 1;
}
