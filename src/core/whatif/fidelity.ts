import { count, dollars, percent, plural } from '../base/format';
import { inputCost, sumUsd, USUAL_PRICE } from '../cache/cost';
import { isBilled } from '../turns/bill';
import type { Turn } from '../turns/turn';
import type { Replay } from './replay';
import type { Fidelity } from './result';

/** The share of a prompt by which a simulated read may differ from the billed one, and still match it. */
const TOLERANCE = 0.05;
/** Where the baseline reproduces less of the bill than this, a saving would be mostly the simulator's own error. */
const LEAST_REPRODUCED = 0.7;

export function fidelityOf(turns: Turn[], baseline: Replay): Fidelity {
  const billed = turns.flatMap((turn) => {
    const replayed = baseline.turns[turn.n - 1];
    return replayed && isBilled(turn) && !turn.call.failed ? { turn, replayed } : [];
  });
  if (!billed.length) {
    const summary =
      'This log has no billed cache figures to check the simulator against, so all figures are estimates.';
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
  const errors = billed.map(({ turn: { split, rules }, replayed }) => {
    const error = split.read - replayed.read;
    return Math.abs(error) <= Math.max(rules.slack, split.prompt * TOLERANCE) ? 0 : error;
  });
  const [more, less] = [errors.filter((error) => error > 0).length, errors.filter((error) => error < 0).length];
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
    `The simulator reproduces the read of ${count(matchedTurns)} of ${plural(billed.length, 'billed turn')}${cost}.`,
    more && `${plural(more, 'turn')} read more than simulated, from entries that this log does not show.`,
    less && `${plural(less, 'turn')} read less, for a reason that a replay cannot reproduce or mend.`,
    !isReliable && `That reproduces only ${percent(reproduced)} of the bill, so no saving is stated.`,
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
