import { quote } from '../base/format';
import { asText } from '../base/json';
import type { Fault } from '../model/fault';
import { rankOf, type Scene } from './scene';

export function cacheKeyChanged(scene: Scene): Fault[] {
  return scene.changes.params
    .filter(({ name, loses }) => name === 'cacheKey' && (loses ?? scene.turn.rules.routingKey))
    .map((change) => {
      const [from, to] = [change.before, change.after].map((key) => (key === null ? 'none' : quote(asText(key), 40)));
      return {
        cause: 'cache-key-changed',
        key: '',
        title: 'Cache key changed',
        message: `${change.path} changed from ${from} to ${to}, and requests with different keys ${change.loses ? 'do not share a cache' : 'can reach different machines'}.`,
        layer: 'params',
        param: change.path,
        rank: rankOf(change, scene),
      };
    });
}
