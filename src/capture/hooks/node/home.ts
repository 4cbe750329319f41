// In a trial: before the program uses a path in its scratch home folder, the driver is asked to copy that file in.
import type * as Fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { join, resolve, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { HOME_VARIABLE, type HomeRequests } from '../home-protocol';
import { load, observe } from './guarded';

const FUNCTIONS = `access appendFile copyFile cp createReadStream createWriteStream exists lstat mkdir open opendir
  readFile readdir realpath rename rm stat unlink writeFile`.split(/\s+/);
const LONGEST_WAIT_MS = 30_000;

export function copyHomeFilesOnFirstUse(): void {
  const settings = process.env[HOME_VARIABLE];
  if (!settings) return;
  const { homes, project, folder } = JSON.parse(settings) as HomeRequests;
  const fs = load('node:fs') as typeof Fs;
  const { existsSync, writeFileSync } = fs;
  const asked = new Set<string>();
  const pause = new Int32Array(new SharedArrayBuffer(4));

  function ask(_self: unknown, [given]: unknown[]): void {
    if (typeof given !== 'string' && !(given instanceof URL)) return;
    const path = resolve(given instanceof URL ? fileURLToPath(given) : given);
    const isUnder = (root: string): boolean => path.startsWith(root + sep);
    if (!homes.some(isUnder) || isUnder(project) || asked.has(path)) return;
    asked.add(path);
    const request = join(folder, `${process.pid}-${Math.random()}`);
    writeFileSync(request, `${path}\n`);
    for (let waited = 0; waited < LONGEST_WAIT_MS && existsSync(request); waited++) Atomics.wait(pause, 0, 0, 1);
  }

  for (const name of FUNCTIONS) {
    observe(fs, name, ask);
    observe(fs, `${name}Sync`, ask);
    observe(fs.promises, name, ask);
  }
  syncBuiltinESMExports();
}
