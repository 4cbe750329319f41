import { execFile } from 'node:child_process';
import { hash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect } from 'vitest';
import { decode, tempFolder } from '../harness';
import { run } from '../run-cli';
import { REPLY, startVendor } from './vendor';

export const fixture = (name) => join(import.meta.dirname, 'fixtures', name);

/** One plain request, one streamed, one aborted and one that is sent twice. Then come some at once. */
const SINGLE_REQUESTS = 5;

export async function capture(command, { options = [], ...rest } = {}) {
  const file = join(tempFolder(), 'capture.jsonl');
  const result = await run(['--out', file, ...options, '--', ...command], rest);
  return { ...result, file, records: decode(readFileSync(file, 'utf8')) };
}

/** The lines of a fixture that are marked as the ones that send. A stack shows none for one that `sends unseen`. */
function sendingLines(file) {
  const found = [];
  for (const [index, text] of readFileSync(file, 'utf8').split('\n').entries()) {
    if (/(?:\/\/|#) sends$/.test(text)) found.push({ file, line: index + 1 });
    if (text.endsWith('sends unseen')) found.push(undefined);
  }
  return found;
}

/** Runs a client with no hook and with one. Both ends must see the same, and the capture must hold what was sent. */
export async function expectSameTraffic(program, file, transport, args = []) {
  const { state, url, env: trust } = await startVendor(transport);
  const env = {
    ...trust,
    AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: 'true',
    PYTHONHASHSEED: '0',
    PYTHONDONTWRITEBYTECODE: '1',
  };
  const command = [program, file, url, ...args];
  const requests = SINGLE_REQUESTS + (args.includes('many') ? 50 : 3);
  const take = () => {
    const { seen, cancelled } = state;
    Object.assign(state, { seen: [], cancelled: 0, failures: 0 });
    return { seen: seen.toSorted((a, b) => a.body.localeCompare(b.body)), cancelled };
  };

  const options = { env: { PATH: process.env.PATH, HOME: tempFolder(), ...env } };
  const bare = await promisify(execFile)(program, command.slice(1), options);
  const without = take();
  const { stdout, stderr, code, records } = await capture(command, { env });
  expect(code, stderr).toBe(0);
  expect([stdout, stderr.replace(/^cacheblame: .*\n/gm, '')]).toEqual([bare.stdout, bare.stderr]);
  expect(stdout.split(REPLY)).toHaveLength(requests - 1);
  expect(take()).toEqual(without);
  expect([without.seen.length, without.cancelled]).toEqual([requests, 1]);

  const bodies = (requests) => requests.map((request) => hash('sha1', JSON.stringify(request))).sort();
  expect(bodies(records.map(({ request }) => request))).toEqual(
    bodies(without.seen.map(({ body }) => JSON.parse(body))),
  );
  expect(records.filter(({ response }) => JSON.stringify(response)?.includes(REPLY))).toHaveLength(requests - 1);
  expect(records.filter(({ status }) => status === 503)).toHaveLength(1);
  expect(records.filter((record) => !record.url.startsWith(url))).toEqual([]);
  // Bun's stacks lose the caller in most SDKs.
  if (program === 'bun') return;
  for (const { sentFrom } of records) expect(sendingLines(file)).toContainEqual(sentFrom);
}

/** Runs clients offline, one after the other, each against a host of its own that does not exist. */
export async function expectAnsweredOffline(program, clients) {
  const runs = clients.map(([file, ...args], index) => [file, `https://vendor${index}.invalid`, ...args, 'short']);
  const runAll = `for (const args of ${JSON.stringify(runs)})
    require('node:child_process').execFileSync(${JSON.stringify(program)}, args, { stdio: 'inherit' });`;
  const { stdout, stderr, code, records } = await capture([process.execPath, '-e', runAll], { options: ['--offline'] });
  expect(code, stderr).toBe(0);
  expect(stdout).toBe(`${REPLY}\n`.repeat(2 * runs.length));
  for (const [file, url] of runs) {
    const turns = records.filter((record) => record.url.startsWith(`${url}/`));
    expect(turns, file).toHaveLength(2);
    if (program !== 'bun') for (const { sentFrom } of turns) expect(sendingLines(file)).toContainEqual(sentFrom);
  }
}
