import { chmodSync, linkSync, lstatSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { lintFolder } from '../../../src/cli/lint-folder';
import { link } from '../../links';
import { grammars, project } from '../project';

afterEach(() => void vi.restoreAllMocks());

async function run(root, options) {
  const log = vi.spyOn(console, 'log').mockImplementation(() => {});
  log.mockClear();
  await lintFolder(root, options, grammars);
  const output = log.mock.calls.map(([line]) => line ?? '').join('\n');
  return options.json ? JSON.parse(output) : output;
}

const RULES = 'Be kind to the customer. '.repeat(400);
const CLOCK = 'export const system = () => `Be kind.\\nTime: ${new Date().toISOString()}`;\n';
const AGENT = `import { system } from './prompt';

const history = [];

export async function ask(text: string) {
  history.push({ role: 'user', content: text });
  await client.messages.create({ model: 'claude-sonnet-4-6', system: system(), messages: history });
}
`;
const UNSORTED = `NAMES = {"read", "write"}

def ask(history):
    tools = [{"type": "function", "name": name} for name in NAMES]
    client.responses.create(model="gpt-5", tools=tools, input=history)
`;

/** A conversation of four turns, each with the options that `optionsAt` gives. */
function logOf(optionsAt) {
  const messages = [];
  const bodies = [0, 1, 2, 3].map((turn) => {
    if (turn) messages.push({ role: 'assistant', content: 'Yes.' });
    messages.push({ role: 'user', content: `Question ${turn}` });
    return JSON.stringify({ model: 'claude-sonnet-4-6', max_tokens: 9, messages, ...optionsAt(turn) });
  });
  return bodies.join('\n');
}

test('without traffic, a finding has no turns and no cost', async () => {
  const { root } = await project({ 'agent.ts': AGENT, 'prompt.ts': CLOCK });
  const { version, findings } = await run(root, { json: true });
  expect(version).toBe(1);
  expect(findings[0]).toMatchObject({
    cause: 'dynamic-value',
    severity: 'warning',
    turns: [],
    wastedUsd: null,
    locations: [{ file: 'prompt.ts', line: 1 }],
  });
});

test('--fix leaves reminders and markers to a trial', async () => {
  const { root } = await project({ 'agent.ts': AGENT, 'prompt.ts': CLOCK });
  expect(await run(root, { fix: true })).toContain('To try with `cacheblame fix`: Add cache_control');
  expect(readFileSync(join(root, 'agent.ts'), 'utf8')).toBe(AGENT);
  expect(readFileSync(join(root, 'prompt.ts'), 'utf8')).toBe(CLOCK);
});

test('--fix sorts, keeps the mark, line ends and mode, and does nothing the second time', async () => {
  const { root } = await project({ 'a.py': `\uFEFF${UNSORTED.replaceAll('\n', '\r\n')}`, 'b.py': UNSORTED });
  const file = join(root, 'a.py');
  chmodSync(file, 0o750);
  const { mode } = statSync(file);
  expect(await run(root, { fix: true, json: true })).toMatchObject({
    fixed: [{ fix: 'sort' }, { fix: 'sort' }],
    findings: [],
  });
  const text = readFileSync(file, 'utf8');
  expect(text).toMatch(/^\uFEFF[^]*sorted\(/);
  expect(text).not.toMatch(/(?<!\r)\n/);
  expect(statSync(file).mode).toBe(mode);

  expect((await run(root, { fix: true, json: true })).fixed).toEqual([]);
  expect(readFileSync(file, 'utf8')).toBe(text);
});

test('--fix writes through a hard link and a symbolic link', async () => {
  const { root } = await project({ 'a.py': UNSORTED });
  const { root: outside } = await project({ 'b.py': UNSORTED });
  link(join(outside, 'b.py'), join(root, 'b.py'), 'file');
  linkSync(join(root, 'a.py'), join(outside, 'a.py'));
  await run(root, { fix: true });
  expect(lstatSync(join(root, 'b.py')).isSymbolicLink()).toBe(true);
  for (const name of ['a.py', 'b.py']) expect(readFileSync(join(outside, name), 'utf8')).toContain('sorted(');
});

test('--fix leaves a file in another encoding alone, and says so', async () => {
  const { root } = await project({});
  const bytes = Buffer.from(`# café\n${UNSORTED}`, 'latin1');
  writeFileSync(join(root, 'a.py'), bytes);
  expect(await run(root, { fix: true })).toContain('a.py is not valid UTF-8');
  expect(readFileSync(join(root, 'a.py'))).toEqual(bytes);
});

test('with a log, --fix touches nothing that the log does not show', async () => {
  const log = logOf(() => ({ system: RULES }));
  const { root } = await project({ 'a.py': UNSORTED, 'traffic.jsonl': log });
  const { fixed, findings } = await run(root, { log: join(root, 'traffic.jsonl'), fix: true, json: true });
  expect(fixed).toEqual([]);
  expect(findings.at(-1)).toMatchObject({ cause: 'tools-reordered', fixes: [{ id: 'sort', automatic: false }] });
  expect(readFileSync(join(root, 'a.py'), 'utf8')).toBe(UNSORTED);
});

test('with a log, --fix sorts the tools that it shows to move', async () => {
  const tools = ['read', 'write'].map((name) => ({ name, description: RULES, input_schema: { type: 'object' } }));
  const { root } = await project({
    'a.py': UNSORTED.replace('"type": "function", ', '').replace(
      /client.*/,
      'client.messages.create(model="claude-sonnet-4-6", tools=tools, messages=history, cache_control=MARKER)',
    ),
    'traffic.jsonl': logOf((turn) => ({
      tools: turn % 2 ? tools.toReversed() : tools,
      cache_control: { type: 'ephemeral' },
    })),
  });
  const { fixed } = await run(root, { log: join(root, 'traffic.jsonl'), fix: true, json: true });
  expect(fixed).toMatchObject([{ fix: 'sort', files: ['a.py'] }]);
});

test('traffic gives a finding its turns and cost, at the prices of --prices', async () => {
  const { root } = await project({
    'agent.ts': AGENT,
    'prompt.ts': `export const system = () => '${RULES}';\n`,
    'traffic.jsonl': logOf(() => ({ system: RULES })),
  });
  const prices = join(root, 'prices.json');
  const findingAt = async (input) => {
    writeFileSync(prices, JSON.stringify({ 'claude-sonnet-4-6': { input, read: input / 10 } }));
    return (await run(root, { log: join(root, 'traffic.jsonl'), prices, json: true })).findings[0];
  };
  const cheap = await findingAt(10);
  expect(cheap).toMatchObject({ severity: 'warning', turns: [2, 3, 4], locations: [{ file: 'agent.ts' }] });
  expect((await findingAt(20)).wastedUsd / cheap.wastedUsd).toBeCloseTo(2);
  await expect(run(root, { prices })).rejects.toThrow('--log');
});

test('a folder that is not there is an error', async () => {
  const { root } = await project({});
  await expect(run(join(root, 'missing'), {})).rejects.toThrow('Cannot read');
});
