import { count, duration, list } from '../base/format';
import type { Fault } from '../model/fault';
import { ENGINES } from '../providers/engines';
import type { Simulated, Turn } from '../turns/turn';
import { idleSeconds, RANK, readsHistory, type MissContext } from './miss-context';

/** Ollama unloads a model after this many idle seconds, unless it is told otherwise. */
const KEEP_ALIVE = 300;
/** For a model that is loaded, Ollama's `load_duration` stays under this. */
const LEAST_LOAD_MS = 1000;

/** The prefix is intact, and other requests used the engine since. `between` are the turns after the earlier one. */
export function evicted(
  { turn, earlier, read }: Pick<MissContext, 'turn' | 'earlier' | 'read'>,
  between: Turn[],
): Fault[] {
  const { engine } = turn.rules;
  const others = between.filter((other) => !other.call.failed && isSameServer(other, turn));
  if (!engine || !others.length) return [];
  // A slot is taken whole, so all that is left is what the other request shares. vLLM frees a prompt from its end.
  const isPartial = readsHistory(turn, read) && !others.some((other) => other.cache.matched >= read - turn.rules.slack);
  if (isPartial && engine !== 'vllm') return [];
  const names = `${others.length > 1 ? 'Turns' : 'Turn'} ${list(others.map(({ n }) => `${n}`))}`;
  const result = read ? `only ${count(read)} tokens were read` : 'nothing was read';
  return [
    {
      cause: 'evicted',
      key: '',
      title: 'Evicted by another request',
      message: `${names} used the engine after turn ${earlier.n}, and ${result}, though the prefix is intact.`,
      cure: `${ENGINES[engine].room}, or send side calls, such as for a title, to another server.`,
      rank: RANK.plausible,
    },
  ];
}

/** Ollama had to load the model again, which leaves nothing in its cache. */
export function unloaded(turn: Simulated, parent: Turn): Fault | undefined {
  const loadMs = turn.call.engine?.loadMs ?? 0;
  const idle = idleSeconds({ turn, earlier: parent }) ?? 0;
  const pause = idle - (parent.call.exchange.durationMs ?? 0) / 1000;
  const isAsked = /^0[a-z]*$/.test(JSON.stringify(parent.call.exchange.request.keep_alive ?? null).replaceAll('"', ''));
  if (!isAsked && (pause <= KEEP_ALIVE || loadMs < LEAST_LOAD_MS)) return undefined;
  const why = isAsked ? `Turn ${parent.n} set keep_alive to 0` : `${duration(pause)} passed after turn ${parent.n}`;
  return {
    cause: 'evicted',
    key: 'unloaded',
    title: 'Model unloaded',
    message: `${why}, and Ollama loaded the model again, with an empty cache.`,
    cure: 'Keep the model loaded for longer, with keep_alive in the request or OLLAMA_KEEP_ALIVE.',
    rank: RANK.unreachable,
  };
}

function isSameServer({ call: { route: a } }: Simulated, { call: { route: b } }: Simulated): boolean {
  return a.host === b.host && a.port === b.port;
}
