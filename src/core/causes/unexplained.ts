import { count, duration, list } from '../base/format';
import type { Fault } from '../model/fault';
import { idleSeconds, RANK, storedNothing, type Scene } from './scene';

export function unexplained(scene: Scene): Fault[] {
  const { turn, read } = scene;
  const idle = idleSeconds(scene);
  const timing =
    idle === undefined ? ', though without times an expiry cannot be ruled out' : ` and ${duration(idle)} old`;
  const facts = turn.prompt.missing.length
    ? `and this log lacks the ${list(turn.prompt.missing.map((layer) => (layer === 'system' ? 'system prompt' : layer)))} that could show why`
    : `yet the prefix is intact${timing}`;
  const { hint, cure } = likeliest(scene);
  return [
    {
      cause: 'unexplained',
      key: '',
      title: 'Unexplained miss',
      message: `${read ? `Only ${count(read)} tokens were` : 'Nothing was'} read, ${facts}${hint ? `; ${hint}` : ''}.`,
      cure,
      rank: RANK.plausible + 3,
    },
  ];
}

function likeliest({ turn: { rules, call }, earlier, read }: Scene): { hint?: string; cure?: string } {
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
