// Runs a small agent for three user turns against the loopback provider.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { build } from 'esbuild';
import { NEEDS_TOOLS, startProvider } from './provider';

export const QUESTIONS = ['Question one', `Question two: ${NEEDS_TOOLS} my order`, 'Question three'];

/** The time of each request, a minute apart. */
export const timeAt = (request) => `09:${15 + request}`;

/** What notes.txt holds at each request: it stays, changes, and changes back. */
export const notesAt = (request) => ['likes "tea"\nhas a cat', 'likes coffee'][[0, 0, 1, 1, 0][request] ?? 0];

export function startAgents(language) {
  // From here, an agent finds the SDKs.
  mkdirSync('node_modules/.cache', { recursive: true });
  const root = realpathSync(mkdtempSync('node_modules/.cache/cacheblame-fixes-'));
  writeFileSync(join(root, 'package.json'), '{}');
  const [command, runner] = language === 'python' ? ['python3', 'runner.py'] : [process.execPath, 'runner.mjs'];
  const env = { PATH: process.env.PATH, SystemRoot: process.env.SystemRoot, HOME: root, TZ: 'UTC' };
  const child = spawn(command, [join(import.meta.dirname, runner)], { env, stdio: ['pipe', 'pipe', 'inherit'] });
  const replies = createInterface({ input: child.stdout })[Symbol.asyncIterator]();

  function write(name, files) {
    const folder = join(root, name);
    for (const [path, text] of Object.entries(files)) {
      mkdirSync(dirname(join(folder, path)), { recursive: true });
      writeFileSync(join(folder, path), text);
    }
    return folder;
  }

  /** With `restart`, each turn is a new run of the program, so its history has to come from storage. */
  async function run(name, files, { restart = false } = {}) {
    const folder = write(name, files);
    const advance = (request) => {
      writeFileSync(join(folder, 'clock'), String(Date.parse(`2026-03-02T${timeAt(request)}:00Z`)));
      writeFileSync(join(folder, 'notes.txt'), notesAt(request));
    };
    advance(0);
    const source = join(
      folder,
      Object.keys(files).find((path) => /^main\.\w+$/.test(path)),
    );
    const main = language === 'python' ? source : await bundle(source);
    const provider = await startProvider(advance);
    const env = {
      ANTHROPIC_API_KEY: 'dummy',
      OPENAI_API_KEY: 'dummy',
      ANTHROPIC_BASE_URL: provider.url,
      OPENAI_BASE_URL: provider.url,
    };
    try {
      for (const questions of restart ? QUESTIONS.map((question) => [question]) : [QUESTIONS]) {
        child.stdin.write(`${JSON.stringify({ folder, main, questions, env })}\n`);
        const error = JSON.parse((await replies.next()).value);
        if (error) throw new Error(`${name} failed: ${error}`);
      }
    } finally {
      provider.close();
    }
    return provider.requests;
  }

  async function stop() {
    child.kill();
    await once(child, 'exit');
    rmSync(root, { recursive: true, force: true });
  }

  return { write, run, stop };
}

async function bundle(source) {
  const outfile = join(dirname(source), 'bundle.mjs');
  await build({
    entryPoints: [source],
    outfile,
    bundle: true,
    packages: 'external',
    format: 'esm',
    platform: 'node',
    banner: { js: "import { createRequire } from 'node:module'; const require = createRequire(import.meta.url);" },
  });
  return outfile;
}
