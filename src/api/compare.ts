import { compareRuns, type ComparedRun, type Warning } from '../core/compare/compare';
import type { Comparison } from '../core/compare/comparison';
import type { Session } from '../core/session';
import type { LogOptions, SourceOptions } from './options';
import { openSession } from './session';
import { openSource } from './source';

/** A log, or only those turns of a capture that one start of the program sent. `launch` is the time of that start. */
export type RunLog = string | { file: string; launch: number };

/** Sets runs side by side, and judges the last against the first. With `source`, what lint still warns of is not cured. */
export async function compare(logs: RunLog[], options: LogOptions & SourceOptions = {}): Promise<Comparison> {
  const runs: ComparedRun[] = [];
  for (const log of logs) {
    const { file, launch } = typeof log === 'string' ? { file: log, launch: undefined } : log;
    runs.push({ file, session: await openSession([file], options, launch) });
  }
  return compareRuns(runs, await warningsFor(runs.at(-1)?.session, options));
}

async function warningsFor(session: Session | undefined, options: SourceOptions): Promise<Warning[]> {
  const project = await openSource(options);
  if (!project || !session) return [];
  const { lintWarningsOf } = await import('./warnings');
  return lintWarningsOf(project, session.turns(), session.findings()).filter(({ severity }) => severity === 'warning');
}
