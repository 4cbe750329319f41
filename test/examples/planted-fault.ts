import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { encode } from 'gpt-tokenizer';
import { expect } from 'vitest';
import { decode, tempFolder } from '../capture/harness';
import { run } from '../capture/run-cli';

/** Runs an example offline, and checks that the clock is the only thing wrong with its requests. */
export async function expectPlantedFault(command, { system, history }) {
  const file = join(tempFolder(), 'capture');
  const { code, stderr } = await run(['--offline', '--out', file, '--', ...command]);
  expect(code, stderr).toBe(0);

  const requests = decode(readFileSync(file, 'utf8')).map(({ request }) => request);
  expect(new Set(requests.map((request) => request[system])).size).toBe(7);
  expect(encode(requests[0][system]).length).toBeGreaterThan(1.25 * 1024);
  const steady = (request) => ({
    ...request,
    [system]: request[system].replace(/Current time: \S+/, ''),
    [history]: [],
  });
  requests.slice(1).forEach((request, index) => {
    const parent = requests[index];
    expect(steady(request)).toEqual(steady(parent));
    expect(request[history].slice(0, parent[history].length)).toEqual(parent[history]);
  });
}
