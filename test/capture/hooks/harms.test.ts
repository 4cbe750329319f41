// What capture by base URL did under default settings. A reload is in languages.ts and in the editor's tests.
import { execFileSync } from 'node:child_process';
import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { provider, REQUEST } from '../harness';
import { capture } from './compare';
import { project } from './languages';
import { REPLY, startVendor } from './vendor';

const program = (code) => [process.execPath, '--input-type=module', '-e', code];
const cwd = process.cwd();
const CLAUDE = `import Anthropic from '@anthropic-ai/sdk';
  await new Anthropic({ maxRetries: 0 }).messages.create({ ...${JSON.stringify(REQUEST)}, max_tokens: 9 });`;

describe.each([[[]], [['--proxy']]])('with the options %j', (options) => {
  test("a gateway's token goes to the gateway that a profile names", async () => {
    const { url, seen } = await provider();
    const folder = project({
      'configs/default.json': JSON.stringify({ base_url: url, authentication: { type: 'user_oauth' } }),
      'credentials/default.json': JSON.stringify({ type: 'oauth_token', access_token: 'gateway-token-0123456789' }),
    });
    chmodSync(join(folder, 'credentials/default.json'), 0o600);
    const { records, stderr } = await capture(program(CLAUDE), { options, cwd, env: { ANTHROPIC_CONFIG_DIR: folder } });
    expect(seen, stderr).toMatchObject([{ headers: { authorization: 'Bearer gateway-token-0123456789' } }]);
    expect(records).toMatchObject([{ url: `${url}/v1/messages` }]);
  });

  test('LANGSMITH_GATEWAY is used', async () => {
    const { url, state } = await startVendor();
    const code = `import { ChatAnthropic } from '@langchain/anthropic';
      await new ChatAnthropic({ model: 'claude-sonnet-4-6', maxRetries: 0 }).invoke('Hello');`;
    const { records } = await capture(program(code), {
      options,
      cwd,
      env: { LANGSMITH_GATEWAY: url, LANGSMITH_API_KEY: 'dummy' },
    });
    expect([state.seen, records]).toMatchObject([[{ url: '/anthropic/v1/messages' }], [{ status: 200 }]]);
  });

  test('AzureOpenAI takes an endpoint', async () => {
    const { url } = await startVendor();
    const code = `import { AzureOpenAI } from 'openai';
      structuredClone(process.env);
      await new AzureOpenAI({ endpoint: '${url}', apiKey: 'dummy', apiVersion: '1' }).chat.completions.create(${JSON.stringify(REQUEST)});`;
    const { records } = await capture(program(code), { options, cwd });
    expect(records).toMatchObject([{ url: `${url}/openai/deployments/m/chat/completions?api-version=1` }]);
  });
});

test('by default a program gets no base URL, which Gemini CLI would take for a gateway', async () => {
  const [node, ...args] = program('console.log(Object.keys(process.env).sort().join(" "))');
  // Windows and macOS give every process some of their own.
  const usual = execFileSync(node, args, { env: { PATH: '', HOME: '', USERPROFILE: '' }, encoding: 'utf8' });
  const names = (text) => text.toUpperCase().trim().split(' ');
  const added = names((await capture([node, ...args])).stdout).filter((name) => !names(usual).includes(name));
  expect(added).toEqual(['BUN_OPTIONS', 'CACHEBLAME_CHANNEL', 'CACHEBLAME_STDIN', 'NODE_OPTIONS', 'PYTHONPATH']);
});

test('the proxy says where each key will go before the command starts', async () => {
  const options = ['--upstream', 'openai=https://me:SECRET@gateway.invalid/v1'];
  const { stderr } = await capture(program('console.error("started")'), { options });
  expect(stderr).toMatch(
    /Anthropic .* https:\/\/api\.anthropic\.com.*OpenAI .* https:\/\/gateway\.invalid.*Gemini.*started/s,
  );
  expect(stderr).not.toContain('SECRET');
});

describe('offline', () => {
  const options = ['--offline'];

  test('a URL in code gets neither the prompt nor a real key', async () => {
    const { url, seen } = await provider();
    const code = `import { GoogleGenAI } from '@google/genai';
      import OpenAI from 'openai';
      const { models } = new GoogleGenAI({ httpOptions: { baseUrl: '${url}' } });
      console.log((await models.generateContent({ model: 'm', contents: 'Hello' })).text);
      const { chat } = new OpenAI({ baseURL: '${url}/api/v1', apiKey: process.env.OPENROUTER_API_KEY });
      console.log((await chat.completions.create(${JSON.stringify(REQUEST)})).choices[0].message.content);
      console.log(JSON.stringify(process.env));`;
    const env = {
      GOOGLE_API_KEY: 'REAL',
      OPENROUTER_API_KEY: 'REAL',
      AWS_BEARER_TOKEN_BEDROCK: 'REAL',
      OPENAI_CACHE_KEY: 'kept',
    };
    const { stdout, records } = await capture(program(code), { options, cwd, env });
    expect(stdout).toMatch(new RegExp(`^${REPLY}\n${REPLY}\n.*"OPENAI_CACHE_KEY":"kept"`));
    expect([stdout.includes('REAL'), seen, records.length]).toEqual([false, [], 2]);
  });

  test('a key in .env is replaced, and a provider with no key gets none', async () => {
    const print = program('console.log(process.env.DEEPSEEK_API_KEY, process.env.GROQ_API_KEY)');
    const { stdout } = await capture(print, { options, cwd: project({ '.env': 'DEEPSEEK_API_KEY=REAL' }) });
    expect(stdout).toBe('offline undefined\n');
  });

  test('what cannot be answered is refused, and other local servers are reached', async () => {
    const { url, port, seen } = await provider();
    const code = `import { once } from 'node:events';
      import { connect } from 'node:tls';
      import { ProxyAgent, request } from 'undici';
      const post = { method: 'POST', body: '${JSON.stringify(REQUEST)}' };
      const outcome = (call) => call.then((answer) => answer.status ?? answer.statusCode, (error) => /--offline/.test(error.message));
      console.log(...await Promise.all([
        request('${url}/v1/chat/completions', post),
        request('https://vendor.invalid/v1/messages', post),
        request('https://vendor.invalid/v1/messages', { ...post, dispatcher: new ProxyAgent('${url}') }),
        once(connect(443, 'vendor.invalid'), 'secureConnect'),
        fetch('${url}/v1/embeddings', post),
        fetch('https://vendor.invalid/page'),
      ].map(outcome)));
      await fetch('http://localhost:${port}/health');
      await fetch('${url}/messages?sessionId=1', { method: 'POST', body: '{"jsonrpc":"2.0"}' });`;
    const { stdout, stderr } = await capture(program(code), { options, cwd });
    expect(stdout, stderr).toBe('200 200 200 true 404 404\n');
    expect(seen.map((call) => call.url)).toEqual(['/health', '/messages?sessionId=1']);
    expect(stderr).toMatch(/refused requests to .*vendor\.invalid/);
  });

  test("Azure's client sees no base URL of ours, and the program's children do", async () => {
    const code = `import { execFile, execFileSync, spawnSync } from 'node:child_process';
      import { promisify } from 'node:util';
      import { AzureOpenAI } from 'openai';
      await new AzureOpenAI({ endpoint: 'https://azure.invalid', apiKey: 'dummy', apiVersion: '1' }).chat.completions.create(${JSON.stringify(REQUEST)});
      process.env.NODE_OPTIONS = '';
      const child = [process.execPath, ['-p', 'process.env.OPENAI_BASE_URL']];
      const env = { ...process.env, OPENAI_BASE_URL: 'https://gateway.invalid' };
      const { stdout } = await promisify(execFile)(...child);
      process.stdout.write(stdout + execFileSync(...child) + spawnSync(...child, { env }).stdout);`;
    const { stdout, stderr, records } = await capture(program(code), { options, cwd });
    expect(stdout, stderr).toMatch(/^(http:\/\/127\.0\.0\.1:\d+\/cacheblame\/\w+\/v1\n){3}$/);
    expect(records).toMatchObject([{ url: expect.stringContaining('https://azure.invalid/openai/'), status: 200 }]);
  });

  test('Gemini CLI sees no base URL of ours, unless the user has set one', async () => {
    const entry = 'node_modules/@google/gemini-cli/index.js';
    const command = [
      process.execPath,
      join(project({ [entry]: 'console.log(process.env.GOOGLE_GEMINI_BASE_URL)' }), entry),
    ];
    expect((await capture(command, { options })).stdout).toBe('undefined\n');
    const env = { GOOGLE_GEMINI_BASE_URL: 'https://gateway.invalid' };
    expect((await capture(command, { options, env })).stdout).toContain('http://127.0.0.1:');
  });

  test("a test's own mocks answer, and what they let through stays here", async () => {
    const { port, seen } = await provider();
    const code = `import { once } from 'node:events';
      import { connect } from 'node:net';
      import axios from 'axios';
      import nock from 'nock';
      import { MockAgent } from 'undici';
      const outcome = (call) => call.then((answer) => answer.status, (error) => /--offline/.test(error.message));
      const dispatcher = new MockAgent();
      dispatcher.get('https://tool.invalid').intercept({ path: '/weather' }).reply(201);
      nock.restore();
      const first = await outcome(fetch('https://tool.invalid/weather', { dispatcher }));
      nock.activate();
      nock('https://tool.invalid').persist().get('/weather').reply(202);
      const lookup = (host, options, done) => done(null, 'not-this-machine', 4);
      const socks = connect(${port}, '127.0.0.1');
      socks.write(Buffer.of(5, 1, 0));
      console.log(first, ...await Promise.all([
        axios.get('https://tool.invalid/weather'),
        fetch('https://tool.invalid/weather'),
        axios.post('https://vendor.invalid/v1/messages', ${JSON.stringify(REQUEST)}),
        axios.get('https://other.invalid/page'),
        once(connect({ host: 'other.invalid', port: 80, lookup, autoSelectFamily: false }), 'connect'),
        once(socks, 'connect'),
      ].map(outcome)));`;
    const { stdout, stderr } = await capture(program(code), { options, cwd });
    expect([stdout, seen], stderr).toEqual(['201 202 202 200 true true true\n', []]);
  });

  test('a program with no hook is answered through its base URL', async () => {
    const code = `console.log((await fetch(process.env.OPENAI_BASE_URL + '/chat/completions', { method: 'POST', body: '${JSON.stringify(REQUEST)}' })).status)`;
    const unhooked = `import { execFileSync } from 'node:child_process';
      const [file, ...args] = ${JSON.stringify(program(code))};
      execFileSync(file, args, { stdio: 'inherit', env: { ...process.env, NODE_OPTIONS: '' } });`;
    const { stdout, records } = await capture(program(unhooked), { options });
    expect([stdout, records]).toMatchObject(['200\n', [{ url: 'https://api.openai.com/v1/chat/completions' }]]);
  });
});
