import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, test } from 'vitest';
import { billed } from '../core/builder';
import { jsonLines, press, startEditor } from './editor';
import { expect } from './expect';
import { clickTurn, openFinding, pressOnFinding, turnRow } from './sidebar';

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

test('in an untrusted workspace, the keyboard opens a conversation of the workspace, whose list stays', async () => {
  await expect(editor.page.locator('.statusbar')).toShow('Restricted Mode');
  await editor.showSidebar();
  const list = (await editor.view('.agent-log')).getByRole('tree', { name: 'Coding agents' });
  await expect(list).toShow(/Mend the cart\$0\.\d+Claude Code · \d\d:\d\d\$0\.\d+ wasted/);
  writeFileSync(transcriptPath(editor, 's2'), transcript(editor.workspace, 'Add a coupon'));
  await editor.page.getByRole('treeitem', { name: /prompt\.ts:5/ }).waitFor();
  await expect(list).toShow(/Add a coupon.*Mend the cart/);
  await editor.shot('welcome');
  await list.press('End');
  await list.press('Enter');
  const sidebar = await editor.view('.turns');
  await sidebar.locator('.turns .tree:focus').waitFor();
  await expect(sidebar.locator('.workspace .count')).toShow('2');
  await clickTurn(editor, 2);
  await expect(editor.page.locator('.part.sidebar .composite.title')).toShow('Mend the cart');
  const diff = await editor.view('.panel');
  await expect(diff.locator('main')).toShow(/10 min 2 s passed since turn 1 began.*Claude Code’s own record/s);
  await expect(diff.locator('.layer-messages')).toShow('Done.');
  await editor.shot('transcript');
});

test('a cause links to its section of the docs, and a Claude Code user gets advice that needs no code', async () => {
  await (await editor.view('.panel')).getByText('Learn more').click();
  await editor.view('h3#expired');
  expect(await (await openFinding(editor)).getByRole('button', { name: 'More Actions…' }).count()).toBe(0);
  await pressOnFinding(editor, 'Show What to Do');
  const advice = (await editor.view('h2#what-to-do')).locator('body');
  await expect(advice).toShow(/Cache expired.*wasted \$0\.\d+ on 1 turn.*What to do.*\/compact/s);
  expect(await advice.innerText()).not.toMatch(/max_tokens|lifetime|fix must/);
  await editor.command('View: Close All Editors');
});

test('the walkthrough runs the example from the installed extension, and again after its fix', async () => {
  await editor.command('Cacheblame: Close Log');
  await editor.page.getByText('Walkthrough', { exact: true }).click();
  await expect(editor.page.locator('.gettingStartedSlideDetails')).toShow('Get Started with Cacheblame');
  await editor.shot('walkthrough');
  await editor.page.locator('.gettingStartedSlideDetails').getByRole('button', { name: 'Try the Example' }).click();
  await turnRow(editor, 7);
  await pressOnFinding(editor, 'Choose a Fix…');
  const chooser = await editor.view('.choice');
  await press(chooser, 'Try on Your Agent');
  await expect(chooser.locator('.card')).toShow('A trial needs a trusted workspace');
  await press(chooser, 'Apply Untried');
  await expect(await openFinding(editor)).toShow('applied untried');
  await editor.command('Cacheblame: Close Log');
  await editor.command('Cacheblame: Run the Example Again');
  await turnRow(editor, 14);
  await expect(await openFinding(editor)).toShow('Fixed: 0% →');
});
