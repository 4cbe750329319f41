import { existsSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { afterAll, beforeAll, test } from 'vitest';
import { startOfflineProvider } from '../../src/capture/offline/provider';
import { CLOCK_LINE, FUSSY_AGENT } from './agents';
import { press, startEditor } from './editor';
import { expect } from './expect';
import { openFinding, pressOnFinding, turnRow } from './sidebar';

let editor, provider;
beforeAll(async () => {
  provider = await startOfflineProvider();
  editor = await startEditor({
    env: { ANTHROPIC_API_KEY: 'sk-dummy-0123456789abcdef', ANTHROPIC_BASE_URL: provider.origin },
    settings: { 'breadcrumbs.enabled': false, 'typescript.tsserver.useSyntaxServer': 'never' },
    files: { 'agent.mjs': FUSSY_AGENT, 'NOTES.md': 'Nothing yet.\n' },
    prepare: ({ workspace }) => symlinkSync(resolve('node_modules'), join(workspace, 'node_modules')),
  });
});
afterAll(() => Promise.all([editor?.stop(), provider?.stop()]));

const path = (name) => join(editor.workspace, name);
const source = (name) => readFileSync(path(name), 'utf8');
const names = () => readdirSync(editor.workspace).sort();
const finding = () => openFinding(editor);

async function tryFixes(chooser) {
  await press(chooser, /Run up to \d+ Times/);
  await chooser.locator('vscode-button', { hasText: 'Try Again' }).waitFor({ timeout: 150_000 });
}

test('the example goes through the chooser', async () => {
  await editor.command('Cacheblame: Try the Example');
  await turnRow(editor, 7);
  await pressOnFinding(editor, 'Choose a Fix…');
  const chooser = await editor.view('.choice');
  await editor.hidePanel();
  await editor.shot('chooser-untried');
  await press(chooser, 'Try on Your Agent');
  await expect(chooser.locator('.consent')).toShow(/agent\.ts.*get_order, get_parcel and get_stock, in each run/s);
  await editor.shot('chooser-consent');
  await tryFixes(chooser);
  await expect(chooser.locator('.choice').first()).toShow(/reminder.*Recommended.*Proven.*6 misses became 0/s);
  await editor.shot('chooser-example');
  await editor.command('View: Close Editors in Other Groups');
  await editor.shot('loop', { width: 1440, height: 960 });
  await editor.command('View: Close All Editors');
});

test('a wrong edit to the example gets a verdict', async () => {
  await (await finding()).getByText('prompt.ts:5').click();
  await editor.page.locator('.editor-instance .monaco-editor.focused').waitFor();
  await editor.page.keyboard.insertText('new Date(1e12)');
  await editor.command('Cacheblame: Try on Your Agent');
  const panel = await editor.view('.verify .consent');
  await press(panel, 'Run Once');
  await expect(panel.locator('.verify')).toShow(/Loses text.*no longer gets.*Current time/s);
  await editor.command('View: Close All Editors');
});

let before;

test('one edit fails its trial, another is recommended, and a third is applied', async () => {
  await editor.command('Cacheblame: Open Capture Terminal');
  await editor.typeInTerminal(`"${process.execPath}" agent.mjs`);
  await expect(await finding()).toShow(new RegExp(`2 turns.*agent\\.mjs:${CLOCK_LINE}`, 's'));
  await provider.stop();
  await editor.hidePanel();
  before = names();
  await pressOnFinding(editor, 'Choose a Fix…');
  const chooser = await editor.view('.choice');
  await editor.command('View: Close Editors in Other Groups');
  await press(chooser, 'Try on Your Agent');

  const rows = chooser.locator('.choice');
  const everyRun = await chooser.locator('.card h2').textContent();
  await rows.last().getByRole('checkbox').click();
  await expect(chooser.locator('.card h2')).toShow(new RegExp(`^(?!${everyRun.slice(0, -1)})`));
  await editor.shot('chooser-consent-wide');
  await tryFixes(chooser);
  await expect(rows.first()).toShow('Crashed');
  await expect(rows.last()).toShow('Not tried');
  await expect(chooser.locator('.choice[aria-selected=true]')).toShow(/Recommended.*Proven/s);
  expect([names(), source('agent.mjs')]).toEqual([before, FUSSY_AGENT]);
  await editor.shot('chooser-wide');

  await chooser.locator('.choice[aria-selected=true]').press('Home');
  await expect(chooser.locator('.detail')).toShow(/Apply Anyway.*Crashed.*is not in the history/s);
  await editor.command('Preferences: Toggle between Light/Dark Themes');
  await editor.shot('chooser-light');
  await rows
    .filter({ hasText: /2 files.*Proven/s })
    .first()
    .click();
  await press(chooser, 'Apply to 2 Files');
  await expect(chooser.locator('.banner')).toShow('as it was proven');
  await editor.shot('chooser-applied');
  await expect(await finding()).toShow(/proven on your agent.*0% → \d\d% cached/s);
});

test('one undo takes back the edit and its new file, and a redo brings them back with the proof', async () => {
  const after = [names(), source('agent.mjs')];
  expect(names().length).toBe(before.length + 1);
  const onDisk = () => expect.poll(() => [names(), source('agent.mjs')], { timeout: 30_000 });
  await editor.goTo('agent.mjs:1');
  await editor.page.keyboard.press('ControlOrMeta+z');
  await onDisk().toEqual([before, FUSSY_AGENT]);
  await expect(await finding()).toShow(/^(?![^]*proven)[^]*agent\.mjs/);
  await editor.page.keyboard.press('ControlOrMeta+Shift+z');
  await onDisk().toEqual(after);
  await expect(await finding()).toShow('proven on your agent');
});

test('the regression test opens for review, and the proof lasts through it and a reload', async () => {
  await (await finding()).getByText('Add Regression Test…').click();
  await editor.answer('install Cacheblame', 'https://example.com/cacheblame-0.3.0.tgz');
  for (const ending of ['.yml', '.json']) await editor.page.locator('.tab', { hasText: ending }).waitFor();
  const [workflow] = readdirSync(path('.github/workflows'));
  expect(source(`.github/workflows/${workflow}`)).toContain('https://example.com/cacheblame-0.3.0.tgz');
  await editor.shot('regression-test');

  writeFileSync(path('NOTES.md'), 'The clock is fixed.\n');
  await editor.page.reload();
  await editor.showSidebar();
  await expect(await finding()).toShow('proven on your agent');
  await editor.command('Problems: Focus on Problems View');
  await expect(editor.page.locator('.markers-panel')).toShow('No problems');

  writeFileSync(path('agent.mjs'), `${source('agent.mjs')}console.log('Goodbye');\n`);
  await expect(await finding()).toShow(/^(?![^]*(proven|Fixed|Regression))[^]*2 turns/);
  expect(existsSync(path(`.github/workflows/${workflow}`))).toBe(true);
});
