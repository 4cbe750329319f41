import type { Finding } from '../findings/findings';
import type { CauseId } from '../model/evidence';
import { isQuestion, newestOf } from '../reruns/counterparts';
import type { Turn } from '../turns/turn';

const CUTS: CauseId[] = ['history-trimmed', 'history-rewritten'];
const TIMES_RARER = 3;
/** A window that slides cuts again at the next question, or at the one after it. */
const QUIET_QUESTIONS = 2;

/** No history can grow for ever, so the cure for cutting it on each turn is to cut it rarely. */
export function isCutInSteps(before: Finding, after: Finding, turns: Turn[]): boolean {
  if (!CUTS.includes(after.cause) || after.turns.length * TIMES_RARER > before.turns.length) return false;
  const cuts = new Set(after.turns);
  const questionsSinceCut = new Map<Turn | null, number>();
  for (const turn of turns) {
    const since = questionsSinceCut.get(turn.parent);
    if (cuts.has(turn.n) && since !== undefined && since < QUIET_QUESTIONS) return false;
    if (cuts.has(turn.n)) questionsSinceCut.set(turn, 0);
    else if (since !== undefined) questionsSinceCut.set(turn, since + Number(newestOf(turn.prompt).some(isQuestion)));
  }
  return [...questionsSinceCut.values()].includes(QUIET_QUESTIONS);
}
