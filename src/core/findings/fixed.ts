import { isSameAgent, openingQuestion } from '../lineage/purpose';
import { BY_CHANCE, type CauseId } from '../model/evidence';
import type { Strike } from '../reminders/strikes';
import { rerunOf } from '../reruns/missing';
import { isCure, isStillSent, proofOf } from '../reruns/proof';
import { totalsOf } from '../turns/totals';
import type { Turn } from '../turns/turn';

/** A later run of the same agent shows that the fault is gone, and the model still gets the text that it was about. */
export interface Fixed {
  /** The first turn of that run. */
  since: number;
  hitRateBefore: number | null;
  hitRateAfter: number | null;
}

export function laterRuns(turns: Turn[]): (cause: CauseId, strikes: Strike[]) => Fixed | null {
  const places = new Map<Turn, { run: Turn[]; depth: number }>();
  for (const turn of turns) {
    const above = turn.parent && places.get(turn.parent);
    const place = above ? { run: above.run, depth: above.depth + 1 } : { run: [], depth: 0 };
    place.run.push(turn);
    places.set(turn, place);
  }
  const roots = turns.filter(({ parent }) => !parent);
  return (cause, all) => {
    // The first request after an edit differs from the run before it, which says nothing of the new code.
    const isOpening = !all.at(-1)?.turn.parent && all.at(-2)?.turn.parent;
    const strikes = isOpening ? all.slice(0, -1) : all;
    const struck = strikes.map(({ turn }) => turn);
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
    // A fault between conversations shows only across several of them.
    const after = depth === 0 ? turns.slice(last.n).filter(({ prompt }) => isSameAgent(opening.prompt, prompt)) : run;
    const rerun = rerunOf(faulty, after);
    const own = strikes.filter(({ turn }) => places.get(turn)?.run === faulty);
    // An unchanged agent hits too, on what its earlier run has left in the cache.
    const isRepeated = ({ turn, fault }: Strike): boolean =>
      turn.faults[0] === fault &&
      turn.mismatch !== null &&
      rerun.pairs.get(turn)?.mismatch?.path === turn.mismatch.path;
    if (own.some(isRepeated)) return null;
    if (!isCure(proofOf(own, rerun)) || !isStillSent(own, rerun)) return null;
    return { since: proof.n, hitRateBefore: totalsOf(faulty).hitRate, hitRateAfter: totalsOf(run).hitRate };
  };
}

/** Another chat with an unchanged agent proves nothing: the same question must be asked, or the prompt must be new. */
function isRerun(earlier: Turn, later: Turn): boolean {
  if (later.call.hints.subagent || !isSameAgent(earlier.prompt, later.prompt)) return false;
  const isNew = earlier.epoch.system !== later.epoch.system || earlier.epoch.tools !== later.epoch.tools;
  const isEdited = !later.call.hints.thread && isNew;
  return isEdited || openingQuestion(earlier.prompt.messages) === openingQuestion(later.prompt.messages);
}
