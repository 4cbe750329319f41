// Writes examples/demo.jsonl by capturing agent.ts against the offline provider. Run `npm run build` first.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const cacheblame = (...args) => execFileSync(process.execPath, [here('../../dist/cli.js'), ...args], { env: {} });

const folder = mkdtempSync(join(tmpdir(), 'cacheblame-demo-'));
const capture = join(folder, 'capture.jsonl');
cacheblame(
  'run',
  '--offline',
  '--out',
  capture,
  '--',
  process.execPath,
  here('../run-typescript.mjs'),
  here('agent.ts'),
);
writeFileSync(here('../demo.jsonl'), cacheblame('export', capture));
rmSync(folder, { recursive: true });
