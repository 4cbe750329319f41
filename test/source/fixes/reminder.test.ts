import { basename, join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { quoted, template } from '../../../src/source/edit/style';
import { fixAll } from '../../../src/source/fixes/fix-all';
import { lint } from '../../../src/source/lint/lint';
import { Workspace } from '../../../src/source/semantic/workspace';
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

const toolLoop = (extra) => ({
  'agent.py': `history = []
def ask(text: str):
    history.append({"role": "user", "content": text})
    while True:
        system = f"Be kind.\\nTime: {«datetime.now()»}"
        reply = client.chat.completions.create(model="gpt", tools=TOOLS, messages=[{"role": "system", "content": system}, *history])
        if not reply.tool_calls:
            return reply
        for call in reply.tool_calls:
            history.append({"role": "tool", "tool_call_id": call.id, "content": run(call)})
`,
  'view.py': `${extra}\n`,
});

test.each([
  ['turns = sum(m["role"] == "user" for m in load())', false],
  ['asked = [m for m in load() if m.get("role") in ("system", "user")]', false],
  ['asked = [m for m in load() if "user" != m.role]', false],
  ['asked = [m for m in load() if isinstance(m, HumanMessage)]', false],
  ['answers = [m for m in load() if m["role"] == "assistant"]', true],
  ['is_plain = account.role == "user"', true],
  ['# m["role"] == "user"', true],
])('beside `%s`, a user message follows tool results: %s', async (extra, follows) => {
  const { fixes, after } = await fixed(toolLoop(extra), 'dynamic-value');
  expect(after['agent.py']).toContain('{text}\\n\\n{time_reminder()}');
  expect(after['agent.py'].includes('"content": time_reminder()')).toBe(follows);
  expect(fixes[0].note.includes('view.py:1 looks for those')).toBe(!follows);
});

test.each([
  ['not a git repo', true],
  ['Cannot read the status.', true],
  ['Ask the user for the status', false],
  ['No status, so tell the user', false],
])('a section whose fallback is "%s" is moved: %s', async (fallback, isMoved) => {
  const source = agent('`Be kind.\\n\\n# Git status\\n${«status()»}`')['agent.ts'];
  const helper = `function status() {\n  try {\n    return run();\n  } catch {\n    return '${fallback}';\n  }\n}\n`;
  const { fixes } = await fixed({ 'agent.ts': source + helper }, 'dynamic-value');
  expect(fixes).toHaveLength(Number(isMoved));
});

test('a label may stand a sentence before its value, if it names facts', async () => {
  const after = async (label) =>
    (await fixed(agent(`\`Be kind.\\n\\n${label}:\\n\${«load()»}\``), 'dynamic-value')).after['agent.ts'];
  const moved = await after('This is what you know about them. Use it if it helps');
  expect(moved).toContain('Use it if it helps:\\n(see the latest system reminder)');
  expect(moved).toContain('<system-reminder>\\nThis is what you know about them:\\n${load()}');
  expect(await after('These are the steps. Use them in order')).not.toContain('reminder');
});

test('a phrase with two values gets one pointer', async () => {
  const files = agent('`Be kind. It is ${now.toDateString()} at ${now.toTimeString()}. Use this for deadlines.`');
  const source = files['agent.ts'].replace('  await', '  const now = «new Date()»;\n  await');
  const { after } = await fixed({ 'agent.ts': source }, 'dynamic-value');
  expect(after['agent.ts']).toContain('It is as given in the latest system reminder. Use this');
  expect(after['agent.ts']).toContain('It is ${now.toDateString()} at ${now.toTimeString()}.');
});

test('two reminders join content without nesting', async () => {
  const { workspace, root } = await project({
    'agent.py': `import uuid
from datetime import datetime
history = []
def ask(content):
    history.append({"role": "user", "content": content})
    while True:
        reply = client.messages.create(model="claude", system=f"Be kind.\\nTime: {datetime.now()}\\nTrace: {uuid.uuid4()}", messages=history)
        if reply.stop_reason != "tool_use":
            return reply
        history.append({"role": "user", "content": [{"type": "tool_result", "tool_use_id": b.id} for b in reply.content]})
`,
  });
  fixAll(workspace, []);
  const text = workspace.text(join(root, 'agent.py'));
  expect(text).toContain('with_reminder(content, f"{time_reminder()}\\n\\n{trace_reminder()}")');
  expect(text).toContain(
    'for b in reply.content] + [{"type": "text", "text": time_reminder()}, {"type": "text", "text": trace_reminder()}]',
  );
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

test('a value that the prompt read under a condition is still only read under it', async () => {
  const files = {
    'agent.ts': `const history = [];
export async function ask(text: string) {
  const hits = await search(text);
  console.log(hits);
  let system = 'Be kind.';
  if (hits) system += \`\\nBest result: \${«hits.best.title»}\`;
  history.push({ role: 'user', content: text });
  await client.responses.create({ model: 'gpt', instructions: system, input: history });
}
`,
  };
  const { after } = await fixed(files, 'dynamic-value');
  expect(after['agent.ts'].match(/.{0,7}hits\.best\.title.{0,5}/g)).toEqual(["hits ? hits.best.title : ''"]);
});

test('a section whose helper writes its own heading moves whole', async () => {
  const files = {
    'agent.py': `history = []

def section(todos):
    lines = ["# Open todos"]
    for todo in «todos»:
        lines.append(f"- {todo}")
    return "\\n".join(lines)

def ask(text: str, todos):
    history.append({"role": "user", "content": text})
    client.responses.create(model="gpt", instructions="Be kind.\\n\\n" + section(todos), input=history)
`,
  };
  const { after } = await fixed(files, 'dynamic-value');
  expect(after['agent.py']).toContain('instructions="Be kind.", input');
  expect(after['agent.py']).toContain('lines = ["# Open todos"]');
  expect(after['agent.py']).toMatch(/<system-reminder>.*\{section\(todos\)\}/);
});

test.each([
  ['after a condition', 'isOn && `Time: ${«new Date()»}`', '.filter(Boolean)'],
  ['in a ternary', 'isOn ? `Time: ${«new Date()»}` : null', ''],
  ['from a helper', 'clock()', ''],
])('a section that is left out %s sends no reminder', async (_, item, filter) => {
  const clock = item === 'clock()' ? 'function clock() {\n  if (isOn) return `Time: ${«new Date()»}`;\n}\n' : '';
  const source = `${clock}async function ask(text) {
  history.push({ role: 'user', content: text });
  await client.responses.create({ model: 'gpt', instructions: ['Be kind.', ${item}]${filter}.join('\\n'), input: history });
}
`;
  const { after } = await fixed({ 'agent.js': `const history = [];\n${source}` }, 'dynamic-value');
  const sent = async (isOn) => {
    const ask = new Function('isOn', 'client', `${after['agent.js']}; return ask;`);
    return new Promise((create) => ask(isOn, { responses: { create } })('Hi'));
  };
  expect((await sent(false)).input).toEqual([{ role: 'user', content: 'Hi' }]);
  expect((await sent(true)).input[0].content).toMatch(/^Hi\n\n<system-reminder>\nTime: \w/);
});

test('a state that is left out is sent as (none)', async () => {
  const system = "['Be kind.', notes.length > 0 && `# Notes\\n${«notes».join()}`].filter(Boolean).join()";
  const { after } = await fixed(agent(system), 'dynamic-value');
  expect(after['agent.ts']).toContain("= (notes.length > 0 && `# Notes\\n${notes.join()}`) || '(none)';");
});

test('advice does not use the variable of a loop', async () => {
  const source = `const history = [];
export async function ask(text: string, todos) {
  history.push({ role: 'user', content: text });
  const lines = ['Be kind.', '# Todos'];
  todos.forEach((todo) => lines.push(«\`- \${todo}\`»));
  await client.responses.create({ model: 'gpt', instructions: lines.join('\\n'), input: history });
}
`;
  const { advice } = await fixed({ 'agent.ts': source }, 'dynamic-value');
  expect(advice.code).toContain('Make `section` from the lines that agent.ts:5 writes.');
  expect(advice.code).not.toContain('${todo}');
});
