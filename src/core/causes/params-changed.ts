import { capitalised, duration, excerpt, list } from '../base/format';
import { asArray, asText } from '../base/json';
import type { ParamChange } from '../diff/changes';
import type { Fault } from '../model/fault';
import { excerptsAtDifference, RANK, rankOf, type MissContext } from './miss-context';

const LOSS = { tools: 'the whole prefix', system: 'the system prompt and the messages', messages: 'the messages' };

const BY_NO_RULE = 'though no published rule says that this loses the cache';
const ON_ENGINE = 'so it probably changes what the engine renders, or makes it load the model again';

export const ONE_SCHEMA =
  'Use one schema for all questions about the same text, or describe the shape of the answer in the question, after that text.';

const CURES: Partial<Record<ParamChange['name'], string>> = {
  format: ONE_SCHEMA,
  images:
    'A first image costs one miss. Keep an image in the history from then on, since losing the last one costs another.',
};

export function paramsChanged(miss: MissContext): Fault[] {
  return [...changedFields(miss), ...longerLifetime(miss)];
}

function longerLifetime({ turn, earlier, read }: MissContext): Fault[] {
  const { unread, sizes } = turn.cache;
  if (unread?.reason !== 'short-lived' || sizes.upTo(unread.index) <= read + turn.rules.slack) return [];
  // Such a log shows only how long its writes live, and not which marker asked for that.
  if (turn.call.exchange.lacksMarkers || turn.prompt.missing.includes('messages')) return [];
  return [
    {
      cause: 'params-changed',
      key: 'ttl',
      title: 'Longer lifetime asked for',
      message: `This request asks for a lifetime of ${duration(turn.rules.longTtl ?? 0)}, and turn ${earlier.n} was cached for ${duration(unread.entry.ttl)}, so it is written again.`,
      cure: 'Ask for the same lifetime from the first request of a conversation on.',
      layer: 'params',
      param: 'ttl',
      rank: RANK.unreachable,
    },
  ];
}

function changedFields(miss: MissContext): Fault[] {
  return miss.changes.params
    .filter(({ name, loses }) => name !== 'model' && !(name === 'cacheKey' && (loses ?? miss.turn.rules.routingKey)))
    .map((change) => ({
      cause: 'params-changed',
      key: change.path || change.name,
      title: change.path ? `${excerpt(change.path, 40)} changed` : `${capitalised(change.name)} were added or removed`,
      message: change.loses
        ? `${describe(change)}, which loses ${LOSS[change.loses]}.`
        : `${describe(change)}; nothing else differs, ${miss.turn.rules.engine ? ON_ENGINE : BY_NO_RULE}.`,
      cure: CURES[change.name],
      isAdvisory: change.name === 'images' && change.after !== null,
      layer: 'params',
      param: change.path || undefined,
      rank: change.loses ? rankOf(change, miss) : RANK.plausible + 2,
    }));
}

function describe({ name, path, before, after }: ParamChange): string {
  if (!path)
    return after ? `The request has ${name} where the one before had none` : `The request no longer has ${name}`;
  if (name === 'betas') {
    const old = asArray(before);
    const fresh = asArray(after);
    const differing = [...old, ...fresh].filter((beta) => old.includes(beta) !== fresh.includes(beta));
    return `The beta features changed (${list(differing.map((beta) => excerpt(asText(beta))))})`;
  }
  const shown = (value: ParamChange['before']): string => (value === null ? 'its default' : asText(value));
  const [from, to] = excerptsAtDifference(shown(before), shown(after), 60);
  return `${excerpt(path)} changed from ${from} to ${to}`;
}
