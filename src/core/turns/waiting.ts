// On a self-hosted engine a miss costs time.
import type { Turn } from './turn';

/** The seconds that the engine spent on a turn's lost tokens, at the speed of that turn. Null without its timings. */
export function wastedSecondsOf({ call: { engine, usage }, lost, split }: Turn): number | null {
  if (!engine || engine.prefillMs === null || !usage) return null;
  if (!lost) return 0;
  const prefilled = Math.max(split.prompt - split.read, lost);
  return (engine.prefillMs / 1000) * (lost / prefilled);
}

/** The sum over the turns that have timings. Null if none has. */
export function sumWastedSeconds(turns: Turn[]): number | null {
  let sum: number | null = null;
  for (const turn of turns) {
    const seconds = wastedSecondsOf(turn);
    if (seconds !== null) sum = (sum ?? 0) + seconds;
  }
  return sum;
}
