import type * as Fs from 'node:fs';
import type * as Tty from 'node:tty';
import type * as Threads from 'node:worker_threads';
import { fileIdentity, STDIN_VARIABLE } from '../trial-protocol';
import { load } from './guarded';

/** Whether this process reads what the command was given. Nothing, where no command is known, as in the editor. */
export function hasCommandsStdin(): boolean | undefined {
  if (!(load('node:worker_threads') as typeof Threads).isMainThread) return false;
  const identity = process.env[STDIN_VARIABLE];
  if (!identity) return undefined;
  return identityOf(0) === identity;
}

export function identityOf(descriptor: number): string {
  return fileIdentity((load('node:fs') as typeof Fs).fstatSync(descriptor, { bigint: true }));
}

export function isTerminal(): boolean {
  return (load('node:tty') as typeof Tty).isatty(0);
}
