import { count, excerpt } from '../base/format';
import { groupBy } from '../base/group';
import { promptSize } from '../cache/simulator';
import { headOf } from '../lineage/agents';
import type { Fault } from '../model/fault';
import { hasMarker } from '../model/prompt';
import type { Revise, Turn } from '../turns/turn';
import { clientOf } from './clients';
import type { MissContext } from './miss-context';

/** In a log that reads something, a shorter shared start is not worth a finding. */
const LEAST_SHARED_TOKENS = 512;

/** The cause of an `uncached` turn where the earlier prompt was too short for any marker to help. */
export function belowMinimum({ turn, earlier }: Pick<MissContext, 'turn' | 'earlier'>): Fault {
  const model = excerpt(turn.prompt.model ?? 'this model');
  if (turn.rules.minimum === Infinity) {
    const message = `${model} has no prompt cache at this provider.`;
    const cure = 'Use a model or a provider that has one.';
    return { cause: 'below-minimum', key: model, title: 'Model without a cache', message, cure, rank: 0 };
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

/** Separate requests that never read anything, because the start that they share is too short. */
export function reviewShortPrompts(turns: Turn[], revise: Revise): void {
  const isNothingRead = turns.every(({ split }) => split.read === 0);
  const separate = turns.filter(({ verdict }) => verdict === 'first');
  for (const alike of groupBy(separate, (turn) => `${headOf(turn)} ${turn.prompt.model}`).values()) {
    const last = alike.at(-1);
    if (!last || alike.length < 2 || clientOf(last)) continue;
    if (alike.some(({ split, faults, continued }) => split.read > 0 || faults.length > 0 || continued)) continue;
    const { cache, rules, prompt } = last;
    const shared = cache.sizes.upTo(cache.lastRepeated);
    const isMarked = hasMarker(prompt) && !last.call.exchange.lacksMarkers;
    const isExpected = shared >= LEAST_SHARED_TOKENS || (shared > 0 && isMarked && isNothingRead && !cache.cached);
    if (!isExpected || shared >= rules.minimum || rules.minimum === Infinity) continue;
    const model = excerpt(prompt.model ?? 'this model');
    const message = `These requests share about ${count(shared)} tokens, under the minimum of ${count(rules.minimum)} that ${model} needs to cache anything.`;
    const fault: Fault = { cause: 'below-minimum', key: model, title: 'Prompt too short to cache', message, rank: 0 };
    for (const turn of alike) revise(turn, { faults: [fault] });
  }
}
