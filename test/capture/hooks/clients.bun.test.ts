import { execFileSync } from 'node:child_process';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { hookVariables } from '../../../src/capture/hooks/environment';
import { tempFolder } from '../harness';
import { expectAnsweredOffline, expectSameTraffic, fixture } from './compare';

const CLIENTS = ['fetch', 'anthropic', 'axios', 'bedrock'];

test.for(CLIENTS)('%s sends and gets the same with the hook', (name) =>
  expectSameTraffic(
    'bun',
    fixture(`node/${name}.mjs`),
    name === 'bedrock' ? 'http2' : 'http',
    name === 'fetch' ? ['many'] : [],
  ),
);

test('each of them is answered offline', () =>
  expectAnsweredOffline(
    'bun',
    [...CLIENTS, 'https'].map((name) => [fixture(`node/${name}.mjs`)]),
  ));

test('loads from a folder with a space in its name', () => {
  const folder = join(tempFolder(), 'Application Support');
  cpSync('dist/hooks', folder, { recursive: true });
  const env = { PATH: process.env.PATH, NO_COLOR: '1', ...hookVariables(folder, tempFolder(), {}) };
  expect(String(execFileSync('bun', ['-p', 'Symbol.for("cacheblame.hook") in process'], { env }))).toBe('true\n');
});
