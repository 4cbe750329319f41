import { isBilled } from '../bill';
import { sumUsd } from '../cache/cost';
import { count, dollars, plural } from '../format';
import type { Turn } from '../turn';
import type { Replay } from './replay';
import type { Fidelity } from './result';

/** The share of a prompt by which a simulated read may differ from the billed one, and still match it. */
const TOLERANCE = 0.05;

export function fidelityOf(turns: Turn[], baseline: Replay): Fidelity {
  const billed = turns.flatMap((turn, i) => {
    const replayed = baseline.turns[i];
    return replayed && isBilled(turn) && !turn.call.failed ? { turn, replayed } : [];
  });
  if (!billed.length) {
    const summary =
      'This log has no billed cache figures to check the simulator against, so all figures are estimates.';
    return { billedTurns: 0, matchedTurns: 0, billedUsd: null, simulatedUsd: null, summary };
  }
  const errors = billed.map(({ turn: { split, rules }, replayed }) => {
    const error = split.read - replayed.read;
    return Math.abs(error) <= Math.max(rules.slack, split.prompt * TOLERANCE) ? 0 : error;
  });
  const [more, less] = [errors.filter((error) => error > 0).length, errors.filter((error) => error < 0).length];
  const matchedTurns = billed.length - more - less;
  const billedUsd = sumUsd(billed.map(({ turn }) => turn.usd));
  const simulatedUsd = sumUsd(billed.map(({ replayed }) => replayed.usd));
  const cost =
    billedUsd === null ? '' : `, and puts their cost at ${dollars(simulatedUsd)} against ${dollars(billedUsd)} billed`;
  const sentences = [
    `The simulator reproduces the read of ${count(matchedTurns)} of ${plural(billed.length, 'billed turn')}${cost}.`,
    more && `${plural(more, 'turn')} read more than simulated, from entries that this log does not show.`,
    less && `${plural(less, 'turn')} read less, for a reason that a replay cannot reproduce or mend.`,
  ];
  const summary = sentences.filter(Boolean).join(' ');
  return { billedTurns: billed.length, matchedTurns, billedUsd, simulatedUsd, summary };
}
