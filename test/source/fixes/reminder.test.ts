import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { applyFix } from '../../../src/source/fixes/fix-all';
import { applyFirstFixes } from './harness/first-fixes';
import { remedies } from '../../../src/source/fixes/remedies';
import { lint } from '../../../src/source/lint/lint';
import { Workspace } from '../../../src/source/semantic/workspace';
import { writerOf } from '../../../src/source/syntax/languages';
import { grammars, project } from '../project';
import { filesOf } from './harness/fixture';
import { fixed, marked } from './harness/marked';

const agent = (system) => `const history = [];
export async function ask(text: string) {
  history.push({ role: 'user', content: text });
  await client.responses.create({ model: 'gpt', instructions: ${system}, input: history });
}
`;
const tagged = async (system) => (await fixed({ 'agent.ts': agent(system) }, 'dynamic-value')).after['agent.ts'];

test('the note says what changes for the model', async () => {
  const { fixes } = await fixed({ 'agent.ts': agent('`Be kind.\\nTime: ${«new Date()»}`') }, 'dynamic-value');
  expect(fixes[0].note).toMatch(/^The model gets this text in a reminder.*stays in the history\.$/);
});

test('a date alone is left to the user', async () => {
  const { workspace } = await project({ 'agent.ts': agent('`Be kind.\\nToday: ${new Date().toDateString()}`') });
  expect(applyFirstFixes(workspace, [])).toEqual([]);
});

test.each([
  ['a fact', 'Be kind. The time is ${«new Date()»}. Be brief.', 'time>The time is ${new Date()}.</system-reminder'],
  ['an instruction', 'Never book before ${«new Date()»}.', 'Never book before <value k3f9>${new Date()}</value k3f9>.'],
  ['German', 'Buche nie vor ${«new Date()»}.', 'Buche nie vor <value k3f9>${new Date()}</value k3f9>.'],
])('of a sentence in %s, only what states the value leaves', async (_, text, expected) => {
  expect(await tagged(`\`${text}\``)).toContain(expected);
});

test('fields of the same record leave a sentence together, and other values stay', async () => {
  expect(await tagged('`Always greet ${name} about order ${«state.order»} and seat ${state.seat}.`')).toContain(
    '${name} about order <value k3f9>${state.order}</value k3f9> and seat <value k3f9>${state.seat}</value k3f9>.',
  );
});

test('an element stays where only one of its lines leaves', async () => {
  const section = '`\\n<env>\\nWorking directory: ${«cwd»}${rules}\\n</env>`';
  expect(await tagged(`'Be kind.' + (cwd ? ${section} : '')`)).toMatch(/<env>\\n<system-reminder k3f9 [\w-]+>Working/);
});

test('a helper whose text is also shown to people gets no tags', async () => {
  const helper = 'const status = () => `Time: ${«new Date()»}`;\nexport const banner = (res) => res.send(status());\n';
  const { after } = await fixed({ 'a.ts': helper + agent('`Be kind.\\n${status()}`') }, 'dynamic-value');
  expect(after['a.ts']).toContain(helper.replace(/[«»]/g, ''));
  expect(after['a.ts']).toContain('<value k3f9>${status()}</value k3f9>');
});

test('the lines that a generator adds to a list are tagged one by one, with their heading', async () => {
  const source = `history = []
def ask(text, facts):
    history.append({"role": "user", "content": text})
    parts = ["Be kind."]
    parts.append("## Facts")
    parts.extend(«f"- {fact}" for fact in facts»)
    client.responses.create(model="gpt", instructions="\\n".join(parts), input=history)
`;
  const { after } = await fixed({ 'a.py': source.replace('(«', '«(').replace('»)', ')»') }, 'dynamic-value');
  expect(after['a.py']).toContain('parts.append("<system-reminder k3f9 facts>## Facts<');
  expect(after['a.py']).toContain(
    'parts.extend(f"<system-reminder k3f9 facts>- {fact}</system-reminder k3f9 trim>" for',
  );
});

test('a second fix uses the same file and key, and adds only what its API needs', async () => {
  const first = await fixed({ 'a.ts': agent('`Be kind.\\nTime: ${«new Date()»}`') }, 'dynamic-value');
  expect(first.after['reminders.ts']).not.toContain('Anthropic');
  const claude = agent('`Be brief.\\nTime: ${«new Date()»}`')
    .replace('responses', 'messages')
    .replace(/instructions(.*)input/, 'system$1messages');
  const { after } = await fixed({ ...first.after, 'b.ts': claude }, 'dynamic-value');
  expect(Object.keys(after).sort()).toEqual(['a.ts', 'b.ts', 'reminders.ts']);
  expect(after['reminders.ts'].match(/^export function \w+|function dueReminders/gm)).toEqual([
    'export function withResponsesReminders',
    'function dueReminders',
    'export function withAnthropicReminders',
  ]);
});

test('a request is found among any number of files that use the same name', async () => {
  const noise = Array.from({ length: 80 }, (_, i) => [`a${i}.ts`, 'export const system = () => 1;\nsystem();\n']);
  const files = {
    ...Object.fromEntries(noise),
    'prompt.ts': 'export const system = () => `Be kind.\\nTime: ${«new Date()»}`;\n',
    'y.ts': `import { system } from './prompt';\n${agent('system()')}`,
    'z.ts': `import { system } from './prompt';\n${agent('system()')}`,
  };
  const { after } = await fixed(files, 'dynamic-value');
  expect(Object.keys(after).filter((path) => after[path].includes('withResponsesReminders({'))).toEqual([
    'y.ts',
    'z.ts',
  ]);
});

const UNSEEN = {
  'prompt.ts': 'export const systemPrompt = () => `You are kind.\\nTime: ${«new Date()»}`;\n',
  'sales.ts': agent('registry.get("sales")'),
  'support.ts': agent('registry.get("support")'),
};

test('where several requests could send the text, each is a choice for the user', async () => {
  const { fixes, canPoint } = await fixed(UNSEEN, 'dynamic-value');
  expect(fixes.map(({ title }) => title.split(' at ')[1])).toEqual(['each request', 'sales.ts:4', 'support.ts:4']);
  expect(fixes.filter(({ doubt }) => !doubt)).toEqual([]);
  expect(canPoint).toBe(true);
});

test('the call that the user points at is the one that lifts', async () => {
  const { workspace, site, root, files } = await marked(UNSEEN, 'dynamic-value');
  const file = workspace.file(join(root, 'support.ts'));
  const start = file.text.indexOf('create');
  applyFix(workspace, remedies(workspace, site, undefined, file.span(start, start)).fixes[0]);
  const after = filesOf(workspace, root, files);
  expect(after['support.ts']).toContain('create(withResponsesReminders({');
  expect(after['sales.ts']).toBe(files['sales.ts']);
});

test("advice is written with the user's own names, and runs", async () => {
  const source = 'export const systemPrompt = (zone) => `You are kind.\\nTime: ${«clock(zone)»} (${zone})`;\n';
  const { advice } = await fixed({ 'prompt.ts': source }, 'dynamic-value');
  const reminder = new Function('clock', 'zone', `${advice.code} return reminder;`)(() => '09:30', 'UTC');
  expect(reminder).toBe('<system-reminder>\nTime: 09:30 (UTC)\n</system-reminder>');
});

test.each(['python', 'typescript'])('the %s example gets an automatic reminder', async (name) => {
  const workspace = await Workspace.open([join(import.meta.dirname, '../../../examples', name)], { grammars });
  expect(applyFirstFixes(workspace, []).map(({ fix }) => fix.placement)).toEqual(['stored']);
  expect(lint(workspace)).toEqual([]);
});

test('any text stays text in generated code', async () => {
  const { workspace, root } = await project({ 'a.js': '' });
  const writer = writerOf(workspace.file(join(root, 'a.js')));
  const pieces = fc.oneof(fc.constantFrom('`', '${', '}', '\\', '"', "'", '\n', '\r', '\u2028', '\ud800'), fc.string());
  fc.assert(
    fc.property(fc.array(pieces), (parts) => {
      const text = parts.join('');
      expect(new Function(`return ${writer.string(text)}`)()).toBe(text);
      expect(new Function(`return ${writer.template([text, '1', text])}`)()).toBe(`${text}1${text}`);
    }),
    { seed: 1 },
  );
});

test('every value that one change runs across leaves, and the others stay', async () => {
  const system = '`Shop: ${shop}. Name: ${name}. Their plan: ${plan}. Credit: ${credit}. Region: ${region}.`';
  const change = {
    left: 'Shop: Tents. Name: ',
    before: 'Ann. Their plan: gold. Credit: 5',
    after: 'Bo. Their plan: basic. Credit: 0',
    right: '. Region: EU.',
  };
  const { workspace } = await project({ 'agent.ts': agent(system) });
  const [{ fix }] = applyFirstFixes(workspace, [{ evidence: { cause: 'system-changed', layer: 'system', change } }]);
  const edited = workspace.files().find(({ path }) => path.endsWith('agent.ts')).text;
  const moved = [...edited.matchAll(/<system-reminder [^>]*>[^$]*\$\{(\w+)/g)].map(([, name]) => name);
  expect(moved).toEqual(['name', 'plan', 'credit']);
  expect(fix.title).toMatch(/^Move the (name|plan|credit) into/);
});
