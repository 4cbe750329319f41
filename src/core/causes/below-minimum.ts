import { count, excerpt } from '../base/format';
import { promptSize } from '../cache/simulator';
import type { Fault } from '../model/fault';
import type { Scene } from './scene';

/** The cause of an `uncached` turn where the earlier prompt was too short for any marker to help. */
export function belowMinimum({ turn, earlier }: Pick<Scene, 'turn' | 'earlier'>): Fault {
  const model = excerpt(turn.prompt.model ?? 'this model');
  if (turn.rules.minimum === Infinity) {
    const message = `${model} has no prompt cache at this provider.`;
    return { cause: 'below-minimum', key: model, title: 'Model without a cache', message, rank: 0 };
  }
  const size = `The prompt of turn ${earlier.n} has ${earlier.cache.isBilled ? '' : 'about '}${count(promptSize(earlier.cache))} tokens`;
  const isKnown = promptSize(earlier.cache) < turn.rules.minimum;
  return {
    cause: 'below-minimum',
    key: model,
    title: 'Prompt too short to cache',
    message: isKnown
      ? `${size}, under the ${count(turn.rules.minimum)} that ${model} needs to cache anything.`
      : `${size}, which is probably too few for ${model} to cache.`,
    rank: 0,
  };
}
