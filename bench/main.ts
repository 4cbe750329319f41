// usage: npm run bench [-- logs hooks proxy lint editor]
import { mkdtempSync, rmSync, statSync } from 'node:fs';
import { cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { editor } from './editor';
import { hooks } from './hooks';
import { lint } from './lint';
import { logs } from './logs';
import { show } from './measure';
import { proxy } from './proxy';

const chosen = process.argv.slice(2);
console.log(`${cpus()[0].model}, Node ${process.version}`);
show('The .vsix', statSync('cacheblame.vsix').size / 1e6, 5, 'MB');
for (const [name, run] of Object.entries({ logs, hooks, proxy, lint, editor })) {
  if (chosen.length && !chosen.includes(name)) continue;
  const folder = mkdtempSync(join(tmpdir(), 'cacheblame-bench-'));
  await run(folder).finally(() => rmSync(folder, { recursive: true }));
}
