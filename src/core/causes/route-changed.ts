import type { Call } from '../apis/call';
import { excerpt } from '../base/format';
import { resellerOf } from '../cache/scope';
import type { Fault } from '../model/fault';
import { hadExpired, RANK, type MissContext } from './miss-context';

export function routeChanged(miss: MissContext): Fault[] {
  const { turn, earlier, changes, read } = miss;
  if (hadExpired(miss) || changes.params.some(({ name }) => name === 'model')) return [];
  const before = earlier.call.route;
  const after = turn.call.route;
  const fault = (key: string, [from, to]: (string | undefined)[], rank: number, cure?: string): Fault[] => {
    const names = key === 'account' ? 'to another account' : `from ${excerpt(from ?? '')} to ${excerpt(to ?? '')}`;
    const message = `The request moved ${names}, and each ${key} has a cache of its own.`;
    return [{ cause: 'route-changed', key, title: `Another ${key}`, message, cure, layer: 'params', rank }];
  };
  const differ = (names: (string | undefined)[]): boolean => names.every(Boolean) && names[0] !== names[1];

  if (resellerOf(earlier.call) !== resellerOf(turn.call)) {
    return fault('host', [earlier.call, turn.call].map(hostName), RANK.model);
  }
  if (before.region !== after.region) {
    const regions = [before, after].map(({ region }) => region ?? 'the default');
    return fault(after.provider?.id === 'azure' ? 'resource' : 'region', regions, RANK.model);
  }
  // The rest may share a cache, so they explain only a read that fell short of the prediction.
  if (turn.cache.matched - read <= turn.rules.slack) return [];
  const upstreams = [before.upstream, after.upstream];
  if (differ(upstreams)) {
    const cure = 'Pin the conversation to one provider: send a session_id, or name one provider and allow no fallback.';
    return fault('provider', upstreams, RANK.model, cure);
  }
  const hosts = [before, after].map(({ host, port }) => (port ? `${host}:${port}` : host));
  if (differ(hosts)) return fault('host', hosts, RANK.plausible);
  const cure = 'Keep a conversation on one account or API key, and rotate only between conversations.';
  return differ([before.account, after.account]) ? fault('account', [], RANK.plausible, cure) : [];
}

function hostName(call: Call): string {
  return resellerOf(call) ?? (call.route.host || "the maker's own API");
}
