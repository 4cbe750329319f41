import { compareRuns, type Run } from '../core/compare/compare';
import type { Comparison } from '../core/compare/comparison';
import type { LogOptions } from './options';
import { openSession } from './session';

/** A log, or only those turns of a capture that one start of the program sent. `launch` is the time of that start. */
export type RunLog = string | { file: string; launch: number };

/** Sets runs side by side, and judges the last against the first. */
export async function compare(logs: RunLog[], options: LogOptions = {}): Promise<Comparison> {
  const runs: Run[] = [];
  for (const log of logs) {
    const { file, launch } = typeof log === 'string' ? { file: log, launch: undefined } : log;
    runs.push({ file, session: await openSession([file], options, launch) });
  }
  return compareRuns(runs);
}
