import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { tempFolder } from './harness';

/** Starts `cacheblame run` with an empty home and none of this machine's keys or base URLs. */
export async function startRun(args, { cwd = tempFolder(), env = {} } = {}) {
  const home = tempFolder();
  const { PATH, SystemRoot } = process.env;
  const child = spawn(process.execPath, [resolve('dist/cli.js'), 'run', ...args], {
    cwd,
    env: { PATH, SystemRoot, HOME: home, USERPROFILE: home, ...env },
  });
  return { child, home };
}

export async function run(args, options) {
  const { child, home } = await startRun(args, options);
  child.stdin.end(options?.input);
  const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'exit')]);
  return { stdout, stderr, code, home };
}
