import { count } from '../base/format';
import type { Fault } from '../model/fault';
import { RANK, type MissContext } from './miss-context';

export function concurrentWrite({ turn, read }: Pick<MissContext, 'turn' | 'read'>): Fault[] {
  const { unread, sizes } = turn.cache;
  if (unread?.reason !== 'pending') return [];
  const size = sizes.upTo(unread.index);
  if (size <= read + turn.rules.slack) return [];
  return [
    {
      cause: 'concurrent-write',
      key: '',
      title: 'Requests sent together',
      message: `Turn ${unread.entry.writer.n} was still writing the same ${count(size)} tokens when this request left, and they can be read only once its reply has begun.`,
      rank: RANK.unreachable,
    },
  ];
}
