import { compactionWarnings, type CompactionWarning } from '../core/findings/compaction-warnings';
import type { Session } from '../core/session';
import { loadout } from '../core/whatif/loadout/loadout';
import type { Loadout } from '../core/whatif/loadout/result';
import type { WhatIf } from '../core/whatif/result';
import { whatIf as scenariosOf } from '../core/whatif/whatif';
import type { LogOptions } from './options';
import { openSession } from './session';

export interface WhatIfReport extends WhatIf {
  loadout: Loadout;
  warnings: CompactionWarning[];
}

/** What each change would have saved on the traffic of some logs. */
export async function whatIf(logs: string[], options: LogOptions = {}): Promise<WhatIfReport> {
  return whatIfReport(await openSession(logs, options));
}

/** @internal */
export function whatIfReport(session: Session): WhatIfReport {
  if (!session.turns().length) throw new Error('There is nothing to replay: the log has no turns.');
  return { ...scenariosOf(session), loadout: loadout(session), warnings: compactionWarnings(session.turns()) };
}
