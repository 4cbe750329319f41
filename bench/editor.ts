// These figures are taken in a real editor, from the append or the click until the page has changed.
import { appendFileSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { startEditor } from '../test/editor/editor';
import { clickTurn } from '../test/editor/sidebar';
import { line, stranger, toolLoop, writeLog } from './generate';
import { median, repeated, show } from './measure';
import { SHAPES, writeTranscripts } from './shapes';

/** A second extension, which installs ours on request and writes down the longest stall of the host that both run in. */
const PROBE = {
  'package.json': JSON.stringify({
    name: 'probe',
    publisher: 'bench',
    version: '1.0.0',
    engines: { vscode: '^1.100.0' },
    main: 'main.js',
    activationEvents: ['*'],
    contributes: { commands: [{ command: 'probe.install', title: 'Probe: Install' }] },
  }),
  'main.js': `exports.activate = () => {
    const delays = require('node:perf_hooks').monitorEventLoopDelay({ resolution: 5 });
    delays.enable();
    const { commands, Uri } = require('vscode');
    commands.registerCommand('probe.install', () => commands.executeCommand('workbench.extensions.installExtension', Uri.file(process.env.VSIX)));
    setInterval(() => {
      require('node:fs').appendFileSync(process.env.HOME + '/stalls', Date.now() + ' ' + delays.max / 1e6 + '\\n');
      delays.reset();
    }, 500);
  };`,
};

export async function editor(folder) {
  const records = [...toolLoop(200)];
  const editor = await startEditor({
    installed: false,
    env: { VSIX: resolve('cacheblame.vsix') },
    settings: { 'cacheblame.alerts.enabled': false },
    files: { 'live.jsonl': records.slice(0, -9).map(line).join('') },
    prepare: ({ root, write }) =>
      Object.entries(PROBE).forEach(([name, text]) => write(join(root, 'extensions', 'bench.probe-1.0.0', name), text)),
  });
  try {
    await measure(editor, records.slice(-9), folder);
    await measureMap(editor, folder);
    await measureFolder(editor, join(folder, 'editor-transcripts'));
  } finally {
    await editor.shot('bench');
    await editor.stop();
  }
}

async function measure(editor, records, folder) {
  const { page, workspace, home } = editor;
  const activation = async (start) => {
    await start();
    await page.waitForTimeout(10_000);
    await editor.command('Developer: Show Running Extensions');
    const row = page.locator('.runtime-extensions-editor .monaco-list-row', { hasText: 'Cacheblame' });
    await page.locator('.runtime-extensions-editor .monaco-list-row').first().click();
    // The list draws only the rows in view, and has the quickest extensions last.
    if (!(await row.count())) await page.keyboard.press('End');
    const text = await row.locator('.activation-time').textContent();
    await editor.command('View: Close All Editors');
    return Number(/(\d+)ms/.exec(text)[1]);
  };
  // At start-up the editor's figure includes the wait for other extensions, so it is taken in a settled editor too.
  await page.waitForTimeout(10_000);
  const settled = await activation(() => editor.command('Probe: Install'));
  const atStart = median(await repeated(3, () => activation(() => page.reload())));
  show('Activation', settled, 50, 'ms', `while the window starts: ${atStart} ms`);

  await editor.openLog('live.jsonl');
  const sidebar = await withTurns(editor, '191');
  const append = async (record, n) => {
    await page.waitForTimeout(2500);
    const text = line(record);
    return until(sidebar, '.turns .count', String(n), () => appendFileSync(join(workspace, 'live.jsonl'), text));
  };
  const grown = await repeated(records.length, (i) => append(records[i], 192 + i));
  show('A new turn of 200,000 tokens, until the sidebar has it', median(grown), 150, 'ms');

  await clickTurn(editor, 200);
  const diff = await editor.view('.panel');
  const previous = diff.locator('[aria-label^="Previous turn"]').first();
  const open = (n) => until(diff, 'h1', `→ ${n}`, () => previous.dispatchEvent('click'));
  show('Opening its diff', median(await repeated(9, (i) => open(199 - i))), 300, 'ms');

  const fresh = await repeated(5, (i) => append(stranger(), 201 + i));
  const unrelated = await repeated(5, async (i) => {
    await editor.command('Cacheblame: Compare Two Turns');
    await editor.pick(`Turn ${201 + i}`);
    const earlier = page.locator('.quick-input-list .monaco-list-row.focused', { hasText: `Turn ${200 + i}` });
    await earlier.waitFor();
    return until(diff, 'h1', `→ ${201 + i}`, () => earlier.dispatchEvent('click'));
  });
  show(
    '  also when the two prompts share nothing',
    median(unrelated),
    300,
    'ms',
    `such a turn reaches the sidebar in ${Math.round(median(fresh))} ms`,
  );

  const [long, wide] = [writeLog(join(folder, 'long.jsonl'), 450), writeLog(join(folder, 'wide.jsonl'), 10, 1000)];
  const start = Date.now();
  await editor.openLog(long);
  await withTurns(editor, '450');
  await editor.openLog(wide);
  await withTurns(editor, '10,000');
  await page.waitForTimeout(1000);
  const stalls = readFileSync(join(home, 'stalls'), 'utf8')
    .trim()
    .split('\n')
    .map((row) => row.split(' ').map(Number));
  show(
    'Longest stall of the extension host, opening both logs',
    Math.max(...stalls.filter(([time]) => time > start).map(([, ms]) => ms)),
    50,
    'ms',
  );
  // Beside many conversations, the turns start folded.
  const list = await withTurns(editor, '10,000');
  await list.locator('.turns h2 button').press('ArrowRight');
  await list.locator('.turns [role=tree]').press('End');
  show('Scrolling 10,000 turns, one frame', await frameTime(list, '.turns [role=tree]', 150), 20, 'ms');
}

async function measureMap(editor, folder) {
  const { page } = editor;
  for (const shape of ['Codex', 'A sliding window']) {
    const log = join(folder, `${shape.replaceAll(' ', '-')}.jsonl`);
    const [, , , write] = SHAPES.find(([name]) => name.startsWith(shape));
    write(log, 2000);
    await editor.openLog(log);
    await withTurns(editor, '2,000');
    await page.waitForTimeout(10_000);
    const openings = await repeated(5, async () => {
      await editor.command('View: Close All Editors');
      await editor.command('Cacheblame: Show Cache Map');
      const start = Date.now();
      const { origin, drawn } = await (
        await editor.view('.map-row')
      ).evaluate(() => ({
        origin: performance.timeOrigin,
        drawn: performance.getEntriesByName('map drawn')[0].startTime,
      }));
      return { drawn, frame: origin - start };
    });
    // The page's clock starts once the editor has made its frame, which takes as long for an empty page.
    const frame = Math.round(median(openings.map(({ frame }) => frame)));
    const drawn = median(openings.map(({ drawn }) => drawn));
    show(`${shape}, 2,000 turns: opening the map`, drawn, 300, 'ms', `after ${frame} ms for the editor's frame`);

    const map = await editor.view('.map-row');
    for (const rows of ['Labelled', 'Compact']) {
      await map.getByRole('button', { name: rows, exact: true }).click();
      await map.locator('.map-list').press('End');
      await page.waitForTimeout(2000);
      show(`  scrolling its ${rows.toLowerCase()} rows, one frame`, await frameTime(map, '.map-list', 60), 20, 'ms');
    }
  }
  await editor.command('View: Close All Editors');
}

async function measureFolder(editor, folder) {
  const { page } = editor;
  writeTranscripts(folder, 300);
  // A log of one conversation, so that the sidebar is up and lists none yet.
  await editor.openLog(writeLog(`${folder}.jsonl`, 3));
  const sidebar = await withTurns(editor, '3');
  const input = page.locator('.quick-input-widget input[type=text]');
  await editor.command('Cacheblame: Follow Log Folder');
  await page.locator('.quick-input-list .monaco-list-row').first().waitFor();
  await input.fill(join(folder, 'projects', '/'));
  await page.locator('.quick-input-list .monaco-list-row', { hasText: '-shop' }).waitFor();
  const first = await until(sidebar, '.conversations', 'conversations', () => input.press('Enter'));
  const start = Date.now() - first;
  await sidebar.getByText('All 300 conversations').waitFor();
  show(
    'A folder of 300 transcripts, until conversations are listed',
    first,
    1000,
    'ms',
    `all of them after ${Date.now() - start} ms`,
  );

  await page.waitForTimeout(5000);
  await editor.command('Cacheblame: Search the Log');
  const words = ['const', 'return', 'zebra', 'total', 'price'];
  const searches = await repeated(words.length, async (i) => {
    await input.fill('');
    await page.locator('.quick-input-title', { hasText: /^Search the Log$/ }).waitFor();
    return until(page, '.quick-input-title', ':', () => input.fill(words[i]));
  });
  show('Searching them', median(searches), 200, 'ms');
}

/** The sidebar, once it counts so many turns. */
const withTurns = (editor, count) => editor.view(`.turns .count:text-is("${count}")`);

/** The milliseconds from `act` until the frame has an element with that text. */
async function until(frame, selector, text, act) {
  await frame.evaluate(
    ([selector, text]) => {
      window.seen = new Promise((seen, failed) => {
        setTimeout(() => failed(new Error(`No ${selector} came.`)), 30_000);
        const look = () => document.querySelector(selector)?.textContent.includes(text) && seen(Date.now());
        new MutationObserver(look).observe(document.body, {
          subtree: true,
          childList: true,
          characterData: true,
          attributes: true,
        });
      });
    },
    [selector, text],
  );
  const start = Date.now();
  await act();
  return (await frame.evaluate(() => window.seen)) - start;
}

async function frameTime(view, selector, step) {
  const times = await view.evaluate(
    async ([selector, step]) => {
      const list = document.querySelector(selector);
      if (list.scrollTop < 120 * step) throw new Error(`${selector} has too little to scroll through.`);
      const times = [];
      for (let last = await new Promise(requestAnimationFrame); times.length < 120;) {
        list.scrollTop -= step;
        const now = await new Promise(requestAnimationFrame);
        times.push(now - last);
        last = now;
      }
      return times;
    },
    [selector, step],
  );
  return median(times);
}
