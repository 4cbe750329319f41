// These figures are taken in a real editor, from the append or the click until the page has changed.
import { appendFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { startEditor } from '../test/editor/editor';
import { line, stranger, toolLoop, writeLog } from './generate';
import { median, repeated, show } from './measure';

/** A second extension, which writes down the longest stall of the host that both run in. */
const PROBE = {
  'package.json': JSON.stringify({
    name: 'probe',
    publisher: 'bench',
    version: '1.0.0',
    engines: { vscode: '*' },
    main: 'main.js',
    activationEvents: ['*'],
  }),
  'main.js': `exports.activate = () => {
    const delays = require('node:perf_hooks').monitorEventLoopDelay({ resolution: 5 });
    delays.enable();
    setInterval(() => {
      require('node:fs').appendFileSync(process.env.HOME + '/stalls', Date.now() + ' ' + delays.max / 1e6 + '\\n');
      delays.reset();
    }, 500);
  };`,
};

export async function editor(folder) {
  const records = [...toolLoop(200)];
  const editor = await startEditor({
    settings: { 'cacheblame.alerts.enabled': false },
    files: { 'live.jsonl': records.slice(0, -9).map(line).join('') },
    prepare: ({ root, write }) =>
      Object.entries(PROBE).forEach(([name, text]) => write(join(root, 'extensions', 'bench.probe-1.0.0', name), text)),
  });
  try {
    await measure(editor, records.slice(-9), folder);
  } finally {
    await editor.shot('bench');
    await editor.stop();
  }
}

async function measure(editor, records, folder) {
  const { page, workspace, home } = editor;
  const activations = await repeated(5, async () => {
    await page.reload();
    // Anything that is typed now would compete with the start-up.
    await page.waitForTimeout(8000);
    await editor.command('Developer: Show Running Extensions');
    const row = page.locator('.monaco-list-row', { hasText: 'Cacheblame' });
    const text = await row.locator('.activation-time').textContent();
    await editor.command('View: Close All Editors');
    return Number(/(\d+)ms/.exec(text)[1]);
  });
  show('Activation', median(activations), 50, 'ms', activations.join(', '));

  await editor.openLog('live.jsonl');
  const sidebar = await editor.view('.row[data-turn="191"]');
  const append = async (record, n) => {
    await page.waitForTimeout(2500);
    const text = line(record);
    return until(sidebar, `.row[data-turn="${n}"]`, '', () => appendFileSync(join(workspace, 'live.jsonl'), text));
  };
  const grown = await repeated(records.length, (i) => append(records[i], 192 + i));
  show('A new turn of 200,000 tokens, until the sidebar has it', median(grown), 150, 'ms');

  await sidebar.locator('.row[data-turn="200"]').click();
  const diff = await editor.view('.panel');
  const open = (n) =>
    until(diff, 'h1', `→ ${n}`, () =>
      sidebar.evaluate((turn) => document.querySelector(`.row[data-turn="${turn}"]`).click(), n),
    );
  show('Opening its diff', median(await repeated(9, (i) => open(191 + i))), 300, 'ms');

  const fresh = await repeated(5, (i) => append(stranger(), 201 + i));
  const unrelated = await repeated(5, async (i) => {
    await editor.command('Cacheblame: Diff Any Two Turns');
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

  const logs = [
    [writeLog(join(folder, 'long.jsonl'), 450), 450],
    [writeLog(join(folder, 'wide.jsonl'), 10, 1000), 10_000],
  ];
  const start = Date.now();
  for (const [file, turns] of logs) {
    await editor.openLog(file);
    await editor.view(`.row[data-turn="${turns}"]`);
  }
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
  show('Scrolling 10,000 turns, one frame', await frameTime(await editor.view('.sidebar')), 20, 'ms');
}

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

async function frameTime(sidebar) {
  const times = await sidebar.evaluate(async () => {
    const list = document.querySelector('[role=listbox]');
    const times = [];
    for (let last = await new Promise(requestAnimationFrame); times.length < 120;) {
      list.scrollTop -= 150;
      const now = await new Promise(requestAnimationFrame);
      times.push(now - last);
      last = now;
    }
    return times;
  });
  return median(times);
}
