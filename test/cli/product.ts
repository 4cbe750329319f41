// Runs the whole command line as a user would: bundled, with an empty home and none of this machine's settings.
import { execFile } from 'node:child_process';
import { copyFileSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { build } from 'esbuild';
import { afterAll, beforeAll } from 'vitest';
import { exchanges } from '../core/builder';

const dist = mkdtempSync(join(tmpdir(), 'cacheblame-cli-'));
afterAll(() => rmSync(dist, { recursive: true, force: true }));

beforeAll(async () => {
  writeFileSync(join(dist, 'package.json'), '{"type":"module"}');
  for (const name of ['', '-typescript', '-tsx', '-python']) {
    const file = `tree-sitter${name}.wasm`;
    copyFileSync(join('node_modules/@vscode/tree-sitter-wasm/wasm', file), join(dist, file));
  }
  await build({
    entryPoints: { cli: 'src/cli/main.ts', proxy: 'src/capture/proxy/thread.ts' },
    outdir: dist,
    bundle: true,
    splitting: true,
    format: 'esm',
    platform: 'node',
    banner: {
      js: `import{createRequire as cr}from'node:module';const require=cr(import.meta.url),__dirname=${JSON.stringify(dist)},__filename=__dirname+'/cli.js';`,
    },
  });
}, 120_000);

export function cacheblame(cwd, args, more = {}) {
  const { PATH, SystemRoot } = process.env;
  const env = { PATH, SystemRoot, HOME: dist, USERPROFILE: dist, ...more };
  return new Promise((done) => {
    execFile(process.execPath, [join(dist, 'cli.js'), ...args], { cwd, env }, (error, stdout, stderr) =>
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
