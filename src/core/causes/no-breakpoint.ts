import { count } from '../format';
import { promptSize } from '../cache/simulator';
import { RANK, type Fault, type Scene } from './fault';

export function noBreakpoint({ turn, earlier }: Scene): Fault[] {
  const unmarked = [turn, earlier].find(({ cache }) => cache.writes.length === 0);
  if (!unmarked) return [];
  const marker =
    turn.prompt.api === 'converse'
      ? 'cachePoint'
      : turn.rules.entries === 'messages'
        ? 'prompt_cache_breakpoint'
        : 'cache_control';
  const which = unmarked === turn ? 'The request has' : `Turn ${earlier.n} had`;
  return [
    {
      cause: 'no-breakpoint',
      key: '',
      title: 'Nothing is marked for caching',
      message: `${which} no ${marker}, so none of its ${count(promptSize(unmarked.cache))} tokens is cached.`,
      rank: RANK.unreachable,
    },
  ];
}
