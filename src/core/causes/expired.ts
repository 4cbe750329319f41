import { duration } from '../base/format';
import { scopeOf } from '../cache/scope';
import type { Fault } from '../model/fault';
import { hadExpired, idleSeconds, RANK, readsHistory, type MissContext } from './miss-context';

/** Where a provider publishes no lifetime, a miss after this many idle seconds is put down to it. */
export const UNPUBLISHED_TTL = 600;
export const SEND_LESS = 'Compact the history before such a break, or start anew after it, so that less is sent again.';

export function expired(miss: MissContext): Fault[] {
  const { turn, earlier, read } = miss;
  const { unread, sizes } = turn.cache;
  const idle = idleSeconds(miss);
  const ttl = earlier.cache.writes.at(-1)?.ttl;
  if (idle === undefined || ttl === undefined || idle <= (Number.isFinite(ttl) ? ttl : UNPUBLISHED_TTL)) return [];

  // A read that reaches into the messages shows that the entry outlived the pause.
  const head = sizes.upTo(turn.prompt.tools.length + turn.prompt.system.length - 1);
  const isShown = !turn.prompt.missing.length && turn.cache.matched < head + 1;
  if (isShown && readsHistory(turn, read)) return [];

  const base = { cause: 'expired', key: '', title: 'Cache expired' } as const;
  const gap = `${duration(idle)} passed since turn ${earlier.n} began`;
  if (hadExpired(miss) && scopeOf(earlier.call) !== scopeOf(turn.call)) {
    const message = `${gap}, so the cache had probably expired, and the switch of model or route lost nothing more.`;
    return [{ ...base, message, cure: SEND_LESS, rank: RANK.model }];
  }
  if (!Number.isFinite(ttl)) {
    return [
      {
        ...base,
        message: `${gap}; the provider publishes no lifetime, so the cache has probably expired.`,
        rank: RANK.plausible,
      },
    ];
  }
  if (unread?.reason === 'expired' && sizes.upTo(unread.index) > read + turn.rules.slack) {
    return [{ ...base, message: `${gap}, and the cache lasts ${duration(ttl)}.`, rank: RANK.unreachable }];
  }
  if (turn.rules.longestTtl) {
    return [{ ...base, message: `${gap}, and the cache usually lasts ${duration(ttl)}.`, rank: RANK.plausible }];
  }
  return [{ ...base, message: `${gap}, and the cache lasts ${duration(ttl)}.`, rank: RANK.behindText + 1 }];
}
