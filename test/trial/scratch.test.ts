import { execFile, execFileSync, spawnSync } from 'node:child_process';
import { appendFileSync, existsSync, mkdirSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { expect, onTestFinished, test, vi } from 'vitest';
import { hookVariables } from '../../src/capture/hooks/environment';
import { Moves } from '../../src/trial/scratch/moves';
import { Scratch } from '../../src/trial/scratch/scratch';
import { link } from '../links';
import { filesIn, place, writeFiles } from './programs';

/** The files that `during` writes count as the captured run's. */
function scratchOf({ project, home, env }, during = () => {}) {
  vi.stubEnv('HOME', home);
  vi.stubEnv('USERPROFILE', home);
  const start = Date.now() - 60_000;
  during();
  const capturedRun = { start, end: Date.now() + 60_000 };
  const scratch = new Scratch({ folder: project, capturedFolder: project, capturedRun, env });
  onTestFinished(() => {
    scratch.dispose();
    vi.unstubAllEnvs();
  });
  return scratch;
}

test('a path moves only where it names the folder, and a project in the home folder moves with the project', () => {
  const moves = new Moves([
    { from: '/home/a', to: '/copy/home' },
    { from: '/home/a/shop', to: '/copy/shop' },
  ]);
  expect(moves.inText('/home/a/x /home/ab /home/a/shop. /srv/home/a "/home/a/shop2"')).toBe(
    '/copy/home/x /home/ab /copy/shop. /srv/home/a "/copy/home/shop2"',
  );
  const message = { text: '/home/a' };
  const [first, second] = moves.inData([message, message]);
  expect(first).toEqual({ text: '/copy/home' });
  expect(second).toBe(first);
});

test('the copy lacks what the captured run created, but never lacks code', () => {
  const agent = place({ 'prompt.md': 'Be brief.' });
  writeFiles(agent.project, { 'settings.json': JSON.stringify({ trusted: agent.project }) });
  const scratch = scratchOf(agent, () => {
    mkdirSync(join(agent.project, 'data'));
    for (const name of ['data/history.db', 'new.mjs']) writeFileSync(join(agent.project, name), 'new');
  });
  scratch.reset(new Map([[join(agent.project, 'model.mjs'), 'edited']]));
  const copy = scratch.copyOf(agent.project);
  expect(existsSync(join(copy, 'data'))).toBe(false);
  expect(filesIn(copy)).toEqual({
    'model.mjs': 'edited',
    'new.mjs': 'new',
    'prompt.md': 'Be brief.',
    'settings.json': JSON.stringify({ trusted: copy }),
  });
});

test('a folder that was checked out after the capture is copied whole', () => {
  const agent = place({});
  const scratch = scratchOf(agent, () => {
    for (const name of ['model.mjs', 'prompt.md']) writeFileSync(join(agent.project, name), 'new');
  });
  scratch.reset(new Map());
  expect(Object.keys(filesIn(scratch.copyOf(agent.project))).sort()).toEqual(['model.mjs', 'prompt.md']);
});

test('a commit in the copy does not reach the real repository', ({ skip }) => {
  skip(spawnSync('git', ['--version']).error !== undefined, 'git is not installed');
  const agent = place({});
  const git = (cwd, ...args) =>
    execFileSync('git', ['-c', 'user.name=t', '-c', 'user.email=t@example.invalid', ...args], { cwd, env: agent.env });
  for (const args of [
    ['init', '-q'],
    ['add', '.'],
    ['commit', '-qm', 'first'],
  ])
    git(agent.project, ...args);
  const before = filesIn(agent.project);
  const scratch = scratchOf(agent);
  scratch.reset(new Map());
  const copy = scratch.copyOf(agent.project);
  appendFileSync(join(copy, 'model.mjs'), '\n');
  git(copy, 'commit', '-qam', 'second');
  expect(git(copy, 'log', '--format=%s').toString()).toBe('second\nfirst\n');
  expect(filesIn(agent.project)).toEqual(before);
});

test('a workspace’s own package leads to its copy, and another to the installed one', () => {
  const agent = place({ 'packages/core/index.js': '', 'node_modules/left/index.js': '', 'node_modules/.cache/x': '' });
  mkdirSync(join(agent.project, 'node_modules/@shop'));
  link(join(agent.project, 'packages/core'), join(agent.project, 'node_modules/@shop/core'), 'junction');
  const scratch = scratchOf(agent);
  scratch.reset(new Map());
  const copy = scratch.copyOf(agent.project);
  expect(realpathSync(join(copy, 'node_modules/@shop/core'))).toBe(join(copy, 'packages/core'));
  expect(realpathSync(join(copy, 'node_modules/left'))).toBe(join(agent.project, 'node_modules/left'));
  expect(existsSync(join(copy, 'node_modules/.cache'))).toBe(false);
});

test('the home folder’s copy holds only what the program reaches for, and takes its writes', async () => {
  const agent = place({});
  writeFiles(agent.home, { '.shop/settings.ini': 'old', '.ssh/key': 'secret' });
  const scratch = scratchOf(agent, () => writeFileSync(join(agent.home, '.shop/history'), 'captured'));
  const env = scratch.reset(new Map());
  const program = `const fs = require('fs'), shop = require('os').homedir() + '/.shop';
    fs.appendFileSync(shop + '/settings.ini', ' new');
    console.log(fs.readFileSync(shop + '/settings.ini', 'utf8'), fs.readdirSync(shop).join());`;
  const hooked = { ...env, ...hookVariables(resolve('dist/hooks'), agent.temporary, env) };
  const { stdout } = await promisify(execFile)(process.execPath, ['-e', program], { env: hooked });
  expect(stdout.trim()).toBe('old new settings.ini');
  expect(existsSync(join(env.HOME, '.ssh'))).toBe(false);
  expect(readFileSync(join(agent.home, '.shop/settings.ini'), 'utf8')).toBe('old');
});

test('Apple’s Python still finds the packages in the home folder', () => {
  const agent = place({});
  const module = 'Library/Python/3.9/lib/python/site-packages/openai.py';
  writeFiles(agent.home, { [module]: '', '.local/bin/tool': '' });
  const env = scratchOf(agent).reset(new Map());
  expect([existsSync(join(env.HOME, module)), env.PYTHONUSERBASE]).toEqual([true, undefined]);
});
