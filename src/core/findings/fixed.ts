import { isSameAgent, openingQuestion } from '../lineage/purpose';
import { BY_CHANCE, type CauseId } from '../model/evidence';
import type { FaultInTurn } from '../reminders/occurrences';
import { aboutFault } from '../reruns/changing';
import { missingTextIn } from '../reruns/missing';
import { conversationsOf, rerunOf } from '../reruns/rerun';
import { statusOf } from '../reruns/status';
import { missingTools } from '../reruns/tools';
import { totalsOf } from '../turns/totals';
import type { Turn } from '../turns/turn';

/** A later run of the same agent shows that the fault is gone, and the model still gets the text that it was about. */
export interface Fixed {
  /** The first turn of that run. */
  since: number;
  hitRateBefore: number | null;
  hitRateAfter: number | null;
}

/** This runs on each update of a live log, so it compares the text of a few requests and not of all. */
const MOST_TURNS = 20;

export function laterRuns(turns: Turn[]): (cause: CauseId, faults: FaultInTurn[]) => Fixed | null {
  const conversations = conversationsOf(turns);
  const openings = turns.filter(({ parent }) => !parent);
  return (cause, all) => {
    const faults = withoutEditedOpening(all);
    const last = faults.at(-1)?.turn;
    const before = (last && conversations.get(last)) ?? [];
    const [opening] = before;
    if (!last || !opening || BY_CHANCE.includes(cause)) return null;
    const start = openings.findLast((turn) => turn.n > last.n && isRerun(opening, turn));
    const run = start && conversations.get(start);
    if (!run) return null;
    // A fault between conversations shows only across several of them.
    const isWithin = faults.some(({ turn }) => turn.parent);
    const after = isWithin ? run : turns.slice(last.n).filter(({ prompt }) => isSameAgent(opening.prompt, prompt));
    const hasHit = isWithin ? run.some(({ verdict }) => verdict === 'hit') : start.split.read > 0;
    const own = faults.filter(({ turn }) => conversations.get(turn) === before);
    if (!hasHit || !isCured(own, before, after)) return null;
    return { since: start.n, hitRateBefore: totalsOf(before).hitRate, hitRateAfter: totalsOf(run).hitRate };
  };
}

/** The first request after an edit differs from the run before it, which says nothing of the new code. */
function withoutEditedOpening(faults: FaultInTurn[]): FaultInTurn[] {
  const isOpening = !faults.at(-1)?.turn.parent && Boolean(faults.at(-2)?.turn.parent);
  return isOpening ? faults.slice(0, -1) : faults;
}

/** Another chat with an unchanged agent proves nothing: the same question must be asked, or the prompt must be new. */
function isRerun(earlier: Turn, later: Turn): boolean {
  if (later.call.hints.subagent || !isSameAgent(earlier.prompt, later.prompt)) return false;
  const isNew = earlier.epoch.system !== later.epoch.system || earlier.epoch.tools !== later.epoch.tools;
  const isEdited = !later.call.hints.thread && isNew;
  return isEdited || openingQuestion(earlier.prompt.messages) === openingQuestion(later.prompt.messages);
}

function isCured(faults: FaultInTurn[], before: Turn[], after: Turn[]): boolean {
  const rerun = rerunOf(before, after);
  // An unchanged agent hits too, on what its earlier run has left in the cache.
  const isRepeated = ({ turn, fault }: FaultInTurn): boolean =>
    turn.faults[0] === fault && turn.mismatch !== null && rerun.pairs.get(turn)?.mismatch?.path === turn.mismatch.path;
  if (faults.some(isRepeated) || statusOf([{ turns: before, faults }], [rerun]) !== 'cured') return false;
  const start = rerunOf(before.slice(0, MOST_TURNS), after.slice(0, MOST_TURNS));
  const isAbout = aboutFault(faults.slice(0, MOST_TURNS));
  const isAboutTools = faults.some(({ fault }) => fault.tools);
  if (isAboutTools && missingTools(start).length) return false;
  return !missingTextIn(start).some(({ kind, sentence }) => kind !== 'edited' && isAbout(sentence));
}
