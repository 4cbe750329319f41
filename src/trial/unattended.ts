// Runs a program on its recorded input, with nobody at the keyboard.
import { once } from 'node:events';
import { excerpt } from '../core/base/format';
import type { Driver } from './drive';
import type { ProgramStart } from './options';
import { tellingLine, TrialProcess } from './process';

export interface Ending {
  /** Only where the program ended by itself. */
  exitCode?: number;
  /** Why it could not be driven to the end of the recording. */
  driveFailure?: string;
  /** What it said of an error, if it did. */
  lastWords: string;
}

const LONGEST_LINE = 200;

/** `stop` ends it early. */
export async function runUnattended(
  { command, cwd, env }: ProgramStart,
  driver: Driver,
  stop: AbortSignal,
  onOutput?: (text: string) => void,
): Promise<Ending> {
  const running = new TrialProcess(command, { cwd, env, stdin: driver.stdin, onOutput });
  let exitCode: number | undefined;
  const exited = running.exited.then((code) => {
    exitCode = code;
  });
  if (!stop.aborted) await Promise.race([exited, driver.finished, once(stop, 'abort')]);
  const ownExitCode = exitCode;
  await running.end();
  await driver.stop();
  return {
    exitCode: ownExitCode,
    driveFailure: await driver.finished,
    lastWords: excerpt(tellingLine(running.output), LONGEST_LINE),
  };
}

/** How a program failed, in a sentence or two. */
export function failureOf({ exitCode, driveFailure, lastWords }: Ending, usualExitCode: number): string | undefined {
  const hasCrashed = exitCode !== undefined && exitCode !== 0 && exitCode !== usualExitCode;
  const failure = hasCrashed ? `The program exited with code ${exitCode}.` : driveFailure;
  return failure && lastWords ? `${failure} It wrote: ${lastWords}` : failure;
}
