import { basename, join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { quoted, template } from '../../../src/source/fixes/edit/style';
import { fixAll } from '../../../src/source/fixes/fix-all';
import { lint } from '../../../src/source/lint';
import { Workspace } from '../../../src/source/workspace';
import { grammars, project } from '../project';
import { fixed } from './harness/marked';

const agent = (system, messages = 'history') => ({
  'agent.ts': `const history = [];
export async function ask(text: string) {
  history.push({ role: 'user', content: text });
  await client.responses.create({ model: 'gpt', instructions: ${system}, input: ${messages} });
}
`,
});

test('the note says that the reminder becomes part of the history', async () => {
  const { fixes } = await fixed(agent('`Be kind.\\nTime: ${«new Date()»}`'), 'dynamic-value');
  expect(fixes).toMatchObject([{ id: 'move-to-reminder', automatic: true, note: expect.stringContaining('history') }]);
});

test('where two lists could be the history, each is a choice and none is automatic', async () => {
  const files = {
    'agent.ts': `const sales = [], support = [];
export function toSales(text: string) {
  sales.push({ role: 'user', content: text });
}
export function toSupport(text: string) {
  support.push({ role: 'user', content: text });
}
export async function ask(isSale: boolean) {
  await client.responses.create({ model: 'gpt', instructions: \`Be kind.\\nTime: \${«new Date()»}\`, input: isSale ? sales : support });
}
`,
  };
  const { fixes } = await fixed(files, 'dynamic-value');
  const uses = ({ edits }) => edits.filter(({ text }) => text.includes('${timeReminder()}')).length;
  expect(fixes.map((fix) => [fix.title.split(' in ')[1], uses(fix), fix.automatic])).toEqual([
    ['every list', 2, false],
    ['`sales`', 1, false],
    ['`support`', 1, false],
  ]);
});

test('a date alone is left to the user', async () => {
  const { workspace } = await project(agent('`Be kind.\\nToday: ${new Date().toDateString()}`'));
  expect(fixAll(workspace, [])).toEqual([]);
});

test('a section is sent every time where a window could drop its last copy', async () => {
  const source = '`Be kind.\\n\\nMemory:\\n${«readMemory()»}`';
  expect((await fixed(agent(source), 'dynamic-value')).after['agent.ts']).toContain('isLatestReminder');
  const { after } = await fixed(agent(source, 'history.slice(-10)'), 'dynamic-value');
  expect(after['agent.ts']).toContain('${text}\\n\\n${memoryReminder()}');
});

test('a parameter that tests pass is kept', async () => {
  const { after } = await fixed(
    {
      'prompt.ts': 'export const system = (now: Date) => `Be kind.\\nTime: ${now}`;\n',
      'prompt.test.ts': "import { system } from './prompt';\nsystem(new Date(0));\n",
      'agent.ts': `import { system } from './prompt';\n${agent('system(«new Date()»)')['agent.ts']}`,
    },
    'dynamic-value',
  );
  expect(after['prompt.ts']).toContain('(_now: Date)');
  expect(after['agent.ts']).toContain('system(new Date())');
});

test('both examples get an automatic reminder', async () => {
  const workspace = await Workspace.open([join(import.meta.dirname, '../../../examples')], { grammars });
  const applied = fixAll(workspace, []).map(({ site, fix }) => `${basename(site.file)} ${fix.id}`);
  expect(applied).toEqual(['prompt.py move-to-reminder', 'prompt.ts move-to-reminder']);
  expect(lint(workspace)).toEqual([]);
});

test('any text stays text in generated code', () => {
  const pieces = fc.oneof(fc.constantFrom('`', '${', '}', '\\', '"', "'", '\n', '\r', '\u2028', '\ud800'), fc.string());
  const style = { python: false, quote: "'" };
  fc.assert(
    fc.property(fc.array(pieces), (parts) => {
      const text = parts.join('');
      expect(new Function(`return ${quoted(text, style)}`)()).toBe(text);
      expect(new Function(`return ${template([text, '1', text], style)}`)()).toBe(`${text}1${text}`);
    }),
    { seed: 1 },
  );
});
