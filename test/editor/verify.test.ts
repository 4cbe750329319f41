import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { afterAll, beforeAll, test } from 'vitest';
import { parse } from 'yaml';
import { startOfflineProvider } from '../../src/capture/offline/provider';
import { startEditor } from './editor';
import { expect } from './expect';

let editor, provider, original;
beforeAll(async () => {
  provider = await startOfflineProvider();
  editor = await startEditor({
    env: { ANTHROPIC_API_KEY: 'sk-dummy-0123456789abcdef', ANTHROPIC_BASE_URL: provider.origin },
    files: { '.': { copy: 'examples/typescript' } },
  });
  original = readFileSync(path('prompt.ts'), 'utf8');
});
afterAll(() => Promise.all([editor?.stop(), provider?.stop()]));

const path = (name) => join(editor.workspace, name);

async function verified() {
  await (await editor.view('.finding')).getByText('Verify', { exact: true }).click();
  await expect(editor.page.locator('.monaco-dialog-box')).toShow(/agent\.ts.*tools really run/s);
  await editor.page.getByRole('button', { name: 'Run', exact: true }).click();
  return editor.view('.compare');
}

test('a finding gives a brief for a coding agent', async () => {
  await editor.command('Cacheblame: Open Capture Terminal');
  await editor.typeInTerminal(`"${process.execPath}" "${resolve('dist/run-typescript.js')}" agent.ts`);
  const sidebar = await editor.view('.row[data-turn="7"]');
  await expect(sidebar.locator('.finding')).toShow('prompt.ts:5');
  // From here on, only the recording can answer.
  await provider.stop();
  await editor.page.context().grantPermissions(['clipboard-read', 'clipboard-write']);
  await sidebar.getByText('coding agent').click();
  await editor.pick('Copy it');
  await editor.notification('on the clipboard').waitFor();
  expect(await editor.page.evaluate(() => navigator.clipboard.readText())).toMatch(/prompt\.ts:5.*## Verify/s);
});

test('with the clock stopped, Verify says that the model no longer gets the time', async () => {
  writeFileSync(path('prompt.ts'), original.replace(/\$\{new Date.*?\}/, '2020-01-01T00:00:00.000Z'));
  await expect((await verified()).locator('.compare')).toShow(/gone missing.*‹clock› \(no longer current\)/s);
  await editor.shot('verify-stopped');
  await editor.command('View: Close All Editors');
});

test('with the clock deleted, Verify says what went missing', async () => {
  writeFileSync(path('prompt.ts'), original.replace(/Current time.*/, ''));
  const panel = await verified();
  await expect(panel.locator('.compare')).toShow(/gone missing.*no longer gets\s*Current time: ‹clock›/is);
  expect(await panel.getByText('Add a Regression Test').count()).toBe(0);
  await editor.shot('verify-missing');
  await editor.command('View: Close All Editors');
});

test('after the fix, Verify shows the proof, and one click keeps it', async () => {
  writeFileSync(path('prompt.ts'), original);
  await (await editor.view('.finding')).getByText('Fix', { exact: true }).click();
  await (await editor.view('.fix')).getByText('Apply').click();
  await expect.poll(() => existsSync(path('reminders.ts')), { timeout: 30_000 }).toBe(true);
  const panel = await verified();
  await expect(panel.locator('.compare')).toShow(/^Fixed.*cured.*Hit rate\s*0%\s*8\d%/s);
  await editor.command('Preferences: Toggle between Light/Dark Themes');
  await expect((await editor.view('.finding')).locator('.finding')).toShow('verified by replay');
  await editor.shot('verify-proof');

  await panel.getByText('Add a Regression Test').click();
  await editor.page.locator('.tab', { hasText: 'cacheblame.yml' }).waitFor();
  const { steps } = parse(readFileSync(path('.github/workflows/cacheblame.yml'), 'utf8')).jobs.check;
  expect(steps[1].run).toMatch(/^cacheblame run --offline .* -- node .*agent\.ts$/);
  expect(readFileSync(path('cacheblame.lock.json'), 'utf8')).toContain('get_stock');
});
