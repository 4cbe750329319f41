import { readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tempFolder } from '../capture/harness';
import { cacheblame, writeLog } from '../cli/product';
import { conversation, RULES } from '../core/builder';

const AGENT = `export function ask(messages) {
  return client.messages.create({ model: 'claude-sonnet-4-6', system: process.env.PROMPT, messages });
}
`;

test.each([
  ['adds a marker that what-if expects to pay', () => RULES, true],
  ['leaves out a marker behind a clock that it cannot move', (n) => `Time: 2026-12-30T09:00:0${n}Z\n${RULES}`, false],
])('fix --no-trial %s', async (_, systemAt, isMarked) => {
  const root = realpathSync(tempFolder());
  writeFileSync(join(root, 'agent.js'), AGENT);
  const requests = conversation(4, (n) => ({ system: systemAt(n), mark: {} }));
  const log = writeLog(
    root,
    requests.map((request) => ({ request })),
    'log.jsonl',
  );
  const { stdout } = await cacheblame(root, ['fix', log, '--no-trial']);
  expect(stdout.includes('expects the edit to save nothing')).toBe(!isMarked);
  expect(readFileSync(join(root, 'agent.js'), 'utf8').includes('cache_control')).toBe(isMarked);
});
