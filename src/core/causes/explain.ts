import { breakpointMisplaced } from './breakpoint-misplaced';
import { cacheKeyChanged } from './cache-key-changed';
import { concurrentWrite } from './concurrent-write';
import { dynamicValue } from './dynamic-value';
import { expired } from './expired';
import { RANK, type Fault, type Scene } from './fault';
import { historyRewritten } from './history-rewritten';
import { historyTrimmed } from './history-trimmed';
import { keyOrder } from './key-order';
import { linesReordered } from './lines-reordered';
import { lookbackExceeded } from './lookback-exceeded';
import { modelChanged } from './model-changed';
import { noBreakpoint } from './no-breakpoint';
import { paramsChanged } from './params-changed';
import { reminderDropped } from './reminder-dropped';
import { systemChanged } from './system-changed';
import { toolEdited } from './tool-edited';
import { toolSetChanged } from './tool-set-changed';
import { toolsReordered } from './tools-reordered';
import { unexplained } from './unexplained';
import { unsafeFork } from './unsafe-fork';

const IN_THE_REQUEST = [
  modelChanged,
  cacheKeyChanged,
  paramsChanged,
  toolSetChanged,
  toolsReordered,
  toolEdited,
  keyOrder,
  dynamicValue,
  linesReordered,
  systemChanged,
  reminderDropped,
  historyTrimmed,
  historyRewritten,
];

const IN_THE_CACHE = [noBreakpoint, breakpointMisplaced, expired, concurrentWrite, lookbackExceeded, unexplained];

/** Why a turn lost tokens: the cause, then each other fault that would cost tokens once the cause is mended. */
export function explain(scene: Scene): Fault[] {
  // A fork differs in everything at once, and has one cure.
  const fork = unsafeFork(scene);
  if (fork.length) return fork;
  const faults = ranked([...IN_THE_REQUEST, ...IN_THE_CACHE].flatMap((cause) => cause(scene)));
  return faults.filter(({ rank }, i) => i === 0 || rank < RANK.plausible);
}

/** What differs between two requests, whether or not it cost anything. */
export function describeChanges(scene: Scene): Fault[] {
  return ranked(IN_THE_REQUEST.flatMap((cause) => cause(scene))).filter(({ rank }) => rank < RANK.plausible);
}

function ranked(faults: Fault[]): Fault[] {
  const sorted = faults.toSorted((a, b) => a.rank - b.rank);
  return sorted.filter(
    (fault, i) => sorted.findIndex(({ cause, key }) => cause === fault.cause && key === fault.key) === i,
  );
}
