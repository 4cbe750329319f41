import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { symlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { startCapture } from '../src/capture/capture';
import { hookVariables } from '../src/capture/hooks/environment';
import { median, repeated, show, timed } from './measure';

/** An agent that is given a URL prints the median time of a 100 kB request. With none, it only starts. */
const PROGRAMS = {
  Node: {
    command: process.execPath,
    'tool.mjs': `import 'diff';`,
    'agent.mjs': `import Anthropic from '@anthropic-ai/sdk';
      const client = new Anthropic({ baseURL: process.argv[2], apiKey: 'dummy' });
      const times = [];
      for (let n = 0; process.argv[2] && n < 60; n++) {
        const start = performance.now();
        await client.messages.create({ model: 'm', max_tokens: 9, messages: [{ role: 'user', content: 'word '.repeat(20_000) + n }] });
        times.push(performance.now() - start);
      }
      console.log(times.sort((a, b) => a - b)[30]);`,
  },
  Python: {
    command: 'python3',
    'tool.py': 'import urllib.request',
    'agent.py': `import statistics, sys, time, anthropic
client = anthropic.Anthropic(base_url=sys.argv[-1], api_key="dummy")
times = [0]
for n in range(60 if sys.argv[1:] else 0):
    start = time.perf_counter()
    client.messages.create(model="m", max_tokens=9, messages=[{"role": "user", "content": "word " * 20_000 + str(n)}])
    times.append(time.perf_counter() - start)
print(statistics.median(times) * 1000)`,
  },
};

/** Prints the CPU time of a million awaits, before and after its first model request. */
const AWAITS = `import Anthropic from '@anthropic-ai/sdk';
  const step = async (n) => n;
  async function cpuMs() {
    const start = process.cpuUsage();
    for (let n = 0; n < 1e6; n++) await step(n);
    const { user, system } = process.cpuUsage(start);
    return (user + system) / 1000;
  }
  const client = new Anthropic({ baseURL: process.argv[2], apiKey: 'dummy' });
  const before = await cpuMs();
  await client.messages.create({ model: 'm', max_tokens: 9, messages: [{ role: 'user', content: 'Hello' }] });
  console.log(JSON.stringify({ before, after: await cpuMs() }));`;
const AWAIT_RUNS = 7;

export async function hooks(folder) {
  const reply = (response) => response.writeHead(200, { 'content-type': 'application/json' }).end('{"content":[]}');
  const server = createServer((request, response) => request.resume().on('end', () => reply(response)));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${server.address().port}`;
  const file = join(folder, 'capture.jsonl');
  const capture = await startCapture({
    script: resolve('dist/capture-thread.js'),
    file,
    env: {},
    onNotice: console.error,
  });
  const plain = { PATH: process.env.PATH, HOME: folder };
  const hooked = { ...plain, ...hookVariables(resolve('dist/hooks'), capture.channel, {}) };
  symlinkSync(resolve('node_modules'), join(folder, 'node_modules'), 'junction');

  writeFileSync(join(folder, 'awaits.mjs'), AWAITS);
  const awaits = async (env) =>
    JSON.parse((await promisify(execFile)(process.execPath, ['awaits.mjs', url], { cwd: folder, env })).stdout);
  const runs = await repeated(AWAIT_RUNS, async () => ({
    without: await awaits(plain),
    withHook: await awaits(hooked),
  }));
  for (const when of ['before', 'after']) {
    const without = median(runs.map((run) => run.without[when]));
    const withHook = median(runs.map((run) => run.withHook[when]));
    show(
      `Node hook, a million awaits ${when} the first request`,
      withHook / without,
      3,
      'times',
      `without: ${without.toFixed(0)} ms of CPU`,
    );
  }

  for (const [language, { command, ...files }] of Object.entries(PROGRAMS)) {
    for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
    const [tool, agent] = Object.keys(files);
    const run = (env, ...args) => promisify(execFile)(command, args, { cwd: folder, env });
    // Runs with and without the hook take turns, so that a busy moment slows both.
    const compare = async (work, target, times, measure) => {
      const pairs = await repeated(times, async () => [await measure(plain), await measure(hooked)]);
      const added = median(pairs.map(([without, withHook]) => withHook - without));
      show(
        `${language} hook, ${work}`,
        added,
        target,
        'ms',
        `without: ${median(pairs.map(([ms]) => ms)).toFixed(1)} ms`,
      );
    };
    await compare('added to a program that calls no model', 10, 41, (env) => timed(() => run(env, tool)));
    await compare("added to an agent's start", 150, 21, (env) => timed(() => run(env, agent)));
    await compare('added to a 100 kB request', 10, 5, async (env) => Number((await run(env, agent, url)).stdout));
  }
  server.close();
  const { recorded } = await capture.stop();
  const sent = 600 + AWAIT_RUNS;
  if (recorded !== sent) throw new Error(`The hooks recorded ${recorded} of ${sent} requests.`);
}
