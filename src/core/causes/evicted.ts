import { count, turnList } from '../base/format';
import type { Fault } from '../model/fault';
import { ENGINES } from '../providers/engines';
import type { Simulated, Turn } from '../turns/turn';
import { RANK, readsHistory, type MissContext } from './miss-context';

/** A prefill shows that nothing was read if it took at least this share of the time of a whole one. */
const SLOW = 0.5;
/** That tells a miss from a hit only where a hit would prefill less than this share of the prompt. */
const MOST_NEW = 0.25;

/** The prefix is intact, and other requests used the engine since. `between` are the turns after the earlier one. */
export function evicted({ turn, earlier, read }: MissContext, between: Turn[]): Fault[] {
  const { engine } = turn.rules;
  const others = onSameServer(turn, between);
  if (!engine || !others.length) return [];
  // A slot is taken whole, so all that is left is what the other request shares. vLLM frees a prompt from its end.
  const isPartial = readsHistory(turn, read) && !others.some((other) => other.cache.matched >= read - turn.rules.slack);
  if (isPartial && engine !== 'vllm') return [];
  const billed = read ? `only ${count(read)} tokens were read` : 'nothing was read';
  const result =
    engine === 'ollama' && turn.call.usage?.read === null ? 'this prompt took as long as a new one' : billed;
  return [
    {
      cause: 'evicted',
      key: '',
      title: 'Evicted by another request',
      message: `The engine served ${turnList(others.map(({ n }) => n))} after turn ${earlier.n}, and ${result}, though the prefix is intact.`,
      cure: `${ENGINES[engine].room}, or send side calls, such as for a title, to another server.`,
      rank: RANK.plausible,
    },
  ];
}

/**
 * Older versions of Ollama report no read, and have one slot by default. Where another request came between and the
 * prefill was as slow as that of the conversation's first turn, this gives what the other request left to read.
 */
export function readAfterEviction(turn: Simulated, first: Turn, between: Turn[]): number | undefined {
  const rival = onSameServer(turn, between).at(-1);
  const pace = msPerToken(turn);
  const coldPace = msPerToken(first);
  const prompt = turn.call.usage?.prompt ?? 0;
  if (!rival || !pace || !coldPace || prompt - turn.cache.predictedRead > prompt * MOST_NEW) return undefined;
  return pace >= coldPace * SLOW ? Math.min(rival.cache.predictedRead, turn.cache.predictedRead) : undefined;
}

function msPerToken({ call: { engine, usage } }: Simulated): number | undefined {
  return engine?.prefillMs && usage ? engine.prefillMs / usage.prompt : undefined;
}

/** The turns that the same server answered. */
function onSameServer({ call: { route } }: Simulated, between: Turn[]): Turn[] {
  return between.filter(({ call }) => !call.failed && call.route.host === route.host && call.route.port === route.port);
}
