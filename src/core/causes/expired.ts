import { duration } from '../format';
import { idleSeconds, RANK, type Fault, type Scene } from './fault';

/** Where a provider publishes no lifetime, a miss after this many idle seconds is put down to it. */
const UNPUBLISHED = 600;

export function expired(scene: Scene): Fault[] {
  const { turn, earlier, read } = scene;
  const { unread, sizes } = turn.cache;
  const idle = idleSeconds(scene);
  const ttl = earlier.cache.writes.at(-1)?.ttl;
  if (idle === undefined || ttl === undefined || idle <= (Number.isFinite(ttl) ? ttl : UNPUBLISHED)) return [];

  const base = { cause: 'expired', key: '', title: 'Cache expired' } as const;
  const gap = `${duration(idle)} passed since turn ${earlier.n} began`;
  if (!Number.isFinite(ttl)) {
    return [
      {
        ...base,
        message: `${gap}; the provider publishes no lifetime, so the entry has probably expired.`,
        rank: RANK.plausible,
      },
    ];
  }
  if (unread?.reason === 'expired' && (sizes[unread.index] ?? 0) > read + turn.rules.slack) {
    return [{ ...base, message: `${gap}, and its entry lives for ${duration(ttl)}.`, rank: RANK.unreachable }];
  }
  if (turn.rules.longestTtl) {
    return [{ ...base, message: `${gap}, and an entry usually lives for ${duration(ttl)}.`, rank: RANK.plausible }];
  }
  return [{ ...base, message: `${gap}, and its entry lives for ${duration(ttl)}.`, rank: RANK.behindText + 1 }];
}
