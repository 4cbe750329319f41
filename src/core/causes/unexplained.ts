import { count, duration, list } from '../base/format';
import type { Fault } from '../model/fault';
import { idleSeconds, RANK, storedNothing, type MissContext } from './miss-context';

export function unexplained(miss: MissContext): Fault[] {
  const { hint, cure } = likeliest(miss);
  return [
    {
      cause: 'unexplained',
      key: '',
      title: 'Unexplained miss',
      message: `${describeShortfall(miss)}${hint ? `; ${hint}` : ''}.`,
      cure,
      rank: RANK.plausible + 3,
    },
  ];
}

/** What is known of such a miss, as a sentence without its full stop. */
export function describeShortfall(miss: Pick<MissContext, 'turn' | 'earlier' | 'read'>): string {
  const { turn, earlier, read } = miss;
  const opening = read ? `Only ${count(read)} tokens were read` : 'Nothing was read';
  if (turn.prompt.missing.includes('messages')) {
    return `${opening}, and this log lacks the exact request that could show why`;
  }
  if (turn.prompt.missing.length) {
    const layers = turn.prompt.missing.map((layer) => (layer === 'system' ? 'system prompt' : layer));
    return `${opening}, and this log lacks the ${list(layers)} that could show why`;
  }
  const idle = idleSeconds(miss);
  const untimed = ', though without times an expiry cannot be ruled out';
  if (!turn.parent)
    return `${opening}, yet turn ${earlier.n} had sent the same start${idle === undefined ? untimed : ''}`;
  return `${opening}, yet the prefix is intact${idle === undefined ? untimed : ` and ${duration(idle)} old`}`;
}

function likeliest({ turn: { rules, call }, earlier, read }: MissContext): { hint?: string; cure?: string } {
  if (rules.entries === 'marked') {
    if (read > 0 || !storedNothing(earlier)) return {};
    if (earlier.call.exchange.lacksMarkers) {
      return {
        hint: `nothing was written for turn ${earlier.n} either, and this log does not show whether it had markers`,
        cure: 'Check that the request has cache markers, and that each gateway or SDK passes them on.',
      };
    }
    return {
      hint: `nothing was written for turn ${earlier.n} either, so its markers seem to have been ignored`,
      cure: 'Check that each gateway or SDK between the agent and the provider passes the cache markers on.',
    };
  }
  if (rules.provider === 'local') {
    return {
      hint: 'the server may have evicted it, or its chat template may render earlier turns differently each time',
      cure: "Check that the server's prefix cache is on and has room, that the model stays loaded, and that its template keeps earlier turns as they were.",
    };
  }
  if (call.route.provider?.id === 'local') return { hint: 'this cache is best effort' };
  const hasKey = call.sent.params.some(({ name, value }) => name === 'cacheKey' && value !== null);
  const isRouted = hasKey || call.exchange.request.session_id !== undefined || call.hints.thread !== undefined;
  return {
    hint: 'this cache is best effort, so the request may have reached another machine',
    cure:
      rules.routingKey && !isRouted
        ? `Send the same ${rules.routingKey} on every request of a conversation.`
        : undefined,
  };
}
