import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, test } from 'vitest';
import { billed } from '../core/builder';
import { jsonLines, press, startEditor } from './editor';
import { expect } from './expect';

/** An older Claude Code transcript, with usage and no requests. Its second turn comes ten minutes late. */
function transcript(cwd, question = 'Mend the cart') {
  const row = (type, i, minute, message) => ({
    type,
    cwd,
    sessionId: 's1',
    uuid: `u${i}`,
    parentUuid: i ? `u${i - 1}` : null,
    timestamp: `2026-12-30T09:${minute}:0${i}.500Z`,
    message: { role: type, ...message },
  });
  const reply = (id, usage) => ({ id, model: 'claude-opus-4-6', content: [{ type: 'text', text: 'Done.' }], ...usage });
  return jsonLines([
    row('user', 0, 10, { content: question }),
    row('assistant', 1, 10, reply('m1', billed(0, 30_000))),
    row('user', 2, 20, { content: 'And the tax' }),
    row('assistant', 3, 20, reply('m2', billed(0, 30_500))),
  ]);
}

const transcriptPath = ({ home, workspace }, name) =>
  join(home, '.claude', 'projects', workspace.replace(/[^a-z0-9]/gi, '-'), `${name}.jsonl`);

let editor;
beforeAll(async () => {
  editor = await startEditor({
    trusted: false,
    settings: { 'security.workspace.trust.startupPrompt': 'never', 'security.workspace.trust.untrustedFiles': 'open' },
    files: { '.': { copy: 'examples/typescript' } },
    prepare: ({ home, workspace, write }) => write(transcriptPath({ home, workspace }, 's1'), transcript(workspace)),
  });
});
afterAll(() => editor?.stop());

test("in an untrusted workspace, one click follows the workspace's own conversation", async () => {
  await expect(editor.page.locator('.statusbar')).toShow('Restricted Mode');
  await editor.showSidebar();
  await editor.page.getByRole('treeitem', { name: 'Mend the cart' }).waitFor();
  writeFileSync(transcriptPath(editor, 's2'), transcript(editor.workspace, 'Add a coupon'));
  await editor.page.getByRole('treeitem', { name: /prompt\.ts:5/ }).waitFor();
  await editor.page.getByRole('treeitem', { name: 'Add a coupon' }).waitFor();
  await editor.shot('welcome');
  await editor.page.getByRole('treeitem', { name: 'Mend the cart' }).click();
  await (await editor.view('.row[data-turn="2"]')).locator('.row[data-turn="2"]').click();
  await expect(editor.page.locator('.part.sidebar .composite.title')).toShow('Mend the cart');
  const diff = await editor.view('.panel');
  await expect(diff.locator('.explanation')).toShow(/10 min 2 s passed since turn 1 began.*This log lacks the tools/s);
  expect(await diff.locator('.block').count()).toBe(0);
  await editor.shot('transcript');
});

test('a cause links to its section of the docs, and a finding with no line to advice', async () => {
  await (await editor.view('.panel')).getByText('expired', { exact: true }).click();
  await editor.view('h3#expired');
  await (await editor.view('.finding')).getByText('How to fix').click();
  await expect((await editor.view('h2#about-this-cause')).locator('body')).toShow(
    /\/compact.*What a fix must do.*About this cause\s*\w/s,
  );
  await editor.command('View: Close All Editors');
});

test('the walkthrough runs the example from the installed extension, and again after its fix', async () => {
  await editor.command('Cacheblame: Close Log');
  await editor.page.getByText('Walkthrough', { exact: true }).click();
  await expect(editor.page.locator('.gettingStartedSlideDetails')).toShow('Get Started with Cacheblame');
  await editor.shot('walkthrough');
  await editor.page.locator('.gettingStartedSlideDetails').getByRole('button', { name: 'Try the Example' }).click();
  const sidebar = await editor.view('.row[data-turn="7"]');
  await sidebar.getByText('Fix', { exact: true }).click();
  const chooser = await editor.view('.choice');
  await press(chooser, 'Try on Your Agent');
  await expect(chooser.locator('.card')).toShow('A trial needs a trusted workspace');
  await press(chooser, 'Apply Untried');
  await expect(sidebar.locator('.finding')).toShow('applied untried');
  await editor.command('Cacheblame: Close Log');
  await editor.command('Cacheblame: Run the Example Again');
  await expect((await editor.view('.row[data-turn="14"]')).locator('.finding')).toShow('Fixed: hit rate');
});
