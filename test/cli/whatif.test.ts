import { writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, test, vi } from 'vitest';
import { tempFolder } from '../capture/harness';
import { conversation, RULES, tool, TOOLS } from '../core/builder';
import { withBills } from '../core/whatif/figures';
import { cacheblame, writeLog } from './product';
import { expectTruePrediction } from './whatif-examples';

vi.setConfig({ testTimeout: 180_000 });

test('the saving predicted for the TypeScript example is the one that its fix brings', async () => {
  const command = [process.execPath, resolve('examples/run-typescript.mjs'), 'agent.ts'];
  await expectTruePrediction('examples/typescript', command);
});

test('prints scenarios, loadout and warnings at the given prices, with tool names as text', async () => {
  const folder = tempFolder();
  const requests = conversation(2, (turn) => ({
    model: 'claude-haiku-4-5',
    tools: turn > 1 ? [...TOOLS, tool('wipe\u001b[2J')] : TOOLS,
  }));
  const log = writeLog(
    folder,
    withBills(requests, [
      [0, 180_000],
      [0, 190_000],
    ]),
  );
  writeFileSync(join(folder, 'prices.json'), '{"claude-haiku-4-5": {"input": 8, "read": 1}}');
  const { code, stdout } = await cacheblame(folder, ['whatif', log, '--prices', 'prices.json']);
  expect(code).toBe(0);
  expect(stdout).toMatch(/As sent +\$3\.70 +1 +0%/);
  expect(stdout).toMatch(
    /Tool added, on turn 2: “Send the same tools on every turn” would have saved \$1\.\d\d of \$3\.70\./,
  );
  expect(stdout).toMatch(/A: Send all[^]*cannot measure task success[^]*Turn 2 fills 190,000/);
  expect(stdout).toContain('wipe\\u001b[2J');
  expect(stdout).not.toContain('\u001b');
});

test('a Claude Code user gets no change that only its makers could make', async () => {
  const folder = tempFolder();
  const requests = conversation(3, (turn) => ({ system: `You are Claude Code.\nTime: 09:0${turn}\n${RULES}` }));
  const { stdout } = await cacheblame(folder, ['whatif', writeLog(folder, requests)]);
  expect(stdout).toContain('only the makers of Claude Code could make the change');
  expect(stdout).not.toMatch(/reminder|Tool costs/);
});

test('a log with no turns is bad usage', async () => {
  const folder = tempFolder();
  expect(await cacheblame(folder, ['whatif', writeLog(folder, []), '--json'])).toMatchObject({ code: 2, stdout: '' });
});
