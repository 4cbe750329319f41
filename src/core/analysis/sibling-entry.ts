// A request that continues no other, and does not read an entry which another left at the start that they share.
import { duration } from '../base/format';
import { evicted } from '../causes/evicted';
import { UNPUBLISHED_TTL } from '../causes/expired';
import { routeChanged } from '../causes/route-changed';
import { RANK, type SharedStartLoss } from '../causes/miss-context';
import { unexplained } from '../causes/unexplained';
import type { Fault } from '../model/fault';
import type { Simulated, Turn } from '../turns/turn';
import { ESTIMATE_ERROR } from './verdict';

/** A shorter start is not worth a finding. */
export const LEAST_SHARED = 512;

const ONE_ROUTE = 'Where many conversations share a long start, keep them on one route.';

/** The entry was there, and the bill shows that it was not read. */
export function unreadEntry(turn: Simulated, read: number, all: Turn[]): SharedStartLoss | undefined {
  const { entry, predictedRead } = turn.cache;
  const sibling = entry && all[entry.writer.n - 1];
  if (!sibling || predictedRead < LEAST_SHARED) return undefined;
  const lost = predictedRead - read;
  if (read > 0 && lost <= Math.max(turn.rules.slack, predictedRead * ESTIMATE_ERROR)) return undefined;
  // A best-effort cache is simulated with the longest life that an entry can have.
  const idle = ((turn.call.exchange.time ?? 0) - (entry.used ?? Infinity)) / 1000;
  if (idle > (Number.isFinite(entry.ttl) ? entry.ttl : UNPUBLISHED_TTL))
    return { lost: 0, faults: [], excuse: { reason: 'lapsed', tokens: lost } };

  const changes = { before: turn.prompt, params: [], rows: [], edits: [] };
  const miss = { turn, earlier: sibling, changes, read, isUncovered: false };
  const [route] = routeChanged(miss);
  if (route) return { lost, faults: [{ ...route, cure: ONE_ROUTE, isAdvisory: true }], sibling };
  const eviction = turn.rules.engine ? evicted(miss, all.slice(sibling.n)) : [];
  return { lost, faults: eviction.length ? eviction : unexplained(miss), sibling };
}

/** The entry had lapsed, though its write was paid for and a longer lifetime would have kept it. */
export function lapsedEntry(turn: Simulated, read: number, all: Turn[]): SharedStartLoss | undefined {
  const { unread, sizes } = turn.cache;
  const { writeFees, longTtl = 0 } = turn.rules;
  if (unread?.reason !== 'expired' || !writeFees) return undefined;
  const sibling = all[unread.entry.writer.n - 1];
  const idle = ((turn.call.exchange.time ?? 0) - (unread.entry.used ?? -Infinity)) / 1000;
  const lost = Math.round(sizes.upTo(unread.index)) - read;
  if (!sibling || idle > longTtl || lost < LEAST_SHARED) return undefined;
  const fault: Fault = {
    cause: 'expired',
    key: '',
    title: 'Cache expired',
    message: `${duration(idle)} passed since the start that this request shares with turn ${sibling.n} was last used, and the cache lasts ${duration(unread.entry.ttl)}.`,
    rank: RANK.unreachable,
  };
  return { lost, faults: [fault], sibling };
}
