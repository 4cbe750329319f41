import { chmodSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { lintFolder } from '../../../src/cli/lint-folder';
import { grammars, project } from '../project';

afterEach(() => void vi.restoreAllMocks());

async function run(root, options) {
  const log = vi.spyOn(console, 'log').mockImplementation(() => {});
  log.mockClear();
  await lintFolder(root, options, grammars);
  const output = log.mock.calls.map(([line]) => line ?? '').join('\n');
  return options.json ? JSON.parse(output) : output;
}

const PROMPT =
  'export const system = () => `Be kind.\\nTime: ${new Date().toISOString()}\\nTrace: ${crypto.randomUUID()}`;\n';
const AGENT = `import { system } from './lib/prompt';

const history = [];

export async function ask(text: string) {
  history.push({ role: 'user', content: text });
  await client.messages.create({ model: 'claude-sonnet-4-6', system: system(), messages: history });
}
`;

test('without traffic, a finding has no turns and no cost', async () => {
  const { root } = await project({ 'agent.ts': AGENT, 'lib/prompt.ts': PROMPT });
  const { version, findings } = await run(root, { json: true });
  expect(version).toBe(1);
  expect(findings[0]).toMatchObject({
    cause: 'dynamic-value',
    severity: 'warning',
    turns: [],
    wastedUsd: null,
    locations: [{ file: 'lib/prompt.ts', line: 1 }],
    fixes: [{ id: 'move-to-reminder', automatic: true }],
  });
});

test('--fix applies several fixes, keeps the mark, line ends and mode, and does nothing the second time', async () => {
  const { root } = await project({ 'agent.ts': `\uFEFF${AGENT.replaceAll('\n', '\r\n')}`, 'lib/prompt.ts': PROMPT });
  const file = join(root, 'agent.ts');
  chmodSync(file, 0o750);
  const { mode } = statSync(file);
  const { findings, fixed } = await run(root, { fix: true, json: true });
  expect(fixed.map(({ fix }) => fix)).toEqual(['move-to-reminder', 'move-to-reminder', 'add-breakpoint']);
  expect(findings).toEqual([]);
  const text = readFileSync(file, 'utf8');
  expect(text).toMatch(/^\uFEFFimport \{ system, timeReminder, traceReminder \}/);
  expect(text).not.toMatch(/(?<!\r)\n/);
  expect(statSync(file).mode).toBe(mode);
  expect(readdirSync(root).sort()).toEqual(['agent.ts', 'lib']);

  expect((await run(root, { fix: true, json: true })).fixed).toEqual([]);
  expect(readFileSync(file, 'utf8')).toBe(text);
});

test('a fix that would touch a file in another encoding is not applied to any file', async () => {
  const { root } = await project({ 'lib/prompt.ts': PROMPT });
  const bytes = Buffer.from(`// café\n${AGENT}`, 'latin1');
  writeFileSync(join(root, 'agent.ts'), bytes);
  expect(await run(root, { fix: true })).toContain('agent.ts is not valid UTF-8');
  expect(readFileSync(join(root, 'agent.ts'))).toEqual(bytes);
  expect(readFileSync(join(root, 'lib/prompt.ts'), 'utf8')).toBe(PROMPT);
});

test('where no fix is safe, it prints why and what to add', async () => {
  const route =
    'export const POST = (messages) => streamText({ model, system: `Be kind.\\nTime: ${Date.now()}`, messages });\n';
  const output = await run((await project({ 'route.ts': route })).root, { fix: true });
  expect(output).toMatch(/route\.ts:1 .*\n.*\n {2}No automatic fix\. Cacheblame could not find/);
  expect(output).toContain('const reminder = `<system-reminder>\\nTime: ${Date.now()}\\n</system-reminder>`;');
});

test('traffic raises a hint to one warning with its turns and cost, which --fix then cures', async () => {
  const rules = 'Be kind to the customer. '.repeat(400);
  const messages = [];
  const log = ['Mon', 'Tue', 'Wed'].map((day, index) => {
    messages.push(...(index ? [{ role: 'assistant', content: 'Yes.' }] : []), {
      role: 'user',
      content: `Question ${index}`,
    });
    const system = `${rules}\nToday's date: ${day} Mar 0${index + 2} 2026`;
    return JSON.stringify({
      model: 'claude-sonnet-4-6',
      max_tokens: 9,
      cache_control: { type: 'ephemeral' },
      system,
      messages,
    });
  });
  const { root } = await project({
    'agent.ts': AGENT.replace('messages: history', "messages: history, cache_control: { type: 'ephemeral' }"),
    'lib/prompt.ts': `export const system = () => \`${rules}\\nToday's date: \${new Date().toDateString()}\`;\n`,
    'traffic.jsonl': log.join('\n'),
  });
  const options = { log: join(root, 'traffic.jsonl'), json: true };
  expect((await run(root, { json: true })).findings).toMatchObject([{ severity: 'hint' }]);
  const { findings } = await run(root, options);
  expect(findings).toMatchObject([{ severity: 'warning', turns: [2, 3], locations: [{ file: 'lib/prompt.ts' }] }]);
  expect(findings[0].wastedUsd).toBeGreaterThan(0);

  expect(await run(root, { ...options, fix: true })).toMatchObject({
    findings: [],
    fixed: [{ fix: 'move-to-reminder' }],
  });
  expect((await run(root, { ...options, fix: true })).fixed).toEqual([]);
});

test('a folder that is not there is an error', async () => {
  const { root } = await project({});
  await expect(run(join(root, 'missing'), {})).rejects.toThrow('Cannot read');
});
