import { afterAll, beforeAll, test } from 'vitest';
import { billed, claude, conversation, history, RULES, user } from '../core/builder';
import { text, Transcript } from '../logs/samples';
import { jsonLines, startEditor } from './editor';
import { expect } from './expect';

const HOSTILE =
  '<img src=x onerror="document.title=1"><b id="injected">[x](command:workbench.action.quit)</b>\u001b[31m';
const image = { type: 'image', source: { type: 'base64', media_type: 'image/png', data: 'A'.repeat(4000) } };
const odd = conversation(2, (n) => ({
  system: `${RULES}\n状态 🛠️ ${n === 1 ? '🇩🇪 正常' : `🇩🇰 异常 ${HOSTILE}`}\nEnd${n === 1 ? '' : ' '}\n`,
  messages: [user(image, HOSTILE), ...history(n).slice(1)],
}));
const billedLog = conversation(3).map((request, i) => ({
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

const transcript = new Transcript()
  .user('Why is the cart empty?')
  .reply('a', text('The session cookie is gone.'), billed(0, 20_000))
  .user('Then renew the cookie')
  .reply('b', text('Done.'), billed(20_000, 40))
  .user('Thanks')
  .reply('c', text('Any time.'), billed(20_040, 20));

let editor;
beforeAll(async () => {
  editor = await startEditor({
    files: {
      'demo.jsonl': { copy: 'examples/demo.jsonl' },
      'odd.jsonl': jsonLines(odd),
      'billed.jsonl': jsonLines(billedLog),
      'chats.jsonl': jsonLines(chats),
      'transcript.jsonl': jsonLines(transcript.rows),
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

const press = (key) => editor.page.keyboard.press(key);

/** Shows a log's latest miss, and leaves the focus in the diff. */
async function showDiff(log, title) {
  if (log) await editor.openLog(log);
  await editor.page
    .locator('.part.sidebar .title', { hasText: log ?? 'demo.jsonl' })
    .first()
    .waitFor();
  await editor.view('.row');
  await editor.command('Cacheblame: Diff Turns');
  const diff = await editor.view(`h1:text-is("${title}")`);
  await diff.locator('main').focus();
  return diff;
}

/** Types into the open list, and takes its first entry. */
async function typeAndPick(placeholder, typed, entry) {
  await editor.page.getByPlaceholder(placeholder).fill(typed);
  await expect(editor.page.locator('.quick-input-list .monaco-list-row.focused')).toShow(entry);
  await press('Enter');
}

test('a log opens from the Explorer, and its diff says what happened, what it cost and where', async () => {
  await explorerMenu('demo.jsonl', 'Open Log');
  const diff = await showDiff(undefined, 'Turn 15 → 16');
  await expect(diff.locator('.summary')).toShow(/^A clock in the system prompt.*That wasted \$0\.011/);
  await expect(diff.locator('.is-mismatch')).toShow('System prompt › Opening lines');
  await press('F8');
  await expect(diff.locator('h1')).toShow('Turn 7 → 8');
  await expect(diff.locator('.layer-tools .is-mismatch')).toShow(/Tools › get_voucher.*First mismatch.*Added/s);
  await expect(diff.locator('.layer-messages h2')).toShow('unchanged, but paid for again');
});

test('the keyboard goes to the next miss, back and forth, and side by side', async () => {
  const diff = await editor.view('.panel');
  for (const [key, title] of [
    ['n', 'Turn 9 → 10'],
    ['ArrowRight', 'Turn 10 → 11'],
    ['ArrowLeft', 'Turn 9 → 10'],
  ]) {
    await press(key);
    await expect(diff.locator('h1')).toShow(title);
  }
  await expect(diff.locator('.after .piece.first')).toShow(/^\d+$/);
  await press('s');
  await diff.locator('.split .change').waitFor();
  await press('s');
});

test('a key pressed the moment a turn appears moves on from that turn', async () => {
  const diff = await editor.view('.panel');
  for (const turn of [11, 12, 13, 14, 15, 16]) {
    await press('ArrowRight');
    await diff.waitForFunction((end) => document.querySelector('h1').textContent.endsWith(end), `→ ${turn}`);
  }
  await expect(diff.locator('h1')).toShow('Turn 15 → 16');
});

test('Enter opens a fold, and the focus goes on to its first block', async () => {
  const diff = await editor.view('.panel');
  await diff.locator('.fold.lost').press('Enter');
  await expect(diff.locator('.layer-system')).toShow('# Handing over');
  await diff.locator('.layer-tools button').first().press('Enter');
  await expect(diff.locator('.block-head:focus')).toShow('get_order');
  await press('Enter');
  await expect(diff.locator('.layer-tools .text')).toShow('input_schema');
});

test('R shows the reply, and J opens the request as it was sent', async () => {
  const diff = await editor.view('.panel');
  await press('r');
  await expect(diff.locator('.reply')).toShow(/Reply to turn 16.*Assistant\w/s);
  await press('r');
  await diff.locator('.is-mismatch').waitFor();
  await press('j');
  await expect(editor.page.locator('.tab.active')).toShow('turn-16.request.json');
  await expect(editor.page.locator('.editor-instance .view-lines')).toShow('"cache_control"');
});

test('beside another editor, what stays in view above the blocks is small', async () => {
  await editor.command('View: Move Editor into Next Group');
  const diff = await editor.view('.panel');
  await expect.poll(() => diff.evaluate(() => innerWidth)).toBeLessThan(560);
  const edges = (selector) =>
    diff
      .locator(selector)
      .first()
      .evaluate((element) => {
        const { top, bottom } = element.getBoundingClientRect();
        return {
          top: top / innerHeight,
          bottom: bottom / innerHeight,
          sticksOut: element.scrollWidth > element.clientWidth,
        };
      });
  await diff.locator('main').press('Home');
  expect(await edges('.panel > header')).toMatchObject({ sticksOut: false });
  expect((await edges('.summary')).bottom).toBeLessThan(0.25);
  await editor.shot('diff-half-width');
  await editor.command('View: Close All Editors');
});

test('any two turns are compared with their times, and T opens the text diff', async () => {
  await editor.command('Cacheblame: Compare Two Turns');
  await typeAndPick('The turn to show', 'Turn 14', 'Turn 14');
  await typeAndPick('The turn to compare turn 14 with', 'Turn 11', 'Turn 11');
  const diff = await editor.view('h1:text-is("Turn 11 → 14")');
  await expect(diff.locator('.explanation')).toShow(/right after turn 11\. They were really sent .* apart\.$/);
  await diff.locator('main').press('t');
  await expect(editor.page.locator('.monaco-diff-editor .modified')).toShow(/Current\stime/);
  await editor.command('View: Close All Editors');
});

test('markup stays text, invisible changes show, a flag stays whole, and an image is a chip', async () => {
  const diff = await showDiff('odd.jsonl', 'Turn 1 → 2');
  await expect(diff.locator('.layer-system .side.after')).toShow(/异常 <img src=x.*‹U\+001B›.*End·↵/s);
  await expect(diff.locator('.after .piece.first')).toShow('🇩🇰');
  await diff.locator('.layer-messages .block-head').first().press('Enter');
  await expect(diff.locator('.chip')).toShow('image/png 3 kB');
  expect(await diff.locator('img, #injected').count()).toBe(0);
});

test('the billed read stands beside the predicted one', async () => {
  const diff = await showDiff('billed.jsonl', 'Turn 2 → 3');
  await expect(diff.locator('.legend')).toShow('2,700 billed, 3,300 predicted');
});

test('a transcript shows its record and how to get the requests, and search finds what the user typed', async () => {
  const diff = await showDiff('transcript.jsonl', 'Turn 2 → 3');
  await expect(diff.locator('.caveat')).toShow(/Claude Code’s own record.*For the exact requests/s);
  await expect(diff.locator('.diff-body')).toShow(/Tools and system prompt.*19,9\d\d.*Recorded messages.*Thanks/s);
  expect(await diff.locator('.is-mismatch, [title^="Open request"]').count()).toBe(0);
  await press('ControlOrMeta+Shift+f');
  await typeAndPick('Text in a prompt', 'renew the cookie', /Turn 2.*first appears in a user message/s);
  await expect(diff.locator('.panel')).toShow(/Turn 1 → 2.*1 of 1.*Then renew the cookie/s);
});

test('two selected request files are compared', async () => {
  await editor.command('View: Show Explorer');
  await explorerItem('request-1.json').click();
  await explorerItem('request-2.json').click({ modifiers: ['ControlOrMeta'] });
  await explorerMenu('request-2.json', 'Compare Request Files');
  const diff = await editor.view('h1:text("request-1.json")');
  await expect(diff.locator('.headline')).toShow('from “09:15” to “09:42”');
  await diff.getByTitle('Swap the two files').click();
  await expect(diff.locator('.headline')).toShow('from “09:42” to “09:15”');
});

test('a search leads to the turn where a text appears, in any conversation, and Ctrl+F finds folded text', async () => {
  await showDiff('chats.jsonl', 'Turn 14 → 15');
  await editor.command('Cacheblame: Search the Log');
  await editor.page.getByPlaceholder('Text in a prompt').fill('phase: build');
  await expect(editor.page.locator('.quick-input-list')).toShow(/Turn 6.*first appears.*Turn 8.*disappears/s);
  await editor.pick('Turn 6');
  const diff = await editor.view('.find');
  await expect(diff.locator('.panel')).toShow(
    /Turn 5 → 6.*Where is my refund\?.*1 of 1.*1 of 3 turns with this finding/s,
  );

  await diff.locator('.find input').press('Escape');
  expect(await diff.locator('.layer-tools .text').count()).toBe(0);
  await press('ControlOrMeta+f');
  await diff.locator('.find input').fill('input_schema');
  await expect(diff.locator('.find')).toShow('1 of 3');
  await diff.locator('.find input').press('Escape');
  await press('e');
  await expect.poll(() => diff.locator('[aria-expanded="false"]').count()).toBe(0);
});

// It comes last, since a window that is being restored takes the focus, and so closes a menu.
test('the diff and what was opened in it outlast a reload', async () => {
  await press('s');
  await editor.view('.split .change');
  await Promise.all([editor.page.waitForEvent('load'), editor.command('Developer: Reload Window')]);
  await expect((await editor.view('.split .change')).locator('.layer-tools')).toShow('input_schema');
});
