import { quote } from '../base/format';
import { asText } from '../base/json';
import type { Fault } from '../model/fault';
import { rankOf, type MissContext } from './miss-context';

export function cacheKeyChanged(miss: MissContext): Fault[] {
  return miss.changes.params
    .filter(({ name, loses }) => name === 'cacheKey' && (loses ?? miss.turn.rules.routingKey))
    .map((change) => {
      const [from, to] = [change.before, change.after].map((key) => (key === null ? 'none' : quote(asText(key), 40)));
      return {
        cause: 'cache-key-changed',
        key: '',
        title: 'Cache key changed',
        message: `${change.path} changed from ${from} to ${to}, and requests with different keys ${change.loses ? 'do not share a cache' : 'can reach different machines'}.`,
        layer: 'params',
        param: change.path,
        rank: rankOf(change, miss),
      };
    });
}
