// Release 0.2.0 wrote each fixture: a capture of the example, the example after its fix, and the lock of a run of that.
import { createHash } from 'node:crypto';
import { join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { tempFolder } from '../capture/harness';
import { cacheblame } from '../cli/product';

const run = (...args) => cacheblame(resolve('test/upgrade/fixtures/0.2.0'), args);

test('its capture opens whole', async () => {
  const { stdout } = await run('export', 'capture.jsonl');
  const lines = stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  const exchanges = lines.map(({ time, url, request, response }) => [time, url, request, response]);
  // The digest of the same fields, as 0.2.0 exported them.
  expect(createHash('sha256').update(JSON.stringify(exchanges)).digest('hex')).toBe(
    '058f351faf7f92486351c6c4060aea77e136651ef1375ec303347802e2bd6ca1',
  );

  const { turns, findings, skipped } = JSON.parse((await run('report', 'capture.jsonl', '--json')).stdout);
  expect(skipped).toEqual([]);
  expect(turns[0].sentFrom.file).toBe('/srv/shop/agent.ts');
  expect(findings).toMatchObject([{ cause: 'dynamic-value', turns: [2, 3, 4, 5, 6, 7] }]);
});

test('the code that its fix wrote runs with no miss, matches its lock and draws no warning', async () => {
  const log = join(tempFolder(), 'run.jsonl');
  const agent = [process.execPath, resolve('examples/run-typescript.mjs'), 'fixed-agent/agent.ts'];
  expect(await run('run', '--offline', '--out', log, '--', ...agent)).toMatchObject({ code: 0 });
  const checked = await run('check', log, '--lock', 'cacheblame.lock.json', '--min-hit-rate', '80%');
  expect(checked).toMatchObject({ code: 0, stdout: expect.stringContaining('Passed: 7 turns') });
  expect(JSON.parse((await run('lint', 'fixed-agent', '--json')).stdout).findings).toEqual([]);
});
