import { spawnSync } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { decode, provider, REQUEST, tempFolder } from './harness';
import { run, startRun } from './run-cli';

const node = (code) => ['--', process.execPath, '-e', code];
const ASK = `fetch(process.env.ANTHROPIC_BASE_URL + '/v1/messages', { method: 'POST', body: '${JSON.stringify(REQUEST)}' }).then((reply) => reply.text())`;
const turns = (file) => decode(readFileSync(file, 'utf8'));

test("records a request, leaves the command's streams alone and exits with its code", async () => {
  const upstream = await provider();
  const cwd = tempFolder();
  const agent = node(`${ASK}.then((text) => { console.log(text, fs.readFileSync(0, 'utf8')); process.exit(7); })`);
  const { code, stdout, stderr, home } = await run(agent, {
    cwd,
    env: { ANTHROPIC_BASE_URL: upstream.url },
    input: 'in',
  });
  expect([code, stdout]).toEqual([7, '{"id":"reply"} in\n']);

  const [, file] = /Capturing to (.*)/.exec(stderr);
  expect([file.startsWith(home), readdirSync(cwd)]).toEqual([true, []]);
  expect(turns(file)).toMatchObject([{ request: REQUEST }]);
});

test('adds to an existing capture, and leaves any other file as it is', async () => {
  const [capture, notes] = ['capture', 'notes'].map((name) => join(tempFolder(), name));
  writeFileSync(capture, '');
  await run(['--offline', '--out', capture, ...node(ASK)]);
  expect((await run(['--offline', '--out', capture, ...node(ASK)])).stderr).toContain('Adding to');
  expect(turns(capture)).toHaveLength(2);

  writeFileSync(notes, 'mine');
  const refused = await run(['--offline', '--out', notes, ...node('console.log("ran")')]);
  expect([refused.stdout, readFileSync(notes, 'utf8')]).toEqual(['', 'mine']);
  expect(refused.stderr).toContain('is not a capture');
});

test('with no terminal to ask on, --proxy leaves unset a variable that .env names, and says so', async () => {
  const cwd = tempFolder();
  writeFileSync(join(cwd, '.env'), 'OPENAI_BASE_URL=https://me:SECRET@gateway.test/v1');
  const { stdout, stderr } = await run(['--proxy', ...node('console.log(process.env.OPENAI_BASE_URL)')], { cwd });
  expect(stdout).toBe('undefined\n');
  expect(stderr).toMatch(/OPENAI_BASE_URL is left unset.* gateway\.test/);
  expect(stderr).not.toContain('SECRET');
});

test('inside another capture, goes straight to the real upstream', async () => {
  const upstream = await provider();
  const [outer, inner] = ['outer', 'inner'].map((name) => join(tempFolder(), name));
  const nested = [process.execPath, resolve('dist/cli.js'), 'run', '--proxy', '--out', inner, ...node(ASK)];
  await run(['--proxy', '--out', outer, '--', ...nested], { env: { ANTHROPIC_BASE_URL: upstream.url } });
  expect([turns(outer), turns(inner)]).toMatchObject([[], [{ url: `${upstream.url}/v1/messages` }]]);
});

test('exits 127 for a command that does not exist', async () => {
  expect(await run(['--', 'no-such-command'])).toMatchObject({
    code: 127,
    stderr: expect.stringContaining('not found'),
  });
});

// On Windows, only a console can send a signal.
test.skipIf(process.platform === 'win32').each([
  ['SIGTERM', '', 143],
  ['SIGINT', `process.on('SIGINT', () => process.exit(5));`, 5],
])('passes on %s, and keeps what was captured', async (signal, handler, code) => {
  const file = join(tempFolder(), 'capture');
  const agent = node(`${handler} setInterval(() => {}, 1000); ${ASK}.then(console.log)`);
  const { child } = await startRun(['--offline', '--out', file, ...agent]);
  await once(child.stdout, 'data');
  child.kill(signal);
  expect((await once(child, 'exit'))[0]).toBe(code);
  expect(turns(file)).toHaveLength(1);
});

// Windows has no limit on a file's size to stand in for a full disk.
test.skipIf(process.platform === 'win32')(
  'on a full disk, run fails and the capture says that it has holes',
  async () => {
    const file = join(tempFolder(), 'capture');
    const ask = `for (let n = 0; n < 10; n++) await fetch('https://vendor.invalid/v1/responses', {
    method: 'POST', body: JSON.stringify({ model: 'm', input: String(n).repeat(4000) }) }).then((reply) => reply.text())`;
    const cli = [process.execPath, resolve('dist/cli.js')];
    // A block has 512 bytes on Linux, and 1,024 on macOS.
    const limited = ['sh', '-c', 'ulimit -f 24 && exec "$@"', '-', ...cli, 'run', '--offline', '--out', file];
    const { code, stderr } = await run(['--', ...limited, '--', process.execPath, '--input-type=module', '-e', ask]);
    expect([code, stderr]).toEqual([74, expect.stringMatching(/incomplete: \d turns could not be written/)]);
    expect(turns(file).slice(0, 2)).toMatchObject([{ isHole: true }, { status: 200 }]);
    expect(spawnSync(cli[0], [cli[1], 'check', file], { env: {} }).status).toBe(1);
  },
);

test('a request that hung is failed', async () => {
  // The first gets no answer, and the second only a keep-alive. /hung is answered once the first has arrived.
  const arrival = new EventEmitter();
  const arrived = once(arrival, 'silent');
  const upstream = await provider(async (response, { url }) => {
    if (url.startsWith('/silent')) arrival.emit('silent');
    else if (url === '/hung') await arrived.then(() => response.end());
    else response.writeHead(200).write(': wait\n\n');
  });
  const file = join(tempFolder(), 'capture');
  const ask = `const stop = new AbortController();
    const post = (path) => fetch('${upstream.url}' + path, { method: 'POST', body: '${JSON.stringify(REQUEST)}', signal: stop.signal });
    post('/silent/v1/messages').catch(() => {});
    const keptAlive = post('/v1/messages').then((reply) => reply.body.getReader().read());
    Promise.all([fetch('${upstream.url}/hung'), keptAlive]).then(() => stop.abort());`;
  await run(['--out', file, ...node(ask)]);
  const report = spawnSync(process.execPath, [resolve('dist/cli.js'), 'report', '--json', file], { env: {} });
  expect(JSON.parse(report.stdout).turns).toMatchObject([{ verdict: 'failed' }, { verdict: 'failed' }]);
});

test('refuses an upstream that names no provider or no URL', async () => {
  for (const upstream of ['https://host', 'mistral=https://host', 'openai=host']) {
    expect(await run(['--upstream', upstream, ...node('console.log("ran")')])).toMatchObject({ code: 2, stdout: '' });
  }
});
