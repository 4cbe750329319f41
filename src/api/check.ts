import { gate, holesIn, type Allowance, type Gate, type Offence } from '../core/gate/gate';
import { CAUSE_IDS, type CauseId } from '../core/model/evidence';
import type { Source } from '../core/model/exchange';
import type { Totals } from '../core/turns/totals';
import { checkLock, updateLock } from './lock';
import type { LogOptions, SourceOptions } from './options';
import type { Project } from './project';
import { publicFinding, type PublicFinding } from './report';
import { openSession } from './session';
import { openSource } from './source';

export interface CheckOptions extends LogOptions, SourceOptions {
  /** From 0 to 1. */
  minHitRate?: number;
  /** In dollars. */
  maxWaste?: number;
  allow?: Allowance[];
  lock?: string;
  /** A file of known findings, which fail nothing. */
  baseline?: string;
  /** Writes the lock file and the baseline from these logs. */
  update?: boolean;
}

export interface Check {
  version: 1;
  passed: boolean;
  offences: (Omit<Offence, 'finding'> & { finding: PublicFinding })[];
  /** With `source`: what lint warns of in the code that sent the traffic, though it did not occur in this run. */
  warnings: { cause: CauseId; message: string; location: Source }[];
  /** A sentence for each limit that is broken, or cannot be checked. */
  breaches: string[];
  /** A sentence for each thing worth knowing that fails nothing. */
  notes: string[];
  totals: Totals;
}

/** Whether an agent's code keeps its cache. It rejects where the logs show nothing. */
export async function check(logs: string[], options: CheckOptions = {}): Promise<Check> {
  const { allow: allowed = [], minHitRate, maxWaste, lock, baseline, update } = options;
  if (update && !lock && !baseline) throw new Error('--update needs --lock or --baseline, to name the file to write.');
  if (minHitRate !== undefined && !(minHitRate >= 0 && minHitRate <= 1))
    throw new RangeError('minHitRate runs from 0 to 1.');
  if (maxWaste !== undefined && !(maxWaste >= 0)) throw new RangeError('maxWaste is an amount in dollars.');
  const unknown = allowed.find((cause) => ![...CAUSE_IDS, 'refused'].includes(cause));
  if (unknown !== undefined) throw new RangeError(`${unknown} is no cause that can be allowed.`);
  const session = await openSession(logs, options);
  const turns = session.turns();
  const holes = holesIn(session.skipped);
  if (update && holes.length) throw new Error(`Nothing was updated. ${holes[0]}`);
  const result = gate(turns, { allowed, minHitRate, maxWasteUsd: maxWaste });
  const project = await openSource(options);
  const suspected = project ? (await import('./warnings')).lintWarningsOf(project, turns, session.findings()) : [];
  const unexcused = suspected.filter(({ cause }) => !allowed.includes(cause));
  const warned = unexcused
    .filter(({ severity }) => severity === 'warning')
    .map(({ cause, message, location }) => ({ cause, message, location }));
  const lesser = unexcused
    .filter(({ severity }) => severity !== 'warning')
    .map(({ message, location }) => `Lint notes of ${location.file}:${location.line}: ${message}`);
  const locked = lock === undefined ? undefined : await (update ? updateLock : checkLock)(lock, turns);
  const breaches = [...holes, ...result.breaches, ...(locked?.breaches ?? [])];
  const found = { offences: result.offences, warnings: warned, notes: [] };
  const { offences, warnings, notes } =
    baseline === undefined ? found : await (await import('./baseline')).beyondBaseline(baseline, found, update);
  return {
    version: 1,
    passed: !offences.length && !warnings.length && !breaches.length,
    offences: offences.map((offence) => publicOffence(offence, project)),
    warnings,
    breaches,
    notes: [...(locked?.notes ?? []), ...notes, ...notesOn(result), ...lesser],
    totals: result.totals,
  };
}

/** @internal */
export function publicOffence({ finding, ...rest }: Offence, project: Project | undefined): Check['offences'][number] {
  return { ...rest, finding: publicFinding(finding, project?.locate(finding)) };
}

function notesOn({ excused, hasComparison }: Gate): string[] {
  return [
    ...excused.map(({ finding, why }) => `${finding.title} (${finding.cause}): ${why}.`),
    ...(hasComparison ? [] : ['No turn continues another, so this log cannot show whether a history is reused.']),
  ];
}
