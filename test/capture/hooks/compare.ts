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

/** One plain request, one streamed, one aborted, one that is sent twice, and 50 at once. */
const REQUESTS = 55;

export async function capture(command, { options = [], ...rest } = {}) {
  const file = join(tempFolder(), 'capture.jsonl');
  const result = await run(['--out', file, ...options, '--', ...command], rest);
  return { ...result, file, records: decode(readFileSync(file, 'utf8')) };
}

/** The lines of a fixture that are marked as the ones that send. */
export function sendingLines(file) {
  const lines = readFileSync(file, 'utf8').split('\n');
  return lines.flatMap((text, index) => (/(?:\/\/|#) sends$/.test(text) ? { file, line: index + 1 } : []));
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
  expect(stdout.split(REPLY)).toHaveLength(54);
  expect(take()).toEqual(without);
  expect([without.seen.length, without.cancelled]).toEqual([REQUESTS, 1]);

  const bodies = (requests) => requests.map((request) => hash('sha1', JSON.stringify(request))).sort();
  expect(bodies(records.map(({ request }) => request))).toEqual(
    bodies(without.seen.map(({ body }) => JSON.parse(body))),
  );
  expect(records.filter(({ response }) => JSON.stringify(response)?.includes(REPLY))).toHaveLength(REQUESTS - 1);
  expect(records.filter(({ status }) => status === 503)).toHaveLength(1);
  expect(records.filter((record) => !record.url.startsWith(url))).toEqual([]);
  // Bun's stacks lose the caller in most SDKs.
  if (program === 'bun') return;
  const senders = new Set(records.map(({ sentFrom }) => JSON.stringify(sentFrom)));
  for (const sender of senders) expect(sendingLines(file).map((line) => JSON.stringify(line))).toContain(sender);
}

/** Runs a client offline against a host that does not exist. */
export async function expectAnsweredOffline(program, file, args = []) {
  const url = 'https://vendor.invalid';
  const { stdout, stderr, code, records } = await capture([program, file, url, ...args, 'short'], {
    options: ['--offline'],
  });
  expect(code, stderr).toBe(0);
  expect(stdout).toBe(`${REPLY}\n${REPLY}\n`);
  const turn = { url: expect.stringContaining(`${url}/`), ...(program !== 'bun' && { sentFrom: { file } }) };
  expect(records).toMatchObject([turn, turn]);
}
