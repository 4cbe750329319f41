import type { Finding } from '../findings/findings';
import type { Turn } from '../turns/turn';
import type { Scope } from './scope';

export type Direction = 'previous' | 'next' | 'previousMiss' | 'nextMiss';

/** A turn's place among those that a finding affected. */
export interface Occurrence {
  /** Counted from 1. */
  place: number;
  count: number;
  previous: number | null;
  next: number | null;
}

/**
 * Where each step leads from a turn, or from none. Previous and next stay in the turn's conversation, and pass over side
 * calls. The misses are those of the scope, and wrap around.
 */
export function stepsFrom(from: Turn | undefined, { turns, places }: Scope): Record<Direction, number | null> {
  const n = from?.n ?? 0;
  const own = from && places.get(from);
  const line = turns.filter((turn) => {
    const place = places.get(turn);
    return (!own || place?.conversation === own.conversation) && (place?.thread !== 'side' || own?.thread === 'side');
  });
  const misses = turns.filter((turn) => turn !== from && isMiss(turn));
  return {
    previous: line.findLast((turn) => !from || turn.n < n)?.n ?? null,
    next: line.find((turn) => turn.n > n)?.n ?? null,
    previousMiss: (misses.findLast((turn) => turn.n < n) ?? misses.at(-1))?.n ?? null,
    nextMiss: (misses.find((turn) => turn.n > n) ?? misses[0])?.n ?? null,
  };
}

/** By the id of each finding that affected a turn. */
export function occurrencesAt(n: number, findings: Finding[]): Record<string, Occurrence> {
  return Object.fromEntries(
    findings.flatMap(({ id, turns }) => {
      const i = turns.indexOf(n);
      const occurrence = {
        place: i + 1,
        count: turns.length,
        previous: turns[i - 1] ?? null,
        next: turns[i + 1] ?? null,
      };
      return i < 0 ? [] : [[id, occurrence]];
    }),
  );
}

/** A first or an uncached turn that lost tokens is as much worth a look as one whose verdict is a miss. */
export function isMiss({ verdict, lost }: Pick<Turn, 'verdict' | 'lost'>): boolean {
  return verdict === 'miss' || lost > 0;
}
