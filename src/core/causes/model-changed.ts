import { inputCost, withRead, type Price } from '../cache/cost';
import { resellerOf } from '../cache/scope';
import { modelKey } from '../providers';
import { dollars, excerpt } from '../format';
import type { Turn } from '../turn';
import { RANK, type Fault, type Scene } from './fault';

export function modelChanged({ turn, earlier, changes }: Scene): Fault[] {
  const fault = (message: string, rank: number): Fault[] => [
    { cause: 'model-changed', key: '', title: 'Model switched', message, layer: 'params', param: 'model', rank },
  ];
  const between = (from: string | null, to: string | null): string =>
    `from ${excerpt(from ?? '')} to ${excerpt(to ?? '')}`;
  const [before, after] = [earlier.call, turn.call];
  if (changes.params.some(({ name }) => name === 'model')) {
    return fault(
      `The model changed ${between(before.model, after.model)}, and each model has a cache of its own.`,
      RANK.model,
    );
  }
  if (resellerOf(before) !== resellerOf(after)) {
    return fault(
      `The request moved ${between(resellerOf(before) ?? 'its maker', resellerOf(after) ?? 'its maker')}, and each host has a cache of its own.`,
      RANK.model,
    );
  }
  if (before.served && after.served && modelKey(before.served) !== modelKey(after.served)) {
    return fault(
      `The same model was asked for, but the one that answered changed ${between(before.served, after.served)}.`,
      RANK.plausible,
    );
  }
  return after.diagnosis === 'model_changed'
    ? fault('The provider reports that the model changed.', RANK.plausible)
    : [];
}

/** The cure where staying would have cost more, over all the turns that went to the other model. */
export function switchCure(agent: Turn[], struck: Turn[]): string | undefined {
  const switches = new Set(struck);
  const kept = new Map<Turn | null, Price>();
  let saved = 0;
  for (const turn of agent) {
    const price = kept.get(turn.parent) ?? (switches.has(turn) ? turn.parent?.price : undefined);
    if (!price || turn.usd === null) continue;
    kept.set(turn, price);
    const split = switches.has(turn) ? withRead(turn.split, turn.lost) : turn.split;
    saved += inputCost(split, price) + ((turn.call.usage?.output ?? 0) * price.output) / 1e6 - turn.usd;
  }
  return saved > 0
    ? `The switch paid for itself here, by ${dollars(saved)}. It costs least between tasks, when the history is short.`
    : undefined;
}
