import { cpSync, realpathSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { execFileSync } from 'node:child_process';
import { buildSync } from 'esbuild';
import { describe, expect, test } from 'vitest';
import { hookVariables } from '../../../src/capture/hooks/environment';
import { link } from '../../links';
import { provider, tempFolder } from '../harness';
import { capture, fixture } from './compare';
import { project, testHook } from './languages';

const node = process.execPath;
const offline = { options: ['--offline'] };

testHook([node, fixture('node/lines.mjs')], 'Node');

function withPackages(files) {
  const cwd = realpathSync(project(files));
  link(resolve('node_modules'), join(cwd, 'node_modules'), 'junction');
  return cwd;
}

describe('the line that sent the first request', () => {
  const SOURCES = {
    'src/main.ts': `import { ask } from './llm/client.js';\n\nvoid ask('Hello');\n`,
    'src/llm/client.ts': `import Anthropic from '@anthropic-ai/sdk';

interface Unused {
  lines: 'that compiling removes';
}

export async function ask(content: string): Promise<unknown> {
  return await new Anthropic().messages.create({ model: 'm', max_tokens: 9, messages: [{ role: 'user', content }] });
}
`,
  };
  const compile = (cwd, options) =>
    buildSync({
      absWorkingDir: cwd,
      entryPoints: ['src/main.ts'],
      outdir: 'out',
      platform: 'node',
      format: 'cjs',
      ...options,
    });

  test.for([
    ['tsx', () => [resolve('node_modules/tsx/dist/cli.mjs'), 'src/main.ts']],
    ['compiled files', (cwd) => void compile(cwd, { entryPoints: Object.keys(SOURCES), sourcemap: true })],
    ['a bundle that holds the SDK', (cwd) => void compile(cwd, { bundle: true, minify: true, sourcemap: 'inline' })],
  ])('is source-mapped with %s', async ([, prepare]) => {
    const cwd = withPackages(SOURCES);
    const { records, stderr } = await capture([node, ...(prepare(cwd) ?? ['out/main.js'])], { ...offline, cwd });
    expect(records, stderr).toMatchObject([{ sentFrom: { file: join(cwd, 'src/llm/client.ts'), line: 8 } }]);
  });

  const ASK = `new Anthropic().messages.create({ model: 'm', max_tokens: 9, messages: [] })`;

  test('is found in a worker', async () => {
    const cwd = withPackages({
      'main.mjs': `new (await import('node:worker_threads')).Worker('./worker.mjs');`,
      'worker.mjs': `import Anthropic from '@anthropic-ai/sdk';\nawait ${ASK};`,
    });
    const { records } = await capture([node, 'main.mjs'], { ...offline, cwd });
    expect(records).toMatchObject([{ sentFrom: { file: join(cwd, 'worker.mjs'), line: 2 } }]);
  });

  test('comes with the frames that led to it, but not those of a reminder helper', async () => {
    const cwd = withPackages({
      'reminders.mjs': `// Written by Cacheblame.\nexport const send = async (client, body) => await client.messages.create(body);`,
      'main.mjs': `import Anthropic from '@anthropic-ai/sdk';
        import { send } from './reminders.mjs';
        const ask = async () => await send(new Anthropic(), { model: 'm', max_tokens: 9, messages: [] });
        async function turn() {
          await new Promise((resolve) => setTimeout(resolve, 1));
          await ask();
        }
        await turn();`,
    });
    const { records } = await capture([node, 'main.mjs'], { ...offline, cwd });
    const stack = [3, 6, 8].map((line) => ({ file: join(cwd, 'main.mjs'), line }));
    expect(records).toMatchObject([{ sentFrom: stack[0], stack }]);
  });

  test('is source-mapped in a test of Vitest', async () => {
    const cwd = withPackages({
      ...SOURCES,
      'a.test.ts': `import { test } from 'vitest';\nimport { ask } from './src/llm/client';\ntest('asks', () => ask('Hello'));`,
    });
    const { records, stdout } = await capture([node, resolve('node_modules/vitest/vitest.mjs'), 'run', '--no-cache'], {
      ...offline,
      cwd,
    });
    expect(records, stdout).toMatchObject([{ sentFrom: { file: join(cwd, 'src/llm/client.ts'), line: 8 } }]);
  });
});

test('a program that calls no model loads no HTTP module', async () => {
  const cwd = withPackages({
    'tool.mjs': `import 'diff';\nconsole.log(process.moduleLoadList.filter((name) => /NativeModule http2?$/.test(name)));`,
  });
  expect((await capture([node, 'tool.mjs'], { cwd })).stdout).toBe('[]\n');
});

test("keeps the user's NODE_OPTIONS, also those of an env file", async () => {
  const cwd = project({ 'own.cjs': 'globalThis.own = "loaded";', '.env': 'NODE_OPTIONS="--require ./own.cjs"' });
  const print = ['-p', 'globalThis.own'];
  expect((await capture([node, ...print], { cwd, env: { NODE_OPTIONS: '--require ./own.cjs' } })).stdout).toBe(
    'loaded\n',
  );
  expect((await capture([node, '--env-file=.env', ...print], { cwd })).stdout).toBe('loaded\n');
});

test('loads from a folder with spaces and quotes in its name', () => {
  // Windows allows no double quote in a name.
  const name = process.platform === 'win32' ? "Application Support's" : `Application Support's "x"`;
  const [folder, channel] = [join(tempFolder(), name), tempFolder()];
  cpSync('dist/hooks', folder, { recursive: true });
  const env = hookVariables(folder, channel, {});
  expect(execFileSync(node, ['-p', 'Symbol.for("cacheblame.hook") in process'], { env, encoding: 'utf8' })).toBe(
    'true\n',
  );
});

test('follows children and workers, and passes over other services that have the same paths', async () => {
  const { url, seen } = await provider();
  const post = (path, body) => `await fetch('${url}${path}', { method: 'POST', body: ${body} });`;
  const cwd = project({
    'ask.mjs': post('/v1/responses', `'{"model":"m","input":"Hello"}'`),
    'main.mjs': `import { fork } from 'node:child_process';
      import { Worker } from 'node:worker_threads';
      fork('ask.mjs');
      new Worker('./ask.mjs');
      ${post('/v3/shop.test/messages', `new URLSearchParams({ to: 'a' })`)}
      ${post('/messages?sessionId=1', `'{"jsonrpc":"2.0"}'`)}
      ${post('/api/chat', `'{"messages":[{"role":"user"}]}'`)}`,
  });
  const { records } = await capture([node, 'main.mjs'], { cwd });
  expect([records, seen.length]).toMatchObject([[{ request: { input: 'Hello' } }, { request: { input: 'Hello' } }], 5]);
});

test('lists a WebSocket for turns as not captured', async () => {
  const { url } = await provider();
  const code = `require('http').get('${url}/v1/responses', { headers: { connection: 'upgrade', upgrade: 'websocket' } }, (r) => r.resume())`;
  expect((await capture([node, '-e', code])).records).toMatchObject([
    { isHole: true, reason: expect.stringContaining('WebSocket') },
  ]);
});

test('leaves Error, process.env and promises as they are, also after a request', async () => {
  const cwd = withPackages({
    'main.mjs': `import { executionAsyncId } from 'node:async_hooks';
      import { types } from 'node:util';
      import OpenAI from 'openai';
      const hasGetter = 'get' in Object.getOwnPropertyDescriptor(globalThis, 'Error');
      await new OpenAI().responses.create({ model: 'm', input: 'Hello' });
      structuredClone({ env: process.env });
      // A promise has an id only while something tracks promises.
      await null;
      console.log(hasGetter, types.isProxy(process.env), executionAsyncId());`,
  });
  const { stdout, records } = await capture([node, 'main.mjs'], { ...offline, cwd });
  expect([stdout, records.length]).toEqual(['false false 0\n', 1]);
});
