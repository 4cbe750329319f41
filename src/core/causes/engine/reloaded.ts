// Ollama loads and unloads a model by itself, and its cache goes with the model.
import { count, duration } from '../../base/format';
import { asNumber, at } from '../../base/json';
import type { Fault } from '../../model/fault';
import type { Simulated, Turn } from '../../turns/turn';
import { idleSeconds, RANK } from '../miss-context';

/** Ollama unloads a model after this many idle seconds, unless it is told otherwise. */
const KEEP_ALIVE = 300;
/** For a model that is loaded already, Ollama's `load_duration` stays under this. */
const LEAST_LOAD_MS = 1000;

const EFFECT = 'and Ollama loaded the model again, with an empty cache.';

export function reloaded(turn: Simulated, parent: Turn): Fault | undefined {
  if (turn.rules.engine !== 'ollama') return undefined;
  const { request, durationMs = 0 } = parent.call.exchange;
  if (request.keep_alive === 0 || request.keep_alive === '0' || request.keep_alive === '0s') {
    return unloaded(`Turn ${parent.n} set keep_alive to 0`);
  }
  const hasLoaded = (turn.call.engine?.loadMs ?? 0) >= LEAST_LOAD_MS;
  const before = contextOf(parent);
  const now = contextOf(turn);
  // A context that is not stated may be the same as one that is.
  if (before !== now && (hasLoaded || (before && now))) return contextChanged(before, now);
  const pause = (idleSeconds({ turn, earlier: parent }) ?? 0) - durationMs / 1000;
  return hasLoaded && pause > KEEP_ALIVE ? unloaded(`${duration(pause)} passed after turn ${parent.n}`) : undefined;
}

/** The size of the context that a request asks Ollama for. */
export function contextOf({ call }: Simulated): number | undefined {
  return asNumber(at(call.exchange.request, 'options', 'num_ctx'));
}

function unloaded(why: string): Fault {
  return {
    cause: 'evicted',
    key: 'unloaded',
    title: 'Model unloaded',
    message: `${why}, ${EFFECT}`,
    cure: 'Keep the model loaded for longer, with keep_alive in the request or OLLAMA_KEEP_ALIVE.',
    rank: RANK.unreachable,
  };
}

function contextChanged(before: number | undefined, now: number | undefined): Fault {
  const shown = (size: number | undefined): string => (size === undefined ? 'its default' : count(size));
  return {
    cause: 'params-changed',
    key: 'options.num_ctx',
    title: 'options.num_ctx changed',
    message: `options.num_ctx changed from ${shown(before)} to ${shown(now)}, ${EFFECT}`,
    cure: 'Send the same num_ctx with every request to this model, side calls included.',
    layer: 'params',
    param: 'options.num_ctx',
    rank: RANK.unreachable,
  };
}
