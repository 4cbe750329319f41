import type { Fault } from '../model/fault';
import { RANK, type MissContext } from './miss-context';

const BASE = { cause: 'caching-off', rank: RANK.fork } as const;

export function cachingOff({ turn, earlier }: Pick<MissContext, 'turn' | 'earlier'>): Fault[] {
  if (turn.rules.bypassesCache || earlier.rules.bypassesCache) {
    return [
      {
        ...BASE,
        key: 'endpoint',
        title: 'This endpoint caches nothing',
        message: "Anthropic's OpenAI-compatible endpoint, /v1/chat/completions, ignores markers and caches nothing.",
        cure: 'Use the native Messages API, /v1/messages, and mark the system prompt and the newest message.',
      },
    ];
  }
  const param = earlier.prompt.caching.turnedOffBy;
  if (!param) return [];
  return [
    {
      ...BASE,
      key: 'request',
      title: 'Cache writes are turned off',
      message: `Turn ${earlier.n} set ${param} to off, so it stored nothing that this turn could read.`,
      cure: `Leave out ${param}, unless these prompts must not be stored.`,
      layer: 'params',
      param,
    },
  ];
}
