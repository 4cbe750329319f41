import { appendFileSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, onTestFinished, test, vi } from 'vitest';
import { logApi } from '../../src/api/editor/log-api';
import { CrashError, Remote } from '../../src/worker/remote';
import { conversation, RULES } from '../core/builder';

const folder = mkdtempSync(join(tmpdir(), 'cacheblame-worker-'));
afterAll(() => rmSync(folder, { recursive: true }));
const lines = conversation(3, (n) => ({ system: `${RULES}\nStep ${n}` })).map(
  (request) => `${JSON.stringify(request)}\n`,
);

async function opened(source, prices = {}) {
  const events = [];
  const api = logApi((event) => events.push(event));
  onTestFinished(() => api.close());
  await api.open({ title: 'log', paths: [], ...source }, prices);
  const latest = (type) => events.findLast((event) => event.type === type);
  const until = (check) => vi.waitFor(check, { timeout: 20_000 });
  return { api, latest, until };
}

test('follows a log, and sends the savings once the traffic pauses', async () => {
  const file = join(folder, 'grows.jsonl');
  writeFileSync(file, lines[0]);
  const { api, latest, until } = await opened({ paths: [file] });
  appendFileSync(file, lines[1] + lines[2]);
  await until(() => expect(latest('update').summary).toMatchObject({ latestMiss: 3, findings: [{ turnCount: 2 }] }));
  await until(() =>
    expect(Object.values(latest('savings').savings)).toEqual([expect.stringMatching(/^saves about \$0/)]),
  );
  expect(JSON.parse(new TextDecoder().decode((await api.diff({ turn: 2 })).page))).toMatchObject({
    title: 'Turn 1 → 2',
    steps: { previous: 1, next: 3, nextMiss: 3 },
  });
});

test('picks up files that match a pattern later, also where they use the same ids', async () => {
  const { api, latest, until } = await opened({
    globs: { patterns: ['*.ndjson'], places: { home: folder, workspaces: [folder] } },
  });
  expect(latest('update').summary.totals.turns).toBe(0);
  const numbered = lines.map((line, i) => `{"id":"${i}","request":${line.trim()}}\n`).join('');
  for (const [name, turns] of [
    ['a.ndjson', 3],
    ['b.ndjson', 6],
  ]) {
    writeFileSync(join(folder, name), numbered);
    await until(() => expect(latest('update').summary.totals.turns).toBe(turns));
  }
  expect(await api.exportLog(join(folder, 'both.txt'))).toBe(6);
});

test('a faulty price setting is reported, and the log still opens', async () => {
  const file = join(folder, 'priced.jsonl');
  writeFileSync(file, lines[0]);
  const { latest } = await opened({ paths: [file] }, { model: 'cheap' });
  expect(latest('error').message).toContain('cacheblame.prices');
  expect(latest('update').summary.totals.usd).toBeGreaterThan(0);
});

test('an export never replaces its own log', async () => {
  const file = join(folder, 'own.jsonl');
  writeFileSync(file, lines[0]);
  await expect(logApi(() => {}).exportLog(file, [folder])).rejects.toThrow('would replace the log');
  expect(readFileSync(file, 'utf8')).toBe(lines[0]);
});

test('a thread that dies ends its calls, says why, and starts again at the next call', async () => {
  const script = join(folder, 'thread.mjs');
  const source = `import { parentPort } from 'node:worker_threads';
    parentPort.on('message', ({ id, method }) => { if (method === 'die') throw new Error('out of luck'); parentPort.postMessage({ id, result: 'pong' }); });`;
  writeFileSync(script, source);
  const onCrash = vi.fn();
  const remote = new Remote(script, { onEvent() {}, onCrash });
  await expect(remote.call('die')).rejects.toBeInstanceOf(CrashError);
  expect(await remote.call('ping')).toBe('pong');
  remote.dispose();
  expect(onCrash.mock.calls).toEqual([['out of luck']]);
});
