// The map's tasks, by keyboard.
import { appendFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, beforeAll, test } from 'vitest';
import { conversation, history, RULES, user } from '../core/builder';
import { jsonLines, startEditor } from './editor';
import { expect } from './expect';

const HOSTILE = '</script><img id="injected" src=x>';
const LONG = 150;

/** A long chat whose system prompt changes on turn 100. Its last request is appended while the map is open. */
const long = conversation(LONG + 1, (n) => ({
  system: `${RULES}\nPhase: ${n < 100 ? 'plan' : 'build'}`,
  messages: Array.from({ length: 2 * n - 1 }, (_, i) => ({
    ...user(i === 0 ? `Long ${HOSTILE}` : `Step ${i}`),
    role: i % 2 ? 'assistant' : 'user',
  })),
}));
const short = conversation(5, (n) => ({ messages: [user('Short chat'), ...history(n).slice(1)] }));

let editor;
let map;
beforeAll(async () => {
  editor = await startEditor({
    settings: { 'cacheblame.alerts.enabled': false },
    files: {
      'demo.jsonl': { copy: 'examples/demo.jsonl' },
      'prompt.ts': { copy: 'examples/typescript/prompt.ts' },
      'tools.ts': { copy: 'examples/typescript/tools.ts' },
      'agent.ts': { copy: 'examples/typescript/agent.ts' },
      'chats.jsonl': jsonLines([...short, ...long.slice(0, LONG)]),
    },
  });
});
afterAll(() => editor?.stop());

async function keys(...names) {
  for (const name of names) await editor.page.keyboard.press(name);
}

async function showMap() {
  await editor.command('Cacheblame: Show Cache Map');
  map = await editor.view('.map-list:focus');
}

const selected = () => map.locator('.map-row[aria-selected=true]');
const expectSelected = (n) => map.locator(`.map-row[aria-selected=true][data-turn="${n}"]`).waitFor();
const activeTab = () => editor.page.locator('.tab.active');

test('the map opens on the costliest miss, and says what happened, what it cost and what to do', async () => {
  await editor.openLog('demo.jsonl');
  // The sidebar takes the focus once it is drawn, which would close the command palette.
  await editor.view('.tree:focus');
  await showMap();
  await expectSelected(16);
  await expect(map.locator('.map-summary')).toShow(/34% cached\$0\.079 wasted of \$0\.11, estimated/);
  await expect(map.locator('.map-note')).toShow(/Tool added: get_voucher[^]*Clock.* · 7 turns · \$0\.070prompt\.ts:5/);
  await expect(map.locator('.why')).toShow(
    /clock[^]*wasted \$0\.011[^]*Choose a Fix…[^]*System prompt › Opening lines/,
  );
  expect(await selected().getAttribute('aria-label')).toMatch(
    /^Turn 16\. Miss\. Clock.* 0 read.* lost, \$0\.011 wasted$/,
  );
  await editor.shot('map');
});

test('the keys step through misses, rows, a subagent and parts, and the sidebar follows', async () => {
  await keys('F8');
  await expectSelected(8);
  await (await editor.view('.sidebar')).locator('[data-turn="8"][aria-selected=true]').waitFor();
  await keys('Shift+F8');
  await expectSelected(16);

  await keys('Home', 'ArrowDown', 'ArrowDown', 'ArrowDown', 'ArrowDown');
  await expect(selected()).toShow('Subagent, 2 turns');
  await keys('ArrowRight', 'ArrowDown');
  await expectSelected(6);
  await keys('ArrowLeft');
  await expect(selected()).toShow('Subagent, 2 turns');

  await keys('ArrowDown');
  await expect(map.locator('.axis')).toShow(/Tools[^]*System/);
  await expect(map.locator('.map-detail h2')).toShow('Turn 7');
  await expect(map.locator('.why')).toShow('turn 4');
  await keys('ArrowRight', 'ArrowRight');
  await expect(map.locator('.part-card')).toShow(/get_order.*sent on 14 turns[^]*tools\.ts:4/);
  await expect(map.locator('.tag')).toShow('get_order');
});

test('a part leads to its text and to its line', async () => {
  await map.getByRole('button', { name: 'Show text' }).press('Enter');
  await expect(map.locator('.plain-text')).toShow('name: get_order');
  await map.getByRole('button', { name: 'tools.ts:4' }).press('Enter');
  await expect(activeTab()).toShow('tools.ts');
  await showMap();
  await keys('Escape');
  await map.locator('.part-card').waitFor({ state: 'detached' });
});

test('the keys filter, zoom, compare and show the shapes', async () => {
  await keys('ControlOrMeta+f');
  await editor.page.keyboard.type('clock');
  await expect(map.locator('.map-summary')).toShow('7 of 16 turns shown');
  await keys('Enter');
  await expectSelected(10);
  await keys('Escape');
  await map.locator('.map-row[data-turn="9"]').waitFor();

  await keys('+', '+');
  await expect(map.locator('.map-head .tick')).toShow(/^0\.[4-9]k/);
  await keys('0');
  await expect(map.locator('.map-head .tick')).toShow(/^0 tokens/);

  await keys('Shift+ArrowDown', 'Shift+ArrowDown');
  await expect(map.locator('.map-detail header')).toShow(/Turn 12.*Diff with turn 10/);
  await expect(map.locator('.detail-body')).toShow('Current time');

  const hadShapes = await map.locator('.map-shapes').isVisible();
  await keys('?');
  await map.locator('.map-shapes').waitFor({ state: hadShapes ? 'detached' : 'visible' });
});

test('Enter opens the diff, and Ctrl+. the fixes', async () => {
  await keys('ArrowDown', 'Enter');
  await expect(activeTab()).toShow('Turn 12 → 13');
  await showMap();
  await expectSelected(13);
  await keys('ControlOrMeta+.');
  await expect(activeTab()).toShow('Fix');
  await editor.command('View: Close All Editors');
});

test('a long log has an overview and few rows in the DOM, follows its end, and lists its conversations', async () => {
  await editor.openLog('chats.jsonl');
  await showMap();
  await expectSelected(105);
  await expect(map.locator('.overview-label')).toShow('System prompt changed');
  expect(await map.locator('.map-row').count()).toBeLessThan(60);

  await keys('End');
  await expectSelected(155);
  appendFileSync(join(editor.workspace, 'chats.jsonl'), jsonLines(long.slice(LONG)));
  await map.locator('.map-row[data-turn="156"]').waitFor();

  await map.getByRole('combobox', { name: 'Conversation' }).press('ArrowDown');
  await expectSelected(5);
  expect(await map.locator('.map-row').count()).toBe(5);
  await keys('ArrowDown');
  await expectSelected(105);
  expect(await map.locator('#injected').count()).toBe(0);
});

test('the export is of the chosen conversation, fetches nothing, and keeps prompt text as text', async () => {
  const file = join(editor.home, 'cache-report.html');
  await editor.command('Cacheblame: Export as HTML Report');
  await editor.pick('With prompt text');
  await editor.page.locator('.quick-input-list .monaco-list-row', { hasText: '..' }).first().waitFor();
  await editor.page.locator('.quick-input-widget').getByRole('button', { name: 'OK' }).click();
  await expect(editor.notification('Wrote cache-report.html')).toShow('It holds prompt text');
  expect(readFileSync(file, 'utf8')).not.toContain('Short chat');

  const page = await editor.page.context().browser().newPage();
  const trouble = [];
  page.on('request', (request) => trouble.push(request.url()));
  page.on('console', (message) => trouble.push(message.text()));
  await page.goto(pathToFileURL(file).href);
  await expect(page.locator('.report-head')).toShow('This page holds prompts');
  await expect(page.locator('.report-findings')).toShow('System prompt changed');
  await page.locator('.map-list').press('Home');
  await page.getByRole('tab', { name: 'Prompt', exact: true }).press('Enter');
  await expect(page.locator('.pieces')).toShow(HOSTILE);
  expect(await page.locator('#injected').count()).toBe(0);
  expect(trouble.filter((url) => !url.startsWith('data:'))).toEqual([pathToFileURL(file).href]);
});
