import { appendFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, test } from 'vitest';
import { billed, claude, conversation, history, RULES, user } from '../core/builder';
import { jsonLines, startEditor } from './editor';
import { expect } from './expect';

const HOSTILE =
  '<img src=x onerror="document.title=1"><b id="injected">[x](command:workbench.action.quit)</b>\u001b[31m';
const image = { type: 'image', source: { type: 'base64', media_type: 'image/png', data: 'A'.repeat(4000) } };
const odd = conversation(2, (n) => ({
  system: `${RULES}\n状态 🛠️ ${n === 1 ? '正常' : `异常 ${HOSTILE}`}\nEnd${n === 1 ? '' : ' '}\n`,
  messages: [user(image, HOSTILE), ...history(n).slice(1)],
}));
const growing = conversation(3).map((request, i) => ({
  request,
  response: [billed(0, 3000), billed(3000, 300), billed(2700, 900)][i],
}));

/** Five chats. In the second the system prompt changes twice, and in the fourth once. */
const chats = ['parcel', 'refund', 'invoice', 'voucher', 'address'].flatMap((topic, i) =>
  conversation(4, (n) => ({
    system: `${RULES}\nPhase: ${['plan', 'build', 'ship'][{ 1: [0, 1, 1, 2], 3: [0, 0, 1, 1] }[i]?.[n - 1] ?? 0]}`,
    messages: [user(`Where is my ${topic}?`), ...history(n, topic).slice(1)],
  })),
);

let editor;
beforeAll(async () => {
  editor = await startEditor({
    files: {
      'demo.jsonl': { copy: 'examples/demo.jsonl' },
      'odd.jsonl': `${jsonLines(odd)}{"request": oops}\n`,
      'growing.jsonl': jsonLines(growing.slice(0, 2)),
      'many.jsonl': jsonLines(
        Array.from({ length: 3000 }, (_, i) => ({
          model: 'gpt-4o',
          messages: [{ role: 'user', content: `Question ${i}` }],
        })),
      ),
      'chats.jsonl': jsonLines(chats),
      'notes.json': '{"shopping": ["tea"]}',
      'request-1.json': JSON.stringify(claude({ system: `${RULES}\nTime: 09:15` }), null, 2),
      'request-2.json': JSON.stringify(claude({ system: `${RULES}\nTime: 09:42` }), null, 2),
    },
  });
});
afterAll(() => editor?.stop());

const explorerItem = (name) => editor.page.locator('.explorer-item', { hasText: name });
async function explorerMenu(name, entry) {
  await explorerItem(name).click({ button: 'right' });
  await editor.page.getByRole('menuitem', { name: 'Cacheblame' }).hover();
  await editor.page.getByRole('menuitem', { name: entry }).hover();
  await editor.page.keyboard.press('Enter');
}

test('a log opens from the Explorer, threaded, and a turn shows the added tool as its first mismatch', async () => {
  await explorerMenu('demo.jsonl', 'Open Log');
  const sidebar = await editor.view('.sidebar');
  await expect(sidebar.locator('.row.group')).toShow('subagent · 2 turns');
  await expect(sidebar.locator('.row[data-turn="7"]')).toShow('✓ hit');
  await expect(sidebar.locator('.finding').first()).toShow('Clock in system prompt');
  await sidebar.locator('.row[data-turn="8"]').click();
  const diff = await editor.view('.panel');
  await expect(diff.locator('h1')).toShow('Turn 7 → 8');
  await expect(diff.locator('.layer-tools .is-mismatch')).toShow(/get_voucher.*first mismatch.*tools\[3\].*added/s);
  await expect(diff.locator('.layer-messages h2')).toShow('the same, but lost');
});

test('the keyboard goes to the next miss, back and forth, and side by side', async () => {
  const diff = await editor.view('.panel');
  await diff.locator('.headline').click();
  for (const [key, title] of [
    ['n', 'Turn 9 → 10'],
    ['ArrowRight', 'Turn 10 → 11'],
    ['ArrowLeft', 'Turn 9 → 10'],
  ]) {
    await editor.page.keyboard.press(key);
    await expect(diff.locator('h1')).toShow(title);
  }
  await expect(diff.locator('.after .piece.first')).toShow(/^\d+$/);
  await editor.page.keyboard.press('s');
  await diff.locator('.split .change').waitFor();
  await editor.shot('side-by-side');
  await editor.page.keyboard.press('s');
});

test('a key pressed the moment a turn appears moves on from that turn', async () => {
  const diff = await editor.view('.panel');
  for (const turn of [11, 12, 13, 14, 15, 16]) {
    await editor.page.keyboard.press('ArrowRight');
    await diff.waitForFunction((end) => document.querySelector('h1').textContent.endsWith(end), `→ ${turn}`);
  }
  await expect(diff.locator('h1')).toShow('Turn 15 → 16');
});

test('folded text and folded blocks expand', async () => {
  const diff = await editor.view('.panel');
  await diff.locator('.fold.lost').click();
  await expect(diff.locator('.layer-system')).toShow('# Handing over');
  await diff.locator('.layer-tools .block-head').first().click();
  await diff.locator('.layer-tools .block-head', { hasText: 'get_order' }).click();
  await expect(diff.locator('.layer-tools .text')).toShow('input_schema');
});

test('the turn list works from the keyboard, and the chart on click', async () => {
  const [sidebar, diff] = [await editor.view('.sidebar'), await editor.view('.panel')];
  await sidebar.locator('.column[data-turn="3"]').click();
  await expect(diff.locator('h1')).toShow('Turn 2 → 3');
  await sidebar.locator('.row.active[data-turn="3"]').waitFor();
  await sidebar.getByRole('listbox', { name: 'Turns' }).press('ArrowDown');
  await editor.page.keyboard.press('Enter');
  await expect(diff.locator('h1')).toShow('Turn 3 → 4');
  await sidebar.locator('.row[aria-selected="true"][data-turn="4"]').waitFor();
  await editor.page.keyboard.press('ArrowUp');
  await editor.page.keyboard.press('Enter');
  await expect(diff.locator('h1')).toShow('Turn 2 → 3');
});

test('commands show the latest miss, any two turns, and the text diff', async () => {
  await editor.command('Cacheblame: Diff Turns');
  const diff = await editor.view('.panel');
  await expect(diff.locator('h1')).toShow('Turn 15 → 16');
  await editor.command('Cacheblame: Compare Two Turns');
  await editor.pick('Turn 14');
  await editor.page.getByPlaceholder('The turn to compare turn 14 with').waitFor();
  await editor.pick('Turn 11');
  await expect(diff.locator('h1')).toShow('Turn 11 → 14');
  await editor.command('Cacheblame: Open as Text Diff');
  await expect(editor.page.locator('.monaco-diff-editor .modified')).toShow(/Current\stime/);
  await editor.command('View: Close All Editors');
});

test('the what-if view lists scenarios, layouts and tools', async () => {
  await editor.command('Cacheblame: What If');
  const view = await editor.view('.scenarios');
  await expect(view.locator('[data-scenario="move-to-reminder"] .saved')).toShow(/^\$0\.0\d+$/);
  await expect(view.locator('[data-scenario="longer-ttl"] .saved')).toShow('more');
  await expect(view.locator('.layouts')).toShow(/A: .*B: .*C: .*task success/s);
  await expect(view.locator('.tools tbody tr').first()).toShow('get_voucher');
  await editor.shot('what-if');
});

test('markup stays text, invisible changes show, an image is a chip, and a bad line is listed', async () => {
  await editor.openLog('odd.jsonl');
  const sidebar = await editor.view('.skipped');
  await sidebar.locator('.skipped summary').click();
  await expect(sidebar.locator('.skipped')).toShow('odd.jsonl:3');
  await sidebar.locator('.row[data-turn="2"]').click();
  const diff = await editor.view('.panel');
  await expect(diff.locator('.layer-system .side.after')).toShow(/异常 <img src=x.*‹U\+001B›.*End·↵/s);
  await diff.locator('.layer-messages .block-head').first().click();
  await expect(diff.locator('.chip')).toShow('image/png 3 kB');
  for (const view of [sidebar, diff]) expect(await view.locator('img, #injected').count()).toBe(0);
  await editor.shot('odd-text');
});

test('a log is followed as it grows, and shows the billed read beside the predicted one', async () => {
  await editor.openLog('growing.jsonl');
  const sidebar = await editor.view('.row[data-turn="2"] .is-hit');
  appendFileSync(join(editor.workspace, 'growing.jsonl'), jsonLines(growing.slice(2)));
  await sidebar.locator('.row[data-turn="3"]', { hasText: 'miss' }).click();
  await expect((await editor.view('.panel')).locator('.legend')).toShow('2,700 billed, 3,300 predicted');
});

test('a long list draws only the rows in view', async () => {
  await editor.openLog('many.jsonl');
  const sidebar = await editor.view('.row[data-turn="3000"]');
  expect(await sidebar.locator('.row').count()).toBeLessThan(100);
  await sidebar.getByRole('listbox', { name: 'Turns' }).press('Home');
  await sidebar.locator('.row[data-turn="1"]').waitFor();
});

test('many conversations open as a list, and choosing one scopes the findings, the diff and the what-if', async () => {
  await editor.openLog('chats.jsonl');
  const sidebar = await editor.view('.row.conversation');
  await expect(sidebar.locator('.row.conversation')).toShow(
    /refund.*4 turns · 2 missed.*voucher.*4 turns · 1 missed.*address/s,
  );
  await expect(sidebar.locator('.finding')).toShow('3 turns');
  await sidebar.locator('.row.conversation', { hasText: 'refund' }).click();
  await expect(sidebar.locator('.finding')).toShow('2 turns');
  const [, wasted, spent] = /(\$\S+) wasted.*?(\$\S+) spent/s.exec(await sidebar.locator('header').textContent());
  await expect(sidebar.locator('.finding .figure')).toShow(wasted);
  await sidebar.getByText('Diff', { exact: true }).click();
  const diff = await editor.view('.panel');
  await expect(diff.locator('header')).toShow(/Turn 7 → 8.*Where is my refund\?.*2 of 2 with this fault/s);
  await sidebar.getByRole('listbox', { name: 'Turns' }).press('F8');
  await expect(diff.locator('h1')).toShow('Turn 5 → 6');
  await editor.page.keyboard.press('ArrowRight');
  await expect(diff.locator('h1')).toShow('Turn 6 → 7');

  await editor.command('Cacheblame: What If');
  await expect((await editor.view('.recommendation')).locator('.recommendation')).toShow(`of ${spent}`);
});

test('at half width and in a narrow sidebar, the advice and the misses stay in view', async () => {
  await editor.command('View: Move Editor into Next Group');
  const edge = await editor.page.locator('.part.sidebar').boundingBox();
  await editor.page.mouse.move(edge.x + edge.width, 400);
  await editor.page.mouse.down();
  await editor.page.mouse.move(edge.x + 190, 400, { steps: 4 });
  await editor.page.mouse.up();
  const [sidebar, diff, whatIf] = [
    await editor.view('.sidebar'),
    await editor.view('.panel'),
    await editor.view('.tools'),
  ];
  await whatIf.getByText('3 tools to leave as they are').click();
  await expect.poll(() => sidebar.evaluate(() => innerWidth)).toBeLessThan(200);
  const isWhole = (element) =>
    element.getBoundingClientRect().right <= innerWidth && element.scrollWidth <= element.clientWidth;
  for (const [view, selector] of [
    [sidebar, '.row[data-turn="6"] .verdict'],
    [diff, '.panel > header'],
    [whatIf, '.tools td.advice'],
    [whatIf, '.layouts'],
  ])
    expect(await view.locator(selector).first().evaluate(isWhole), selector).toBe(true);
  await editor.shot('half-width');
});

test('a search leads to the turn where a text appears, in any conversation, and Ctrl+F finds folded text', async () => {
  await editor.command('Cacheblame: Search the Log');
  await editor.page.getByPlaceholder('Text in a prompt').fill('phase: build');
  await expect(editor.page.locator('.quick-input-list')).toShow(/Turn 6.*first appears.*Turn 8.*disappears.*Turn 15/s);
  await editor.pick('Turn 15');
  const diff = await editor.view('.find');
  await expect(diff.locator('.panel')).toShow(/Turn 14 → 15.*1 of 1/s);
  await expect((await editor.view('.sidebar')).locator('.scope')).toShow('voucher');

  await diff.locator('.find input').press('Escape');
  expect(await diff.locator('.layer-tools .text').count()).toBe(0);
  await editor.page.keyboard.press('ControlOrMeta+f');
  await diff.locator('.find input').fill('input_schema');
  await expect(diff.locator('.find')).toShow('1 of 3');
  await diff.locator('.find input').press('Escape');
  await diff.getByText('Expand all').click();
  await expect.poll(() => diff.locator('[aria-expanded="false"]').count()).toBe(0);
});

test('the conversation, the panels and what was opened in them outlast a reload', async () => {
  await (await editor.view('.panel')).getByText('Side by side').click();
  await Promise.all([editor.page.waitForEvent('load'), editor.command('Developer: Reload Window')]);
  await expect((await editor.view('.sidebar')).locator('.scope')).toShow('voucher');
  await expect((await editor.view('.split .change')).locator('.layer-tools')).toShow('input_schema');
  await expect((await editor.view('.recommendation')).locator('.recommendation')).toShow('voucher');
});

test('a file that is no log leaves the open log alone, and a deleted log is called so', async () => {
  await editor.openLog('notes.json');
  await expect(editor.notification('No log found')).toShow('HAR');
  const sidebar = await editor.view('.sidebar');
  await expect(sidebar.locator('.scope')).toShow('voucher');
  rmSync(join(editor.workspace, 'chats.jsonl'));
  await expect(sidebar.locator('body')).toShow('chats.jsonl was deleted');
});

test('two selected request files are compared', async () => {
  await editor.command('View: Show Explorer');
  await explorerItem('request-1.json').click();
  await explorerItem('request-2.json').click({ modifiers: ['ControlOrMeta'] });
  await explorerMenu('request-2.json', 'Compare Request Files');
  const diff = await editor.view('h1:text("request-1.json")');
  await expect(diff.locator('.headline')).toShow('from “09:15” to “09:42”');
  await diff.getByText('Swap').click();
  await expect(diff.locator('.headline')).toShow('from “09:42” to “09:15”');
});
