import { count } from '../base/format';
import { marksOf } from '../cache/breakpoints';
import { promptSize } from '../cache/simulator';
import type { Fault } from '../model/fault';
import { RANK, storedNothing, type MissContext } from './miss-context';

const BASE = {
  cause: 'no-breakpoint',
  key: '',
  title: 'Nothing is marked for caching',
  rank: RANK.unreachable,
} as const;

export function noBreakpoint({ turn, earlier, read }: MissContext): Fault[] {
  const unmarked = [turn, earlier].find(({ cache }) => cache.writes.length === 0);
  const isIgnored = unmarked ?? (turn.rules.entries === 'marked' && read === 0 && storedNothing(earlier));
  const marks = isIgnored ? marksOf((unmarked ?? earlier).prompt) : [];
  if (marks.length && marks.every(({ mark }) => mark.isOnMessage)) {
    return [
      {
        ...BASE,
        key: 'on the message',
        title: 'Markers in the wrong place',
        message:
          'cache_control is on the message and not on a content block, where it is ignored, so nothing is cached.',
        cure: "Send the message's content as a list, and put cache_control on its last content block.",
      },
    ];
  }
  if (turn.rules.prefersMarkers && storedNothing(turn) && storedNothing(earlier)) {
    const message =
      'The request has no cache_control and nothing was read, so this endpoint probably caches only what is marked.';
    return [{ ...BASE, message, rank: RANK.plausible + 2 }];
  }
  // The marker may be in a part that the log lacks, unless the bill shows that nothing was stored.
  if (!unmarked || (unmarked.prompt.missing.length && !storedNothing(unmarked))) return [];
  const marker = markerFieldOf(turn);
  const which = unmarked === turn ? 'The request has' : `Turn ${earlier.n} had`;
  const tokens = `its ${count(promptSize(unmarked.cache))} tokens`;
  const message = turn.rules.mayCacheUnmarked
    ? `${which} no ${marker}, so only Bedrock's best-effort cache can hold ${tokens}.`
    : `${which} no ${marker}, so none of ${tokens} is cached.`;
  return [{ ...BASE, message }];
}

function markerFieldOf({ prompt, rules }: MissContext['turn']): string {
  if (prompt.api === 'converse') return 'cachePoint';
  return rules.entries === 'messages' ? 'prompt_cache_breakpoint' : 'cache_control';
}
