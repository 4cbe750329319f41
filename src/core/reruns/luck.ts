// The one place that decides whether a fault which did not recur is cured. It is, unless the unedited code could have
// got through the same runs by luck.
import { sum } from '../base/sum';
import { isSameAgent } from '../lineage/purpose';
import type { CauseId } from '../model/evidence';
import type { FaultInTurn } from '../reminders/occurrences';
import type { Turn } from '../turns/turn';
import { AGREEING_RUNS, isNewArrangement } from './arrangement';
import type { Rerun } from './rerun';
import { isTextStillInPrefix } from './text-in-prefix';

/** One run of the unedited code, and where it had the fault. */
export interface Baseline {
  turns: Turn[];
  faults: FaultInTurn[];
}

/** A later run that could have shown the fault, and did not. */
export interface CleanRun extends Rerun {
  /** The turns on which it would have shown. */
  couldShow: Turn[];
}

/** Unedited code may get through a whole run without these. */
const RANDOM: CauseId[] = [
  'tools-reordered',
  'lines-reordered',
  'key-order',
  'tool-set-changed',
  'model-changed',
  'route-changed',
  'params-changed',
  'cache-key-changed',
  'concurrent-write',
];

const SIGNIFICANCE = 0.01;
/** A trial plans for more than it needs, since its controls may show the fault less often than the capture did. */
const PLANNED_SIGNIFICANCE = 0.0001;
/** If a fault shows in this many runs and then not in as many, the chance of that is at most 1 in 256. */
const DECISIVE_RUNS = 4;
const MOST_RUNS = 8;

export function isRandom(cause: CauseId): boolean {
  return RANDOM.includes(cause);
}

/**
 * A random fault needs runs that are too many, or too different, to be the unedited code's. Any other fault shows
 * whenever its code runs, unless it is about text that merely held still, as a clock does within one minute.
 */
export function rulesOutLuck(baselines: Baseline[], runs: CleanRun[]): boolean {
  const faults = baselines[0]?.faults ?? [];
  const [example] = faults;
  if (!example) return false;
  if (!isRandom(example.fault.cause)) {
    // If the loss that an edit declares is seen, such as the time of day, then the edit is why the text holds still.
    if (runs.some(({ showsDeclaredLoss }) => showsDeclaredLoss)) return true;
    return !runs.some((run) => isTextStillInPrefix(faults, run.couldShow, run));
  }
  if (baselines.some(mayBeFallback)) return false;
  const unedited = baselines.flatMap(({ turns }) => turns);
  const edited = runs.map(({ after }) => after);
  return isSignificant(example, baselines, edited) || isNewArrangement(example, unedited, edited);
}

/** Whether so many clean runs, or so many clean requests, are unlikely if the edit made no difference. */
function isSignificant(example: FaultInTurn, baselines: Baseline[], editedRuns: Turn[][]): boolean {
  const isInEveryBaseline = baselines.every(({ faults }) => faults.length > 0);
  if (isInEveryBaseline && Math.min(baselines.length, editedRuns.length) >= DECISIVE_RUNS) return true;
  const affected = sum(baselines.map(({ faults }) => faults.length));
  const before = sum(baselines.map(({ turns }) => countChances(example, turns)));
  const after = sum(editedRuns.map((turns) => countChances(example, turns)));
  return fisher(affected, before, after) <= SIGNIFICANCE;
}

/** How many edited runs can settle a random fault, if it shows as often as in this run. With controls, as many of those. */
export function runsToSettle({ turns, faults }: Baseline, isControlled: boolean): number {
  const [example] = faults;
  if (!example) return 1;
  const chances = countChances(example, turns);
  if (isControlled) {
    for (let runs = 2; runs < DECISIVE_RUNS; runs++) {
      if (fisher(faults.length * runs, chances * runs, chances * runs) <= PLANNED_SIGNIFICANCE) return runs;
    }
    return DECISIVE_RUNS;
  }
  for (let runs = 2; runs <= MOST_RUNS; runs++) {
    if (fisher(faults.length, chances, chances * runs) <= SIGNIFICANCE) return runs;
  }
  // No number of runs would do, so only a new arrangement can settle it.
  return AGREEING_RUNS;
}

/** A change just after a failed request may be a fallback, which a run without failures never shows. */
function mayBeFallback({ turns, faults }: Baseline): boolean {
  const failures = turns.filter(({ call }) => call.failed);
  const followsFailure = ({ turn }: FaultInTurn): boolean =>
    failures.some(({ n }) => n < turn.n && n > (turn.parent?.parent?.n ?? 0));
  return faults.length > 0 && faults.every(followsFailure);
}

/** Fisher's exact test: the chance that all faults fall on the earlier requests, if the edit made no difference. */
function fisher(faults: number, earlier: number, later: number): number {
  const before = Math.max(earlier, faults);
  let chance = 1;
  for (let i = 0; i < faults; i++) chance *= (before - i) / (before + later - i);
  return chance;
}

/** How many requests could have shown the fault: those that continue a conversation, or else those that open one. */
function countChances({ turn: example }: FaultInTurn, turns: Turn[]): number {
  const own = turns.filter(({ call, prompt }) => !call.failed && isSameAgent(example.prompt, prompt));
  const openings = own.filter(({ parent }) => !parent).length;
  return example.parent ? own.length - openings : Math.max(0, openings - 1);
}
