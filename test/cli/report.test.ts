import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { billed, claude, conversation, history, RULES, tool } from '../core/builder';
import { cacheblame, writeLog } from './product';

const folder = mkdtempSync(join(tmpdir(), 'cacheblame-report-'));
afterAll(() => rmSync(folder, { recursive: true }));
const run = (...args) => cacheblame(folder, args);
const DEMO = resolve('examples/demo.jsonl');

test('report names the fault, its cost and its line', async () => {
  const { code, stdout } = await run('report', DEMO, '--source', resolve('examples/typescript'));
  expect(code).toBe(0);
  expect(stdout).toMatch(/▲ 1\. Clock in system prompt\n.*\n +It wasted [\d,]+ tokens and \$0\.\d+, on turns 10–16\./);
  expect(stdout).toContain('Code: prompt.ts:5');
  expect(stdout).toContain('Figures are estimated.');
  expect((await run('report', DEMO, '--json')).stdout).not.toContain('You are the support agent');
});

test('report folds a long run of turns, and shows no id of ours', async () => {
  const { stdout } = await run('report', writeLog(folder, conversation(30)));
  expect(stdout).toMatch(/ 2 {2}✓ hit.*\n +… {2}27 more\n +30 {2}✓ hit/);
  expect((await run('report', DEMO)).stdout).not.toMatch(/dynamic-value|epoch/);
});

test('a log whose requests all failed says so, and claims nothing of them', async () => {
  const failed = JSON.stringify({ request: claude(), status: 529, response: { error: { message: 'Overloaded' } } });
  writeFileSync(join(folder, 'failed.jsonl'), `${failed}\n${failed}\n`);
  const { stdout } = await run('report', 'failed.jsonl');
  expect(stdout).toContain('There is nothing to judge');
  expect(stdout).not.toMatch(/repeat the start|of 0 prompt tokens/);
});

test('report --json has the promised fields, and lists a bad line', async () => {
  const lines = conversation(2).map((request, i) =>
    JSON.stringify({ request, response: billed(i * 3000, 3000 - i * 2700) }),
  );
  writeFileSync(join(folder, 'torn.jsonl'), [lines[0], '{"request": {"model', lines[1], ''].join('\n'));
  const report = JSON.parse((await run('report', 'torn.jsonl', '--json')).stdout);
  expect(report).toMatchObject({
    version: 1,
    findings: [],
    skipped: [{ file: 'torn.jsonl', line: 2, reason: expect.any(String) }],
  });
  expect(report.turns[1]).toMatchObject({
    n: 2,
    source: { file: 'torn.jsonl', line: 3 },
    time: null,
    parent: 1,
    verdict: 'hit',
    cause: null,
    mismatch: null,
    tokens: { prompt: 3303, read: 3000, written: 300, predictedRead: 3000, lost: 0 },
    cost: { wastedUsd: 0 },
  });
});

test('diff shows the costliest finding by default, and any pair on request', async () => {
  expect((await run('diff', DEMO)).stdout).toMatch(/^Turn 15 → 16[^]*first mismatch: System prompt › Opening lines/);
  expect((await run('diff', DEMO, '--turn', '8')).stdout).toMatch(
    /^Turn 7 → 8 {2}✕ miss[^]*added: get_voucher \(tools\[3\]\) {2}▼ first mismatch/,
  );
  expect(JSON.parse((await run('diff', DEMO, '--turn', '4', '--against', '1', '--json')).stdout)).toMatchObject({
    turn: 4,
    against: 1,
    mismatch: null,
  });
});

test('diff compares two request files in the order given', async () => {
  for (const [name, minute] of [
    ['b.json', 15],
    ['a.json', 42],
  ]) {
    writeFileSync(join(folder, name), JSON.stringify(claude({ system: `${RULES}\nTime: 09:${minute}` }), null, 2));
  }
  expect((await run('diff', 'b.json', 'a.json')).stdout).toMatch(/− Time: 09:\[15\]\n +\+ Time: 09:\[42\]/);
});

test('escapes in a prompt reach the terminal as text', async () => {
  const nasty = '\u001b]0;owned\u0007\u009b2J\u202e';
  const log = writeLog(
    folder,
    conversation(2, (n) => ({ model: `claude-sonnet-4-6${nasty}`, tools: [tool(`${nasty}${'ab'[n - 1]}`)] })),
  );
  for (const args of [['report'], ['diff'], ['report', '--json'], ['diff', '--json']]) {
    const { stdout } = await run(...args, log);
    expect(stdout).toContain('owned');
    expect(stdout.replaceAll('\n', '')).not.toMatch(/[\p{Cc}\u202e]/u);
  }
});

test.each([
  [['report', 'missing.jsonl'], /no such file/],
  [['report', resolve('LICENSE')], /No log found.*HAR/],
  [['diff', DEMO, '--turn', '99'], /There is no turn 99/],
  [['diff', DEMO, '--turn', 'x'], /numbered from 1/],
  [['report', DEMO, '--prices', resolve('LICENSE')], /Cannot use the prices/],
  [['report', DEMO, '--source', 'nowhere'], /nowhere/],
  [['explain'], /unknown command/],
])('%j exits with 2 and says why', async (args, message) => {
  expect(await run(...args)).toMatchObject({ code: 2, stdout: '', stderr: expect.stringMatching(message) });
});

test.each([
  ['2026-12-30T09:15:21.000Z', 'concurrent-write'],
  [1798622121.5, 'concurrent-write'],
  ['2026-12-30T09:15:21Z', null],
  ['2026.12.30 09:15:21', null],
  [1798622121, null],
])('two requests that both start at %s have the cause %s, also once exported', async (time, cause) => {
  const lines = ['parcel', 'refund'].map((topic) =>
    JSON.stringify({ time, request: claude({ messages: history(1, topic) }) }),
  );
  writeFileSync(join(folder, 'together.jsonl'), lines.join('\n'));
  writeFileSync(join(folder, 'exported.jsonl'), (await run('export', 'together.jsonl')).stdout);
  expect(JSON.parse((await run('report', 'exported.jsonl', '--json')).stdout).turns[1].cause).toBe(cause);
});
