// Small agents that need no package, and the way to capture them.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readdirSync, readFileSync, realpathSync, utimesSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { vi } from 'vitest';
import { tempFolder } from '../capture/harness';

export const CLI = resolve('dist/cli.js');
export const MARKED = "max_tokens: 50, cache_control: { type: 'ephemeral' },";

/** Sends a whole conversation to Claude with nothing marked for caching. */
export const MODEL = `const RULES = 'Answer questions about the harbour ferry, briefly. '.repeat(300);

export async function ask(messages) {
  const response = await fetch('https://api.anthropic.com/v1/messages', {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify({ model: 'claude-sonnet-4-6', max_tokens: 50, system: RULES, messages }),
  });
  const reply = await response.json();
  return reply.content[0].text;
}
`;

export const QUESTIONS = ['When is the first ferry?', 'May I bring a bicycle?', 'What does it cost?'];

export const SCRIPT = `import { ask } from './model.mjs';

const history = [];
for (const question of ${JSON.stringify(QUESTIONS)}) {
  history.push({ role: 'user', content: question });
  history.push({ role: 'assistant', content: await ask(history) });
}
`;

/** It keeps its history in the home folder. */
export const KEYBOARD = `import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { ask } from './model.mjs';

const file = join(homedir(), 'ferry-history.json');
const history = existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : [];
for await (const question of createInterface({ input: process.stdin })) {
  history.push({ role: 'user', content: question });
  history.push({ role: 'assistant', content: await ask(history) });
  writeFileSync(file, JSON.stringify(history));
}
`;

export const SERVER = `import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { ask } from './model.mjs';

const history = [];
const server = createServer(async (request, response) => {
  history.push({ role: 'user', content: (await json(request)).question });
  history.push({ role: 'assistant', content: await ask(history) });
  response.end(JSON.stringify(history.at(-1)));
});
server.listen(0, '127.0.0.1', () => console.log(JSON.stringify([server.address().port, process.pid])));
process.on('SIGTERM', () => process.exit());
`;

export function writeFiles(folder, files) {
  const yesterday = new Date(Date.now() - 86_400_000);
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
    utimesSync(join(folder, name), yesterday, yesterday);
  }
}

export function filesIn(folder) {
  const entries = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const paths = entries.map(({ parentPath, name }) => join(parentPath, name));
  return Object.fromEntries(paths.map((path) => [path.slice(folder.length + 1), readFileSync(path, 'utf8')]));
}

/** A project, a home folder and a temporary folder of their own. */
export function place(files) {
  const root = realpathSync(tempFolder());
  const [project, home, temporary] = ['project', 'home', 'tmp'].map((name) => join(root, name));
  for (const folder of [project, home, temporary]) mkdirSync(folder);
  writeFiles(project, { 'model.mjs': MODEL, ...files });
  const { PATH, SystemRoot } = process.env;
  const env = { PATH, SystemRoot, HOME: home, USERPROFILE: home, TMPDIR: temporary, TEMP: temporary };
  const log = join(root, 'capture.jsonl');
  const start = (args) => spawn(process.execPath, [CLI, ...args], { cwd: project, env });
  const recording = ['run', '--offline', '--out', log, '--', 'node', 'agent.mjs'];

  const cacheblame = (args, input?) => run(process.execPath, [CLI, ...args], input);

  function run(program, args, input = '') {
    return new Promise((done) => {
      const child = execFile(program, args, { cwd: project, env }, (error, stdout, stderr) =>
        done({ code: error ? error.code : 0, stdout, stderr }),
      );
      child.stdin.end(input);
    });
  }

  async function captureServer() {
    const child = start(recording);
    const [port, pid] = JSON.parse((await once(child.stdout, 'data'))[0]);
    for (const question of QUESTIONS) {
      const request = { method: 'POST', headers: { 'content-type': 'application/json' } };
      const response = await fetch(`http://127.0.0.1:${port}/ask`, {
        ...request,
        body: JSON.stringify({ question }),
      });
      await response.text();
    }
    // A server tells of a request just after its reply, so one that is stopped at once may not get to.
    const inputs = () => new Set(readFileSync(log, 'utf8').match(/^\{"id":"input-[^"]*/gm)).size;
    await vi.waitUntil(() => inputs() === QUESTIONS.length, { timeout: 50_000 });
    // On Windows, a signal to `run` itself would end it before it has closed the capture.
    process.kill(pid);
    await once(child, 'close');
  }

  function edit(name, from, to) {
    const text = readFileSync(join(project, name), 'utf8');
    if (!text.includes(from)) throw new Error(`${name} lacks ${from}`);
    writeFileSync(join(project, name), text.replace(from, to));
  }

  return {
    root,
    project,
    home,
    temporary,
    env,
    log,
    start,
    run,
    cacheblame,
    captureServer,
    edit,
    capture: (lines = []) => cacheblame(recording, lines.map((line) => `${line}\n`).join('')),
    mark: () => edit('model.mjs', 'max_tokens: 50,', MARKED),
    async json(...args) {
      const { code, stdout } = await cacheblame([args[0], log, '--yes', '--json', ...args.slice(1)]);
      return { code, ...JSON.parse(stdout) };
    },
  };
}
