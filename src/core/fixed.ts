import { BY_CHANCE, type CauseId } from './evidence';
import { isSameAgent, openingQuestion } from './lineage/purpose';
import { totalsOf } from './totals';
import type { Turn } from './turn';

/** A later run of the same agent got as far as the fault once struck, and did not show it. */
export interface Fixed {
  /** The first turn of that run. */
  since: number;
  hitRateBefore: number | null;
  hitRateAfter: number | null;
}

export function laterRuns(turns: Turn[]): (cause: CauseId, struck: Turn[]) => Fixed | null {
  const places = new Map<Turn, { run: Turn[]; depth: number }>();
  for (const turn of turns) {
    const above = turn.parent && places.get(turn.parent);
    const place = above ? { run: above.run, depth: above.depth + 1 } : { run: [], depth: 0 };
    place.run.push(turn);
    places.set(turn, place);
  }
  const roots = turns.filter(({ parent }) => !parent);
  return (cause, struck) => {
    const last = struck.at(-1);
    const faulty = last && places.get(last)?.run;
    if (!last || !faulty?.[0] || BY_CHANCE.includes(cause)) return null;
    const [opening] = faulty;
    const depth = Math.min(...struck.slice(-100).map((turn) => places.get(turn)?.depth || Infinity), faulty.length - 1);
    const proof = roots.findLast((root) => root.n > last.n && isRerun(opening, root));
    const run = (proof && places.get(proof)?.run) ?? [];
    const isProved =
      depth === 0
        ? proof && proof.split.read > 0
        : run.some((turn) => turn.verdict === 'hit' && (places.get(turn)?.depth ?? 0) >= depth);
    if (!proof || !isProved) return null;
    return { since: proof.n, hitRateBefore: totalsOf(faulty).hitRate, hitRateAfter: totalsOf(run).hitRate };
  };
}

/** Another chat with an unchanged agent proves nothing: the same question must be asked, or the prompt must be new. */
function isRerun(earlier: Turn, later: Turn): boolean {
  if (later.call.hints.subagent || !isSameAgent(earlier.prompt, later.prompt)) return false;
  const isEdited = !later.call.hints.thread && earlier.epoch.system !== later.epoch.system;
  return isEdited || openingQuestion(earlier.prompt.messages) === openingQuestion(later.prompt.messages);
}
