import { compactionWarnings, type CompactionWarning } from '../core/findings/compaction-warnings';
import type { Session } from '../core/session';
import { loadoutSteps } from '../core/whatif/loadout/loadout';
import type { Loadout } from '../core/whatif/loadout/result';
import { finished, type Steps } from '../core/whatif/replay';
import type { WhatIf } from '../core/whatif/result';
import { trafficOf, type ChosenTurns } from '../core/whatif/traffic';
import { whatIfSteps } from '../core/whatif/whatif';
import type { LogOptions } from './options';
import { openSession } from './session';

export interface WhatIfReport extends WhatIf {
  loadout: Loadout;
  warnings: CompactionWarning[];
}

/** What each change would have saved on the traffic of some logs. */
export async function whatIf(logs: string[], options: LogOptions = {}): Promise<WhatIfReport> {
  const { result } = await replayLogs(logs, options);
  return result;
}

/** @internal For a caller that also shows the findings of the logs. */
export async function replayLogs(
  logs: string[],
  options: LogOptions,
): Promise<{ session: Session; result: WhatIfReport }> {
  const session = await openSession(logs, { ...options, skipsRecords: true });
  return { session, result: whatIfReport(session) };
}

/** @internal */
export function whatIfReport(session: Session): WhatIfReport {
  if (!session.turns().length) throw new Error('There is nothing to replay: the log has no turns.');
  return finished(whatIfReportSteps(session));
}

/** @internal For a caller that takes turns with other work, and may have replayed the scenarios of `part` already. */
export function* whatIfReportSteps(session: Session, part?: ChosenTurns, scenarios?: WhatIf): Steps<WhatIfReport> {
  const traffic = trafficOf(session, part);
  return {
    ...(scenarios ?? (yield* whatIfSteps(traffic))),
    loadout: yield* loadoutSteps(traffic),
    warnings: compactionWarnings(part?.turns ?? session.turns()),
  };
}
