// What later runs show of one fault.
import { isSameAgent } from '../lineage/purpose';
import type { CauseId } from '../model/evidence';
import type { FaultInTurn } from '../reminders/occurrences';
import type { Turn } from '../turns/turn';
import { rulesOutLuck, type Baseline, type CleanRun } from './luck';
import { isCutInSteps, recurrences } from './recurrence';
import { launchOf, type Rerun } from './rerun';

/**
 * `not-reached`: no request could have shown the fault. `did-not-recur`: some could and none did, but nothing shows
 * that the code is the reason.
 */
export type FindingStatus = 'cured' | 'remaining' | 'not-reached' | 'did-not-recur';

/**
 * Whether a lint warning that still stands keeps a fault of this cause from counting as cured. It does not for changing
 * text, where the requests themselves show whether the text has left the prefix.
 */
export function lintCanOverrule(cause: CauseId): boolean {
  return !['dynamic-value', 'system-changed', 'tool-edited'].includes(cause);
}

/** `reruns` are the later runs, each paired with the first of the `baselines`, which must have the fault. */
export function statusOf(baselines: Baseline[], reruns: Rerun[]): FindingStatus {
  const faults = baselines[0]?.faults ?? [];
  const clean: CleanRun[] = [];
  for (const rerun of reruns) {
    const recurring = recurrences(faults, rerun);
    if (recurring.length) {
      // A history that is still cut, but rarely, counts as cured.
      if (!isCutInSteps(faults, recurring, rerun.after)) return 'remaining';
      clean.push({ ...rerun, couldShow: recurring });
      continue;
    }
    const couldShow = turnsThatCouldShow(faults, rerun);
    if (couldShow.length && !hasLeftRecording(faults, rerun)) clean.push({ ...rerun, couldShow });
  }
  if (!clean.length) return 'not-reached';
  return rulesOutLuck(baselines, clean) ? 'cured' : 'did-not-recur';
}

/** The later turns on which the fault would have shown. */
function turnsThatCouldShow(faults: FaultInTurn[], { after, pairs }: Rerun): Turn[] {
  const [example] = faults;
  if (!example) return [];
  const depth = depthOf(example.turn);
  const canShow = (turn: Turn): boolean => {
    if (turn.verdict === 'failed' || turn.faults[0]?.cause === 'below-minimum') return false;
    // A first request tells something only of a fault between conversations, and only if it read their shared start.
    return turn.parent !== null || (depth === 0 && turn.split.read > 0);
  };
  const repeats = faults.map(({ turn }) => pairs.get(turn)).filter((turn) => turn !== undefined);
  if (repeats.some(canShow)) return repeats.filter(canShow);
  return after.filter(
    (turn) => canShow(turn) && isSameAgent(example.turn.prompt, turn.prompt) && depthOf(turn) >= depth,
  );
}

/**
 * Whether a replay never sent a request that had the fault. Only the launches that it repeats count, or all if it
 * repeats none. An unsafe fork is exempt, because the mended request differs too much to pair with the recorded one.
 */
function hasLeftRecording(faults: FaultInTurn[], { pairs, isReplay }: Rerun): boolean {
  const replayed = new Set([...pairs.keys()].map(launchOf));
  const isSkipped = ({ turn, fault }: FaultInTurn): boolean => {
    if (turn.call.failed || fault.cause === 'unsafe-fork' || pairs.has(turn)) return false;
    return !replayed.size || replayed.has(launchOf(turn));
  };
  return isReplay && faults.some(isSkipped);
}

/** How many turns come before this one in its conversation. */
function depthOf(turn: Turn): number {
  let depth = 0;
  for (let above = turn.parent; above; above = above.parent) depth++;
  return depth;
}
