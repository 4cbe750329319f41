// Tells the capture that this process has a hook, and the user when it has outlived `cacheblame run`.
import type * as Fs from 'node:fs';
import { CHANNEL_VARIABLE, LOADED, RUNNING } from '../protocol';
import { STDIN_VARIABLE } from '../trial-protocol';
import { guarded, load } from './guarded';

const { unlinkSync, writeFileSync, writeSync } = load('node:fs') as typeof Fs;
const folder = process.env[CHANNEL_VARIABLE] ?? '';
/** Only `cacheblame run` sets this variable. The editor's capture terminal does not. */
const isUnderRun = Boolean(process.env[STDIN_VARIABLE]);
let hasWarned = false;

export function announce(runtime: string): void {
  writeFileSync(`${folder}/${LOADED}${runtime}`, '');
  if (!isUnderRun) return;
  const mark = `${folder}/${RUNNING}${process.pid}`;
  // This throws in a worker, whose end is not that of the process.
  writeFileSync(mark, '', { flag: 'wx' });
  process.on('exit', () => guarded(() => unlinkSync(mark)));
}

export function warnOfUnrecordedCall(): void {
  if (!isUnderRun || hasWarned) return;
  hasWarned = true;
  writeSync(2, `cacheblame: run has ended, so the model requests of process ${process.pid} are not recorded.\n`);
}
