// The sidebar's tasks, by keyboard.
import { appendFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, test } from 'vitest';
import { billed, conversation, history, RULES, user } from '../core/builder';
import { jsonLines, startEditor } from './editor';
import { expect } from './expect';
import {
  chosenConversation,
  openFinding,
  selectedTurn,
  setSidebarWidth,
  sidebarOf,
  turnCount,
  turnRow,
} from './sidebar';

const MARKUP = '<img src=x onerror="document.title=1"><b id="injected">';

/** Five turns that hit, and a sixth that nearly fills the model's window. */
const growing = conversation(6, (n) => ({
  model: 'claude-haiku-4-5',
  messages: [user(`Is ${MARKUP} safe?`), ...history(n).slice(1)],
})).map((request, i) => ({
  request,
  response: billed(i ? 4700 + 300 * i : 0, [5000, 300, 300, 300, 300, 185_000][i]),
}));

/** Five chats. In the second the system prompt changes twice, and in the fourth once. */
const chats = ['parcel', 'refund', 'invoice', 'voucher', 'address'].flatMap((topic, i) =>
  conversation(4, (n) => ({
    system: `${RULES}\nPhase: ${['plan', 'build', 'ship'][{ 1: [0, 1, 1, 2], 3: [0, 0, 1, 1] }[i]?.[n - 1] ?? 0]}`,
    messages: [user(`Where is my ${topic}?`), ...history(n, topic).slice(1)],
  })),
);

const questions = Array.from({ length: 3000 }, (_, i) => ({
  model: 'gpt-4o',
  messages: [{ role: 'user', content: `Question ${i}` }],
}));

let editor;
beforeAll(async () => {
  editor = await startEditor({
    files: {
      'demo.jsonl': { copy: 'examples/demo.jsonl' },
      agent: { copy: 'examples/typescript' },
      'growing.jsonl': `${jsonLines(growing.slice(0, 4))}{"request": oops}\n`,
      'many.jsonl': jsonLines(questions),
      'chats.jsonl': jsonLines(chats),
      'notes.json': '{"shopping": ["tea"]}',
    },
  });
});
afterAll(() => editor?.stop());

async function keys(...names) {
  for (const name of names) await editor.page.keyboard.press(name);
}

const within = async (selector) => (await sidebarOf(editor)).locator(selector);
const diffTitle = async () => (await editor.view('.panel')).locator('h1');

test('a log opens with the focus in its turns, which say what happened, and fold', async () => {
  await editor.openLog('demo.jsonl');
  await (await within('.turns .tree:focus')).waitFor();
  await expect(await within('.turns .row')).toShow(
    /^1Hello, has my.*\d\d:\d\d\n2–43 hits · get_order and get_parcel\n5–6Subagent.*\n7.*\n8Can I pay.*\$0\.009Tool added · 2\.6k tokens lost\d\d:\d\d\n9get_voucher: V-5.*\n10–167 misses · Clock.*\$0\.070$/,
  );
  await keys('Home', 'ArrowDown', 'ArrowRight', 'ArrowDown', 'ArrowDown');
  await expect(await selectedTurn(editor)).toShow('3When will parcel');
  await keys('ArrowLeft', 'ArrowLeft');
  await (await within('.run[data-first="2"][aria-expanded="false"][aria-selected="true"]')).waitFor();
});

test('F8 selects the next miss, Enter opens its diff, and the diff then follows the selection', async () => {
  await keys('F8');
  await expect(await selectedTurn(editor)).toShow('8Can I pay');
  expect(await editor.page.locator('.tab', { hasText: 'Turn' }).count()).toBe(0);
  await keys('Enter');
  await expect(await diffTitle()).toShow('Turn 7 → 8');
  await keys('F8');
  await expect(await selectedTurn(editor)).toShow('10Never mind');
  await keys('ArrowDown', 'ArrowDown', 'ArrowDown');
  await expect(await diffTitle()).toShow('Turn 12 → 13');
  await (await turnRow(editor, 11)).click({ modifiers: ['Shift'] });
  await expect(await diffTitle()).toShow('Turn 11 → 13');
  await editor.shot('sidebar-demo');
});

test('Ctrl+F filters the turns, and Esc clears the filter', async () => {
  await keys('ControlOrMeta+f');
  await (await within('.turns input:focus')).waitFor();
  await editor.page.keyboard.type('get_order');
  await expect(await turnCount(editor)).toShow('2 of 16');
  await keys('Tab', 'Tab', 'Space');
  await expect(await within('.turns .row')).toShow(/^13get_order: A-1042[^\n]*$/);
  await keys('Escape');
  await expect(await turnCount(editor)).toShow(/^16$/);
  await (await within('.turns .tree:focus')).waitFor();
});

test('one finding is open at a time, and Ctrl+. opens its fixes', async () => {
  await expect(await openFinding(editor)).toShow(/Clock.*7 turns · prompt\.ts:5Fixing this saves about \$0\.0\d+/);
  await (await within('.findings h2 button')).press('ArrowDown');
  await keys('ArrowDown', 'ArrowRight');
  await expect(await openFinding(editor)).toShow(/^Tool added[^\n]*$/);
  await keys('ArrowUp', 'Enter', 'ControlOrMeta+.');
  await expect((await editor.view('.choice')).locator('h1')).toShow('Clock in system prompt');
  await editor.command('View: Close All Editors');
});

test('a part of the prompt leads to the map', async () => {
  await expect(await within('.part')).toShow(/^Provider’s tool preamble.*\$0\.019\nShipping section/);
  await (await within('.parts h2 button')).press('ArrowDown');
  await keys('Home', 'ArrowDown', 'Enter');
  await editor.page.locator('.tab', { hasText: 'Cache Map' }).waitFor();
  await editor.command('View: Close All Editors');
});

test('the what-if view lists changes, tools and ways to send them', async () => {
  await editor.command('Cacheblame: What If');
  const view = await editor.view('.scenarios');
  await expect(view.locator('[data-scenario="move-to-reminder"] .saved')).toShow(/^\$0\.0\d+$/);
  await expect(view.locator('[data-scenario="longer-ttl"] .saved')).toShow('more');
  await expect(view.locator('.layouts')).toShow(/Send all.*Send all, allow some.*Send a few.*task success/s);
  await expect(view.locator('.tools tbody tr').first()).toShow('get_voucher');
  await editor.shot('what-if');
});

test('a growing log keeps its newest turn in sight, markup stays text, and a warning can be dismissed', async () => {
  await editor.openLog('growing.jsonl');
  await expect(await turnCount(editor)).toShow(/^4$/);
  await expect(await turnRow(editor, 1)).toShow(MARKUP);
  expect(await (await within('img, #injected')).count()).toBe(0);
  await (await within('.skipped h2 button')).press('ArrowRight');
  await expect(await within('.skipped')).toShow('growing.jsonl:5');

  appendFileSync(join(editor.workspace, 'growing.jsonl'), jsonLines(growing.slice(4)));
  await (await within('.run[data-first="2"][data-last="5"] ~ [data-turn="6"][aria-level="1"]')).waitFor();
  const notice = await within('.notice');
  await expect(notice).toShow('Turn 6 fills 191k of 200k tokens');
  await notice.getByRole('button', { name: 'Dismiss' }).press('Enter');
  await notice.waitFor({ state: 'detached' });
});

test('a long list draws only the rows in view', async () => {
  await editor.openLog('many.jsonl');
  await turnRow(editor, 3000);
  expect(await (await within('.turns .row')).count()).toBeLessThan(100);
  await (await within('.turns .tree')).press('Home');
  await turnRow(editor, 1);
});

test('many conversations are filtered, and choosing one keeps the focus and narrows the rest', async () => {
  await editor.openLog('chats.jsonl');
  await expect((await editor.view('.conversation')).locator('.conversation')).toShow(
    /refund.*System prompt changed.*4 turns\n.*voucher.*\n.*address/,
  );
  await expect(await openFinding(editor)).toShow('3 turns');
  await (await within('.conversations .tree')).press('ControlOrMeta+f');
  await (await within('.conversations input:focus')).waitFor();
  await editor.page.keyboard.type('system vouch');
  await expect(await within('.conversations .count')).toShow('1 of 5');
  await expect(await within('header')).toShow('for the 1 that match');
  await expect(await openFinding(editor)).toShow('1 turn');

  await keys('Escape', 'ArrowDown', 'Home', 'ArrowDown', 'Enter');
  await expect(await chosenConversation(editor)).toShow('refund');
  await expect(await openFinding(editor)).toShow('2 turns');
  await keys('ArrowDown', 'Enter');
  await expect(await chosenConversation(editor)).toShow('voucher');
  await keys('F8');
  await expect(await selectedTurn(editor)).toShow(/^15/);
  const [, wasted, spent] = /(\$\S+) wasted of (\$[\d.]+)/.exec(await (await within('header')).textContent());
  await expect(await openFinding(editor)).toShow(wasted);
  await editor.command('Cacheblame: What If');
  await expect((await editor.view('.recommendation')).locator('.recommendation')).toShow(`of ${spent}`);
});

test('at 175 by 680 pixels every section is in view, and nothing sticks out', async () => {
  await setSidebarWidth(editor, 175);
  await editor.page.setViewportSize({ width: 800, height: 680 });
  const sidebar = await sidebarOf(editor);
  await expect
    .poll(() => sidebar.evaluate(() => innerWidth < 180 && innerHeight < 620), { timeout: 30_000 })
    .toBe(true);
  const outside = await sidebar.evaluate(() => {
    const isOutside = (element) => element.getBoundingClientRect().right > innerWidth;
    const isBelow = (element) => element.getBoundingClientRect().bottom > innerHeight + 1;
    const elements = [...document.querySelectorAll('main *:not(.cut *)')].filter(isOutside);
    return [...elements, ...[...document.querySelectorAll('section')].filter(isBelow)].map(
      ({ className }) => className,
    );
  });
  expect(outside).toEqual([]);
  expect(await sidebar.locator('.turns .time').first().isVisible()).toBe(false);
});

test('a folded section keeps its count, and outlasts a reload with the conversation and the what-if', async () => {
  await (await within('.findings h2 button')).press('ArrowLeft');
  await Promise.all([editor.page.waitForEvent('load'), editor.command('Developer: Reload Window')]);
  await expect(await chosenConversation(editor)).toShow('voucher');
  await expect(await within('.findings:not(.is-open)')).toShow(/^Findings\$0\.\d{3}1$/);
  await expect((await editor.view('.recommendation')).locator('.recommendation')).toShow('voucher');
});

test('a file that is no log leaves the open log alone, and a deleted log is called so', async () => {
  await editor.openLog('notes.json');
  await expect(editor.notification('No log found')).toShow('HAR');
  await expect(await chosenConversation(editor)).toShow('voucher');
  rmSync(join(editor.workspace, 'chats.jsonl'));
  await expect((await editor.view('.sidebar')).locator('body')).toShow('chats.jsonl was deleted');
});
