import type { CauseId } from '../model/evidence';
import type { Fault } from '../model/fault';
import { breakpointMisplaced } from './breakpoint-misplaced';
import { cacheKeyChanged } from './cache-key-changed';
import { cachingOff } from './caching-off';
import { concurrentWrite } from './concurrent-write';
import { dynamicValue } from './dynamic-value';
import { expired } from './expired';
import { historyRewritten } from './history-rewritten';
import { historyTrimmed, withoutTrimNotices } from './history-trimmed';
import { keyOrder } from './key-order';
import { linesReordered } from './lines-reordered';
import { lookbackExceeded } from './lookback-exceeded';
import { modelChanged } from './model-changed';
import { noBreakpoint } from './no-breakpoint';
import { paramsChanged } from './params-changed';
import { reminderDropped } from './reminder-dropped';
import { replyAltered } from './reply-altered';
import { routeChanged } from './route-changed';
import { RANK, type MissContext } from './miss-context';
import { systemChanged } from './system-changed';
import { toolEdited } from './tool-edited';
import { toolSetChanged } from './tool-set-changed';
import { toolsReordered } from './tools-reordered';
import { unexplained } from './unexplained';
import { unsafeFork } from './unsafe-fork';

const CAUSES = [
  cachingOff,
  modelChanged,
  routeChanged,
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
  replyAltered,
  noBreakpoint,
  breakpointMisplaced,
  expired,
  concurrentWrite,
  lookbackExceeded,
];

/** A client adapts its parameters and its history to the new model, so these are no faults of their own. */
const WITH_A_SWITCH: CauseId[] = ['params-changed', 'history-rewritten', 'reminder-dropped'];

const OF_MARKERS: CauseId[] = ['no-breakpoint', 'breakpoint-misplaced', 'lookback-exceeded'];

/** Why a turn lost tokens: the cause, then each other fault that would cost tokens once the cause is mended. */
export function explain(miss: MissContext): Fault[] {
  // A fork differs in everything at once, and has one cure.
  const fork = unsafeFork(miss);
  if (fork.length) return fork;
  const areMarkersMoot = [miss.turn, miss.earlier].some(
    ({ call, rules, prompt }) => call.exchange.lacksMarkers || rules.bypassesCache || prompt.caching.turnedOffBy,
  );
  const withoutNotices = withoutTrimNotices(miss);
  const found: Fault[] = [];
  for (const faultsOf of CAUSES) {
    for (const fault of faultsOf(withoutNotices))
      if (!areMarkersMoot || !OF_MARKERS.includes(fault.cause)) found.push(fault);
  }
  if (found.length === 0) return unexplained(withoutNotices);
  const faults = ranked(found);
  const isSwitch = miss.changes.params.some(({ name }) => name === 'model');
  return faults.filter(
    ({ rank, cause }, i) => i === 0 || (rank < RANK.plausible && !(isSwitch && WITH_A_SWITCH.includes(cause))),
  );
}

/** Lowest rank first, and each fault once. */
function ranked(faults: Fault[]): Fault[] {
  const sorted = faults.toSorted((a, b) => a.rank - b.rank);
  return sorted.filter(
    (fault, i) => sorted.findIndex(({ cause, key }) => cause === fault.cause && key === fault.key) === i,
  );
}
