import { execSync, spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { parse } from 'yaml';
import { tempFolder } from '../capture/harness';
import { filesIn, KEYBOARD, MODEL, place, QUESTIONS, SCRIPT, SERVER } from './programs';

const stage = mkdtempSync(join(tmpdir(), 'cacheblame-pack-'));
let tarball;
beforeAll(() => {
  // Packing the checkout itself would build again, under the feet of other tests.
  for (const name of ['dist', '.npmignore']) cpSync(name, join(stage, name), { recursive: true });
  writeFileSync(
    join(stage, 'package.json'),
    JSON.stringify({ ...JSON.parse(readFileSync('package.json')), scripts: {} }),
  );
  const env = { PATH: process.env.PATH, SystemRoot: process.env.SystemRoot, HOME: stage, USERPROFILE: stage };
  tarball = join(stage, execSync('npm pack --silent --offline', { cwd: stage, env }).toString().trim());
});
afterAll(() => rmSync(stage, { recursive: true }));

/** Runs the workflow's shell steps as a runner would, in a new checkout with a new home. Gives the last step's result. */
function runWorkflow(project, model) {
  const runner = tempFolder();
  const checkout = join(runner, 'checkout');
  cpSync(project, checkout, { recursive: true });
  writeFileSync(join(checkout, 'model.mjs'), model);
  const env = {
    PATH: process.env.PATH,
    HOME: join(runner, 'home'),
    RUNNER_TEMP: runner,
    npm_config_offline: 'true',
    CI: 'true',
  };
  mkdirSync(env.HOME);
  const workflow = parse(readFileSync(join(checkout, '.github/workflows/cacheblame-no-breakpoint.yml'), 'utf8'));
  const steps = workflow.jobs.test.steps.filter(({ run }) => run);
  const results = steps.map((step) =>
    spawnSync('bash', ['-e', '-c', step.run], {
      cwd: join(checkout, step['working-directory'] ?? '.'),
      env,
      encoding: 'utf8',
    }),
  );
  expect(results.slice(0, -1).map(({ status }) => status)).toEqual([0, 0]);
  return results.at(-1);
}

// The workflow is for a Linux runner.
test.skipIf(process.platform === 'win32').for([
  ['keyboard agent', KEYBOARD, (agent) => agent.capture(QUESTIONS)],
  ['server', SERVER, (agent) => agent.captureServer()],
])(
  'the workflow for a %s fails on the old code and passes on the new',
  { timeout: 120_000 },
  async ([, code, capture]) => {
    const agent = place({ 'agent.mjs': code, 'package.json': '{}' });
    await capture(agent);
    agent.mark();
    cpSync(tarball, join(agent.project, 'cacheblame.tgz'));
    expect(await agent.cacheblame(['add-test', agent.log, '--install', 'cacheblame.tgz'])).toMatchObject({ code: 0 });
    const stored = readFileSync(join(agent.project, 'cacheblame-tests/no-breakpoint.json'), 'utf8');
    expect(stored).toContain(QUESTIONS[1]);
    expect(stored).not.toMatch(new RegExp(`harbour ferry|${agent.root}`));

    expect(runWorkflow(agent.project, MODEL)).toMatchObject({ status: 1, stdout: expect.stringContaining('::error') });
    expect(runWorkflow(agent.project, filesIn(agent.project)['model.mjs'])).toMatchObject({ status: 0 });
  },
);

test('a test takes only a pinned copy and no key, has a name of its own, and can accept a finding', async () => {
  const agent = place({ 'agent.mjs': SCRIPT });
  await agent.capture();
  const add = (...args) => agent.cacheblame(['add-test', agent.log, '--install', ...args]);
  const pinned = 'git+https://example.invalid/cacheblame.git#v1';
  for (const args of [
    ['cacheblame'],
    [pinned.slice(0, -3)],
    [pinned, '--command', 'API_KEY=hunter2hunter2 node agent.mjs'],
  ]) {
    expect(await add(...args)).toMatchObject({ code: 2, stdout: '' });
  }
  await add(pinned);
  expect((await add(pinned)).stdout).toContain('no-breakpoint-2.json');

  const run = (...args) => agent.cacheblame(['test', 'cacheblame-tests/no-breakpoint.json', '--yes', ...args]);
  await run('--update');
  expect(await run()).toMatchObject({ code: 0, stdout: expect.stringContaining('known') });
  agent.edit('agent.mjs', `,"${QUESTIONS[2]}"`, '');
  agent.edit('agent.mjs', 'const history', 'process.exitCode = 3;\nconst history');
  expect(await run()).toMatchObject({ code: 1, stdout: expect.stringContaining('exited with code 3') });
});
