import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { afterAll, beforeAll, test } from 'vitest';
import { startOfflineProvider } from '../../src/capture/offline/provider';
import { press, startEditor } from './editor';
import { expect } from './expect';
import { openFinding, turnRow, verdictOf } from './sidebar';

const KEY = 'sk-dummy-0123456789abcdef';
const RUNNER = resolve('dist/run-typescript.js');
const RUN = `"${process.execPath}" "${RUNNER}" agent.ts`;

let editor, provider;
beforeAll(async () => {
  provider = await startOfflineProvider();
  const launch = {
    type: 'node',
    request: 'launch',
    name: 'Agent',
    program: RUNNER,
    args: ['agent.ts'],
    runtimeExecutable: process.execPath,
    sourceMaps: false,
  };
  editor = await startEditor({
    env: { ANTHROPIC_API_KEY: KEY, ANTHROPIC_BASE_URL: provider.origin },
    settings: { 'breadcrumbs.enabled': false, 'typescript.tsserver.useSyntaxServer': 'never' },
    files: {
      '.': { copy: 'examples/typescript' },
      '.vscode/launch.json': JSON.stringify({ version: '0.2.0', configurations: [launch] }),
    },
  });
});
afterAll(() => Promise.all([editor?.stop(), provider?.stop()]));

const source = (name) => readFileSync(join(editor.workspace, name), 'utf8');

test('lint marks the clock with no traffic', async () => {
  await editor.command('Problems: Focus on Problems View');
  await expect(editor.page.locator('.markers-panel')).toShow(/prompt\.ts.*dynamic-value/s);
});

test('the capture terminal sets no base URL, and the sidebar names no trouble before anything has run', async () => {
  await editor.command('Cacheblame: Open Capture Terminal');
  const help = (await editor.view('.help')).locator('.help');
  await expect(help).toShow('Waiting for a request');
  expect(await help.innerText()).not.toMatch(/hook|NODE_OPTIONS/);
  await help.getByText('nothing appears').press('Enter');
  expect(await help.innerText()).toContain('NODE_OPTIONS');
  await editor.shot('waiting');
  await editor.typeInTerminal(`"${process.execPath}" -p '"openai=" + process.env.OPENAI_BASE_URL'`);
  await expect(editor.terminal()).toShow('openai=undefined');
  await expect(help).toShow('The hook has loaded in Node');
});

test('turns and the miss appear live, with one notification', async () => {
  await editor.typeInTerminal(RUN);
  expect(await verdictOf(editor, 7)).toBe('Miss');
  await expect(await openFinding(editor)).toShow(/Clock in system prompt.*6 turns.*prompt\.ts:5.*saves about/s);
  await expect(editor.page.locator('.statusbar')).toShow(/0% cached\s+[45]:\d\d/);
  expect(await editor.notification('Clock in system prompt').count()).toBe(1);
  await editor.notification('Clock in system prompt').getByRole('button', { name: 'Show Diff' }).click();
  await expect((await editor.view('.panel')).locator('.headline')).toShow('A clock in the system prompt changed');
});

test('the finding leads to its line, where the diagnostic has the evidence', async () => {
  await (await editor.view('.panel')).getByText('prompt.ts:5').click();
  await expect(editor.page.locator('.statusbar')).toShow('Ln 5');
  await editor.command('Problems: Focus on Problems View');
  await expect(editor.page.locator('.markers-panel')).toShow(/Broke the cache on 6 turns, which wasted \$0\.0/);
});

const sources = () => [source('agent.ts'), source('prompt.ts')];
const onDisk = () => expect.poll(sources, { timeout: 30_000 });

test('the quick fix opens the chooser, and its edit undoes and redoes in one step', async () => {
  const before = sources();
  await (await editor.view('.finding')).getByText('prompt.ts:5').click();
  await editor.page.locator('.editor-instance .monaco-editor.focused').waitFor();
  await expect(await editor.quickFixes()).toShow('reminder');
  await editor.page.keyboard.press('Enter');
  const chooser = await editor.view('.choice');
  await expect(chooser.locator('.files')).toShow(/<system-reminder>/);
  await press(chooser, 'Apply Untried');
  await onDisk().toEqual([expect.stringContaining('<system-reminder>'), expect.not.stringContaining('Current time')]);
  const after = sources();

  for (const [keys, wanted] of [
    ['ControlOrMeta+z', before],
    ['ControlOrMeta+Shift+z', after],
  ]) {
    await editor.openFile('prompt.ts');
    await editor.page.locator('.editor-instance .monaco-editor.focused').waitFor();
    await editor.page.keyboard.press(keys);
    await onDisk().toEqual(wanted);
    await editor.page.locator('.tab.dirty').first().waitFor({ state: 'detached' });
  }
});

test('after the fix a run hits, and the finding shows as fixed', async () => {
  await editor.command('Problems: Focus on Problems View');
  await expect(editor.page.locator('.markers-panel')).toShow('No problems');
  await editor.shot('edited');
  await editor.command('Terminal: Focus on Terminal View');
  await editor.typeInTerminal(`clear; ${RUN}`);
  expect(await verdictOf(editor, 14)).toBe('Hit');
  await expect(await openFinding(editor)).toShow(/Fixed: 0% → 8\d% cached/);
  await editor.shot('fixed');
});

test('an ordinary terminal is left alone, and a debug session is captured', async () => {
  await editor.command('Terminal: Create New Terminal');
  await editor.page.locator('.terminal-tabs-entry').nth(1).waitFor();
  await editor.typeInTerminal('echo "options=[$NODE_OPTIONS]"');
  await expect(editor.terminal()).toShow('options=[]');
  await editor.command('Debug: Start Without Debugging');
  await editor.showSidebar();
  await turnRow(editor, 21);
});

test('a capture that is out of the sidebar stays in the status bar, which leads back to it', async () => {
  await editor.command('Cacheblame: Close Log');
  await editor.page.locator('.statusbar-item', { hasText: 'Capturing' }).click();
  await turnRow(editor, 21);
});

test('the capture survives a reload, and is exported and deleted on request', async () => {
  await editor.page.reload();
  await editor.showSidebar();
  await turnRow(editor, 21);
  await editor.command('Cacheblame: Compare Runs');
  await expect(editor.page.locator('.quick-input-list')).toShow(/Hello, has my order.*21 turns · .*\d:\d\d/s);
  await editor.page.keyboard.press('Escape');
  await editor.command('Cacheblame: Manage Captures');
  await editor.pick('21 turns');
  await editor.pick('Export');
  await editor.page.locator('.quick-input-title', { hasText: 'Export as' }).waitFor();
  await editor.page.getByRole('button', { name: 'OK' }).click();
  await expect(editor.notification('Exported')).toShow('21 requests');
  expect(readFileSync(join(editor.home, 'exchanges.jsonl'), 'utf8')).not.toContain(KEY);
  await editor.command('Cacheblame: Manage Captures');
  await editor.pick('21 turns');
  await editor.pick('Delete');
  await editor.page.getByRole('button', { name: 'Delete', exact: true }).click();
  await editor.page.getByRole('button', { name: 'Try the Example' }).waitFor();
});
