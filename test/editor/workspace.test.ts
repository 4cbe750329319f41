// What needs no agent to run, in one window with two root folders.
import { afterAll, beforeAll, test } from 'vitest';
import { startEditor } from './editor';
import { expect } from './expect';
import { openFinding } from './sidebar';

const WORKSPACE = { folders: [{ path: 'logs' }, { path: 'agent' }], settings: { 'cacheblame.logs': ['*.jsonl'] } };

let editor;
beforeAll(async () => {
  editor = await startEditor({
    workspaceFile: 'both.code-workspace',
    settings: { 'chat.disableAIFeatures': false },
    files: {
      'both.code-workspace': JSON.stringify(WORKSPACE),
      'logs/demo.jsonl': { copy: 'examples/demo.jsonl' },
      agent: { copy: 'examples/typescript' },
    },
  });
});
afterAll(() => editor?.stop());

test("the project's logs open by themselves, and a log in one root is blamed on code in another", async () => {
  await expect(await openFinding(editor)).toShow('prompt.ts:5');
});

test('a line that is typed is linted before it is saved, and a comment silences it', async () => {
  await editor.command('Cacheblame: Close Log');
  await editor.openFile('tools.ts');
  await editor.page.locator('.editor-instance .monaco-editor.focused').waitFor();
  await editor.page.keyboard.insertText('export const systemPrompt = () => `You help. Session: ${Math.random()}`;\n');
  await editor.command('Problems: Focus on Problems View');
  const problems = editor.page.locator('.markers-panel');
  await expect(problems).toShow('tools.ts');
  await editor.openFile('tools.ts');
  await editor.page.locator('.editor-instance .monaco-editor.focused').waitFor();
  await editor.page.keyboard.press('ControlOrMeta+Home');
  await editor.page.keyboard.insertText('// cacheblame-ignore\n');
  await expect(problems).toShow(/^(?![^]*tools\.ts)[^]*prompt\.ts/);
});

test('the editor lists the MCP server, starts it and finds its tools', async () => {
  await editor.command('MCP: List Servers');
  await editor.pick('Cacheblame (agent)');
  await editor.pick('Start Server');
  await expect(editor.page.locator('.part.panel')).toShow(/Discovered\s6\stools/);
});

test("the extension's page has no dead link or picture, and the manual opens with its picture", async () => {
  await editor.page.locator('.activitybar a[aria-label^="Extensions"]').click();
  await editor.page.locator('.extension-list-item', { hasText: 'Cacheblame' }).first().click();
  const readme = await editor.view('h1:has-text("Cacheblame")');
  await editor.shot('readme');
  const dead = await readme.evaluate(() => {
    const leads = (href) => /^https?:/.test(href) || document.getElementById(href?.slice(1));
    const links = [...document.querySelectorAll('a:not([id])')].filter((link) => !leads(link.getAttribute('href')));
    return [...links, ...[...document.images].filter((image) => !image.naturalWidth)].map(({ outerHTML }) => outerHTML);
  });
  expect(dead).toEqual([]);

  await editor.command('Cacheblame: Open the Manual');
  const manual = await editor.view('h1:has-text("The Cacheblame manual")');
  await expect
    .poll(() => manual.evaluate(() => document.images[0].naturalWidth), { timeout: 30_000 })
    .toBeGreaterThan(0);
  await editor.shot('manual');
  await manual.getByRole('link', { name: 'Keep it fixed in CI' }).click();
  await editor.view('h1:has-text("Keep it fixed in CI")');
});
