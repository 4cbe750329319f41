import { execFileSync, spawnSync } from 'node:child_process';
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { tempFolder } from '../capture/harness';
import { expectPlantedFault } from './planted-fault';

test('a copy of the example runs with no key and nothing installed', async () => {
  const copy = tempFolder();
  cpSync('examples/typescript', copy, { recursive: true });
  const command = [process.execPath, resolve('examples/run-typescript.mjs'), join(copy, 'agent.ts')];
  await expectPlantedFault(command, { system: 'system', history: 'messages' });
});

test('a syntax error is told with its file and line, and without the frames of the runner', () => {
  const file = join(tempFolder(), 'agent.ts');
  writeFileSync(file, 'const a = 1;\nconst b = = 2;\n');
  const { status, stderr } = spawnSync(process.execPath, ['examples/run-typescript.mjs', file], { encoding: 'utf8' });
  expect([status, stderr]).toEqual([1, `SyntaxError: ${file}:2:11: Unexpected token (2:11)\nconst b = = 2;\n`]);
});

test('the example type-checks', () => {
  const tsc = ['node_modules/typescript/bin/tsc', '-p', 'examples/typescript'];
  expect(execFileSync(process.execPath, tsc, { encoding: 'utf8' })).toBe('');
});

test("the demo log still quotes the example's prompt", () => {
  const last = JSON.parse(readFileSync('examples/demo.jsonl', 'utf8').trim().split('\n').at(-1));
  const source = readFileSync('examples/typescript/prompt.ts', 'utf8').replaceAll('\r\n', '\n');
  expect(source).toContain(last.request.system.replace(/(?<=Current time: )\S+/, '${new Date().toISOString()}'));
});
