// Starts the launcher: on Windows as it is, and on Linux in a new Wine prefix.
import { spawn, spawnSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

const LONGEST_START_MS = 300_000;

export default async function setup({ provide }) {
  const temporary = realpathSync.native(mkdtempSync(join(tmpdir(), 'cacheblame-windows-')));
  const isWine = process.platform !== 'win32';
  // One folder, as the tests see it and as Windows does.
  const root = isWine ? join(temporary, 'prefix', 'drive_c', 'tests') : temporary;
  const windowsRoot = isWine ? 'C:\\tests' : temporary;
  mkdirSync(root, { recursive: true });
  for (const name of ['dist', 'package.json']) cpSync(name, join(root, 'Cache blâme', name), { recursive: true });
  for (const name of ['launcher.mjs', 'no-keep-alive.cjs']) cpSync(join('test/windows', name), join(root, name));

  const launcher = [`${windowsRoot}\\launcher.mjs`, `${windowsRoot}\\launcher.json`];
  const stop = isWine ? startInWine(launcher, temporary) : startOnWindows(launcher);
  function tearDown() {
    stop();
    rmSync(temporary, { recursive: true, force: true, maxRetries: 10 });
  }
  try {
    provide('windows', { root, windowsRoot, ...(await announcement(join(root, 'launcher.json'))) });
  } catch (error) {
    tearDown();
    throw error;
  }
  return tearDown;
}

function startOnWindows(launcher) {
  const child = spawn(process.execPath, launcher, { stdio: 'ignore' });
  return () => child.kill();
}

function startInWine(launcher, temporary) {
  const tools = process.env.WINDOWS_TOOLS;
  if (!tools) throw new Error('Set WINDOWS_TOOLS to the folder that test/windows/install.mjs has filled.');
  const env = {
    PATH: process.env.PATH,
    HOME: temporary,
    LANG: 'C.UTF-8',
    WINEPREFIX: join(temporary, 'prefix'),
    WINEPATH: `Z:${resolve(tools).replaceAll('/', '\\')}`,
    WINEDEBUG: '-all',
    // Each of these would open a window and wait.
    WINEDLLOVERRIDES: 'mscoree=;mshtml=;winedbg.exe=',
  };
  const quiet = { env, stdio: 'ignore' };
  // Node refuses the Windows 7 that a new prefix claims to be.
  const { error } = spawnSync('wine', ['winecfg', '-v', 'win10'], quiet);
  if (error) throw new Error(`These tests need Windows, or Wine: ${error.message}`);
  spawn('wine', ['node', ...launcher], { ...quiet, env: { ...env, NODE_OPTIONS: '-r C:/tests/no-keep-alive.cjs' } });
  return () => spawnSync('wineserver', ['--kill'], quiet);
}

async function announcement(file) {
  for (const start = Date.now(); Date.now() - start < LONGEST_START_MS; await sleep(100)) {
    const text = existsSync(file) ? readFileSync(file, 'utf8') : '';
    if (text) return JSON.parse(text);
  }
  throw new Error('The launcher did not start.');
}
