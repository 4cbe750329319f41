import {
  chmodSync,
  linkSync,
  lstatSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { lintFolder } from '../../../src/cli/lint-folder';
import { decide } from '../../../src/source/fixes/decide';
import { fixAll } from '../../../src/source/fixes/fix-all';
import { problemsOf } from '../../../src/source/fixes/problems';
import { grammars, project } from '../project';
import { marked } from './harness/marked';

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
  expect(text).toMatch(/^\uFEFFimport \{ system \}.*\r\nimport \{ withAnthropicReminders \}/);
  expect(text).not.toMatch(/(?<!\r)\n/);
  expect(statSync(file).mode).toBe(mode);
  expect(readdirSync(root).sort()).toEqual(['agent.ts', 'lib', 'reminders.ts']);

  expect((await run(root, { fix: true, json: true })).fixed).toEqual([]);
  expect(readFileSync(file, 'utf8')).toBe(text);
});

test('--fix writes through a hard link and a symbolic link', async () => {
  const { root } = await project({ 'agent.ts': AGENT, 'lib/index.ts': '' });
  const { root: outside } = await project({ 'prompt.ts': PROMPT });
  symlinkSync(join(outside, 'prompt.ts'), join(root, 'lib/prompt.ts'));
  linkSync(join(root, 'agent.ts'), join(outside, 'agent.ts'));
  await run(root, { fix: true });
  expect(lstatSync(join(root, 'lib/prompt.ts')).isSymbolicLink()).toBe(true);
  expect(readFileSync(join(outside, 'prompt.ts'), 'utf8')).toContain('<system-reminder');
  expect(readFileSync(join(outside, 'agent.ts'), 'utf8')).toContain('withAnthropicReminders');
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
  const prompt = 'export const systemPrompt = () => `You are kind.\\nTime: ${Date.now()}`;\n';
  const output = await run((await project({ 'prompt.ts': prompt })).root, { fix: true });
  expect(output).toMatch(/prompt\.ts:1 .*\n.*\n {2}No automatic fix\. Cacheblame found no request/);
  expect(output).toContain('const reminder = `<system-reminder>\\nTime: ${Date.now()}\\n</system-reminder>`;');
});

test('an order that rarely changes is left to the editor, with that reason', async () => {
  const registry = `class Registry:
    def __init__(self): self.tools = {}
    def register(self, tool): self.tools[tool.name] = tool
    def unregister(self, name): self.tools.pop(name)
    def ask(self, history):
        client.responses.create(model="gpt", tools=[tool.schema() for tool in self.tools.values()], input=history)
`;
  const { findings, fixed } = await run((await project({ 'a.py': registry })).root, { fix: true, json: true });
  expect(fixed).toEqual([]);
  expect(findings).toMatchObject([
    { fixes: [{ id: 'sort' }], advice: { reason: expect.stringContaining('order rarely changes') } },
  ]);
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

const RULES = 'Be kind to the customer. '.repeat(400);

/** Four turns without a marker, each with the system prompt that `systemAt` gives. */
function logOf(systemAt) {
  const messages = [];
  const bodies = [0, 1, 2, 3].map((turn) => {
    if (turn) messages.push({ role: 'assistant', content: 'Yes.' });
    messages.push({ role: 'user', content: `Question ${turn}` });
    return JSON.stringify({ model: 'claude-sonnet-4-6', max_tokens: 9, system: systemAt(turn), messages });
  });
  return bodies.join('\n');
}

async function withTraffic(prompt, systemAt) {
  const { root } = await project({
    'agent.ts': AGENT,
    'lib/prompt.ts': `export function system() {\n  const notes = load();\n  return \`${RULES}\\n\\n${prompt}\`;\n}\n`,
    'traffic.jsonl': logOf((turn) => `${RULES}\n\n${systemAt(turn)}`),
  });
  return { root, log: join(root, 'traffic.jsonl') };
}

test('--fix holds a marker back behind a clock that stays, but not for another agent', async () => {
  const { root } = await project({
    'agent.ts': AGENT,
    'lib/prompt.ts': 'export const system = () => `Be kind.\\nTime: ${new Date().toISOString()}`.toUpperCase();\n',
    'other.ts': AGENT.replace('system: system()', "system: 'Be brief.'"),
  });
  const { fixed, findings } = await run(root, { fix: true, json: true });
  expect(fixed).toMatchObject([{ fix: 'add-breakpoint', files: ['other.ts'] }]);
  const warning = expect.stringContaining('keeps changing at lib/prompt.ts:1');
  expect(findings.find(({ cause }) => cause === 'no-breakpoint')).toMatchObject({
    fixes: [{ automatic: false, note: warning }],
    advice: { reason: warning },
  });
});

test('--fix holds a marker back behind a fault that only traffic shows, and calls that fault hidden', async () => {
  const { root, log } = await withTraffic(
    'Always obey: ${notes}',
    (turn) => `Always obey: ${'rule '.repeat(turn + 1)}`,
  );
  const output = await run(root, { log, fix: true });
  expect(output).toContain('No automatic fix. The start of this prompt keeps changing');
  expect(output).toContain('hidden behind another fault on 3 turns');
  expect(output).not.toContain('$0.00.');
  expect(readFileSync(join(root, 'agent.ts'), 'utf8')).toBe(AGENT);
});

test('--fix moves a section that only traffic shows, then adds the marker, and prints each note under its fix', async () => {
  const { root, log } = await withTraffic(
    '## Notes\\n${notes}\\n\\n${POLICY}',
    (turn) => `## Notes\n${'- likes tea\n'.repeat(turn + 1)}\nNever promise a refund.`,
  );
  expect((await run(root, { log, json: true })).findings.map(({ fixes }) => fixes[0].automatic)).toEqual([true, true]);
  expect(await run(root, { log, fix: true })).toMatch(
    /Move the notes.*\n.*stays in the history.*\n.*Add cache_control.*\n.*five minutes/,
  );
  expect((await run(root, { log, fix: true, json: true })).fixed).toEqual([]);
});

test('where traffic fits two requests, --fix names the other one and changes neither', async () => {
  const source = AGENT.replace('system()', "[{ type: 'text', text: system(), cache_control: { type: 'ephemeral' } }]");
  const { workspace } = await project({ 'a.ts': source, 'b.ts': source });
  const evidence = { cause: 'breakpoint-misplaced', api: 'anthropic', model: 'claude-sonnet-4-6', layer: 'messages' };
  const problems = problemsOf(workspace, [{ evidence }]);
  expect(decide(problems[0], { workspace, problems })).toMatchObject({
    fixes: [{ doubt: expect.stringMatching(/also fits [ab]\.ts:7/) }],
  });
  expect(fixAll(workspace, [{ evidence }])).toEqual([]);
});

test('a place that only supplies the text of a section is no rival', async () => {
  const { workspace, site, root } = await marked(
    {
      'agent.ts': `import { notes } from './notes';\n${AGENT.replace('system()', '`Be kind.\\n\\nNotes:\\n${«notes.join()»}`')}`,
      'notes.ts': 'export const notes = [];\nexport const add = (text) => notes.push(`Asked: ${text}`);\n',
      'other.ts': 'export const prompt = (text) => `Topic: ${text}`;\n',
    },
    'dynamic-value',
  );
  const isAutomaticBeside = (name) => {
    const file = workspace.file(join(root, name));
    const start = file.text.indexOf('text}');
    const problem = {
      site,
      finding: {
        evidence: { cause: 'system-changed', change: { left: 'Notes:\n', before: '', after: 'Asked: why', right: '' } },
      },
      others: [{ ...site, ...file.span(start, start + 4), hole: file.span(start, start + 4) }],
      isCertain: false,
    };
    return !decide(problem, { workspace, problems: [problem] }).fixes[0].doubt;
  };
  expect(['notes.ts', 'other.ts'].map(isAutomaticBeside)).toEqual([true, false]);
});

test('--prices sets the cost of a finding', async () => {
  const { root, log } = await withTraffic('Be brief.', () => 'Be brief.');
  const prices = join(root, 'prices.json');
  const costAt = async (input) => {
    writeFileSync(prices, JSON.stringify({ 'claude-sonnet-4-6': { input, read: input / 10 } }));
    return (await run(root, { log, prices, json: true })).findings[0].wastedUsd;
  };
  expect((await costAt(20)) / (await costAt(10))).toBeCloseTo(2);
  await expect(run(root, { prices })).rejects.toThrow('--log');
});

test('a folder that is not there is an error', async () => {
  const { root } = await project({});
  await expect(run(join(root, 'missing'), {})).rejects.toThrow('Cannot read');
});
