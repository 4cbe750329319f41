import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { project } from '../source/project';

test('Ctrl+C between two files ends the process only once both are written', async ({ skip }) => {
  skip(process.platform === 'win32', 'On Windows, only a console can send Ctrl+C');
  const { root } = await project({ 'a.ts': 'old', 'b.ts': 'old' });
  const script = `
    import fs from 'node:fs';
    import { syncBuiltinESMExports } from 'node:module';
    const { rewrite } = await import('${pathToFileURL(resolve('src/api/rewrite.ts'))}');
    const { truncateSync } = fs;
    fs.truncateSync = (file, length) => {
      truncateSync(file, length);
      if (file.endsWith('a.ts')) process.kill(process.pid, 'SIGINT');
    };
    syncBuiltinESMExports();
    await fs.promises.stat('.');
    rewrite(process.argv.slice(1).map((file) => ({ file, before: 'old', after: 'new' })));
    setTimeout(() => {}, 5000);`;
  const files = ['a.ts', 'b.ts'].map((name) => join(root, name));
  const options = ['--import', 'tsx', '--input-type=module', '--eval', script];
  expect(spawnSync(process.execPath, [...options, ...files], { env: {} }).signal).toBe('SIGINT');
  expect(readdirSync(root).map((name) => readFileSync(join(root, name), 'utf8'))).toEqual(['new', 'new']);
});
