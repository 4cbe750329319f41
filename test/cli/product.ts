// Runs the built command line as a user would, with an empty home and none of this machine's settings.
import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { afterAll } from 'vitest';
import { exchanges } from '../core/builder';

const home = mkdtempSync(join(tmpdir(), 'cacheblame-cli-'));
afterAll(() => rmSync(home, { recursive: true, force: true }));

export function cacheblame(cwd, args, more = {}) {
  const { PATH, SystemRoot } = process.env;
  const env = { PATH, SystemRoot, HOME: home, USERPROFILE: home, ...more };
  return new Promise((done) => {
    execFile(process.execPath, [resolve('dist/cli.js'), ...args], { cwd, env }, (error, stdout, stderr) =>
      done({ code: error ? error.code : 0, stdout, stderr }),
    );
  });
}

export function writeLog(folder, items, name = 'log.jsonl') {
  const lines = exchanges(items).map(({ time, request, response }) =>
    JSON.stringify({ time: new Date(time).toISOString(), request, response }),
  );
  writeFileSync(join(folder, name), `${lines.join('\n')}\n`);
  return name;
}
