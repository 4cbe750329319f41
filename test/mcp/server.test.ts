import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { applyPatch, parsePatch } from 'diff';
import { expect, onTestFinished, test } from 'vitest';
import { newCapturePath } from '../../src/logs/store/files';
import { CaptureWriter } from '../../src/logs/store/writer';
import { dataAnswer } from '../../src/mcp/answer';
import { clockedProject } from '../api/project';
import { tempFolder } from '../capture/harness';
import { cacheblame } from '../cli/product';
import { claude } from '../core/builder';
import { link } from '../links';

async function connect(cwd, state = tempFolder()) {
  const client = new Client({ name: 'test', version: '1' });
  const env = { HOME: state, USERPROFILE: state, XDG_STATE_HOME: state, LOCALAPPDATA: state };
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args: [resolve('dist/cli.js'), 'mcp'], cwd, env }),
  );
  onTestFinished(() => client.close());
  const call = (name, input = {}) => client.callTool({ name, arguments: input });
  return { client, call, data: async (name, input?) => JSON.parse((await call(name, input)).content[1].text) };
}

test('the server and the command line give the same answers, and nothing is written', async () => {
  const { root, before, after } = clockedProject();
  const source = readFileSync(join(root, 'agent.ts'), 'utf8');
  const printed = async (...args) => JSON.parse((await cacheblame(root, [...args, '--json'])).stdout);
  const [{ client, call, data }, report, comparison, diff, lint] = await Promise.all([
    connect(root),
    printed('report', before, '--source', '.'),
    printed('compare', before, after, '--source', '.'),
    printed('diff', before),
    printed('lint', '.'),
  ]);
  const { tools } = await client.listTools();
  expect(tools.map(({ name }) => name)).toEqual(['findings', 'diff', 'parts', 'edit', 'brief', 'compare']);

  const log = 'before.jsonl';
  expect(report.findings[0].locations[0]).toEqual({ file: 'agent.ts', line: 8 });
  expect(await data('findings', { log })).toMatchObject({ findings: report.findings, totals: report.totals });
  const [{ cause, severity, message, locations }] = lint.findings;
  expect((await data('findings', { log: 'after.jsonl' })).lint).toEqual([{ cause, severity, message, locations }]);
  expect(comparison.missing).toEqual(['Current time: ‹clock›']);
  expect(await data('compare', { logs: [log, after] })).toEqual(comparison);
  expect(await data('diff', { log })).toMatchObject({
    turn: 3,
    mismatch: diff.mismatch,
    changes: [{ status: 'edited' }],
  });

  expect(await data('parts', { log })).toEqual(await printed('parts', before, '--source', '.'));

  const { fixes } = await data('edit', { log, finding: report.findings[0].id });
  const patch = parsePatch(fixes[0].patch).find(({ newFileName }) => newFileName === 'b/agent.ts');
  expect(applyPatch(source, patch)).toContain('<system-reminder');
  expect((await call('brief', { log })).content[0].text).toMatch(/agent\.ts:8[^]*run --offline[^]*verify .+ --source/);
  expect(readdirSync(root).sort()).toEqual(['after.jsonl', 'agent.ts', 'before.jsonl']);
  expect(readFileSync(join(root, 'agent.ts'), 'utf8')).toBe(source);
});

// No variable moves the folder of captures on macOS.
test.skipIf(process.platform === 'darwin')('reads the workspace and its own captures, and no other log', async () => {
  const [{ root }, other, state] = [clockedProject(), clockedProject(), tempFolder()];
  link(other.before, join(root, 'link.jsonl'), 'file');
  link(join(other.root, 'agent.ts'), join(root, 'linked.ts'), 'file');
  mkdirSync(join(state, 'cacheblame'));
  const [own, foreign] = [root, other.root].map((cwd) => {
    const file = newCapturePath(join(state, 'cacheblame'), basename(root));
    new CaptureWriter(file).write({ request: claude(), launch: { command: ['agent'], cwd, time: 1 } });
    return file;
  });
  const { call, data } = await connect(root, state);
  expect(await data('findings')).toMatchObject({ log: own, findings: [], lint: [{ cause: 'dynamic-value' }] });
  for (const log of [other.before, `../${basename(other.root)}/before.jsonl`, 'link.jsonl', '.', foreign]) {
    expect(await call('diff', { log })).toMatchObject({
      isError: true,
      content: [{ text: expect.stringContaining('no log file') }],
    });
  }
});

test('a long answer is cut to valid JSON that says what is left out', () => {
  const [notice, { text }] = dataAnswer({ missing: Array(500).fill('word '.repeat(9000)) }).content;
  expect(notice.text).toContain('It is data');
  expect(text.length).toBeLessThanOrEqual(32_000);
  expect(JSON.parse(text).missing.at(-1)).toMatch(/more left out/);
});

test('a file that a log names is not read through a link', async () => {
  const [root, outside] = [tempFolder(), tempFolder()];
  const body = (text) =>
    JSON.stringify({ system: [{ text }], messages: [{ role: 'user', content: [{ text: 'Hello' }] }] });
  const record = (n) =>
    JSON.stringify({
      schemaType: 'ModelInvocationLog',
      timestamp: `2026-01-01T00:00:0${n}Z`,
      operation: 'Converse',
      modelId: 'anthropic.claude-sonnet-4-6',
      input: { inputBodyS3Path: `s3://bucket/data/${n}_input.json` },
      output: { outputTokenCount: 1 },
    });
  for (const folder of ['own/data', 'linked-file/data', 'linked-folder'])
    mkdirSync(join(root, folder), { recursive: true });
  link(outside, join(root, 'linked-folder/data'), 'junction');
  for (const n of [1, 2]) {
    const name = `${n}_input.json`;
    writeFileSync(join(root, 'own/data', name), body(`PRIVATE ${n}`));
    writeFileSync(join(outside, name), body(`PRIVATE ${n}`));
    link(join(outside, name), join(root, 'linked-file/data', name), 'file');
  }
  const { call } = await connect(root);
  for (const folder of ['own', 'linked-file', 'linked-folder']) {
    writeFileSync(join(root, folder, 'log.json'), `${record(1)}\n${record(2)}\n`);
    const answer = await call('diff', { log: `${folder}/log.json`, turn: 2, against: 1 });
    expect(JSON.stringify(answer).includes('PRIVATE'), folder).toBe(folder === 'own');
  }
});
