import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { applyFix } from '../../../src/source/fixes/fix-all';
import { applyFirstFixes } from './harness/first-fixes';
import { remedies } from '../../../src/source/fixes/remedies';
import { lint } from '../../../src/source/lint/lint';
import { Workspace } from '../../../src/source/semantic/workspace';
import { writerOf } from '../../../src/source/syntax/languages';
import { dialectOf } from '../../../src/source/syntax/languages/dialect';
import { grammars, project } from '../project';
import { filesOf } from './harness/fixture';
import { fixed, marked } from './harness/marked';

const agent = (system) => `const history = [];
export async function ask(text: string) {
  history.push({ role: 'user', content: text });
  await client.responses.create({ model: 'gpt', instructions: ${system}, input: history });
}
`;
const moved = async (system) => (await fixed({ 'agent.ts': agent(system) }, 'dynamic-value')).after['agent.ts'];
/** The files after the fix with this id. */
async function after(source, id, options) {
  const { workspace, site, root, files } = await marked(source, 'dynamic-value');
  applyFix(
    workspace,
    remedies(workspace, site, undefined, options).fixes.find((fix) => fix.id === id),
  );
  return { files: filesOf(workspace, root, files), workspace };
}

test('a clock that is passed in may be read again', async () => {
  const files = {
    'prompt.ts': 'export function briefing(at: Date) {\n  return `Be kind.\\nTime: ${«at.toISOString()»}`;\n}\n',
    'prompt.test.ts': "import { briefing } from './prompt';\nbriefing(new Date(0));\n",
    'agent.ts': `import { briefing } from './prompt';\n${agent('briefing(now())')}`.replace(
      'text: string',
      'text: string, { now = () => new Date() } = {}',
    ),
  };
  expect((await after(files, 'move-to-reminder')).files['agent.ts']).toMatch(/content: .*now\(\)/);
});

test('the note says what changes for the model', async () => {
  const { fixes } = await fixed({ 'agent.ts': agent('`Be kind.\\nTime: ${«new Date()»}`') }, 'dynamic-value');
  expect(fixes[0].note).toMatch(/^The model gets this text in a reminder.*shows the history shows it too\.$/);
});

test.each([
  ['a label', 'Be kind.\\nZeit: ${«new Date()»}', "'Be kind.'", '<system-reminder>Zeit: ${new Date()}<'],
  [
    'a sentence',
    'Never book before ${«new Date()»}.',
    "'Never book before (see the latest time reminder).'",
    'name="time">${new Date()}<',
  ],
  [
    'an order that ends in a colon',
    'Answer only from these notes:\\n${«notes»}',
    'notes:\\n(see the latest notes reminder)',
    'name="notes">${notes}<',
  ],
  ['a heading', 'Be kind.\\n\\n## Cart\\n${«cart»}\\n\\n## Rules', "'Be kind.\\n\\n## Rules'", '>## Cart\\n${cart}<'],
  [
    'an element with more in it',
    '<env>\\nShell: sh\\nFolder: ${«cwd»}\\n</env>',
    "'<env>\\nShell: sh\\n</env>'",
    '>Folder: ${cwd}<',
  ],
])('punctuation decides what leaves with a value: %s', async (_, text, prompt, reminder) => {
  const code = await moved(`\`${text}\``);
  expect(code).toContain(prompt);
  expect(code).toContain(reminder);
});

test.each([
  ["facts.length ? facts.join('\\n') : 'None.'", 'facts'],
  ['JSON.stringify(await loadCart(user))', 'cart'],
  ["readFileSync('notes/todo.md', 'utf8')", 'todo'],
  ['session.user.credits', 'credits'],
])('a reminder of %s is named %s', async (value, name) => {
  const { fixes } = await fixed({ 'agent.ts': agent(`\`Be kind, and mind \${«${value}»} too.\``) }, 'dynamic-value');
  expect(fixes[0].title).toBe(`Move the ${name} into a message reminder`);
});

test('both branches of an `if` in a loop move, with the declaration that feeds only them', async () => {
  const builder = `function system() {
  let text = 'Be kind.\\n';
  const done = readDone();
  for (const step of STEPS) {
    if (done.includes(step)) text += \`[x] \${«step»}\\n\`;
    else text += \`[ ] \${step}\\n\`;
  }
  return text + RULES;
}
`;
  const { after } = await fixed({ 'a.ts': builder + agent('system()') }, 'dynamic-value');
  const [reminder, system] = after['a.ts'].split('function system() {');
  expect(reminder).toMatch(/^function stepsReminder[^]*readDone[^]*\[x\][^]*\[ \]/);
  expect(system).toMatch(/^\n {2}let text = 'Be kind.\\n';\n {2}return text \+ RULES;/);
});

test.each([
  [
    'a function that holds nothing else',
    `function cart() {
  if (!items.length) return 'The cart is empty.';
  const lines = ['## Cart'];
  items.forEach((item) => {
    lines.push(\`- \${«item»}\`);
  });
  lines.push(\`Total: \${total()}\`);
  return lines.join('\\n');
}
const system = () => [RULES, cart()].join('\\n');`,
    'name="cart">${cart()}<',
  ],
  [
    'the fields of one object',
    'const system = () => `Be kind.\\nRoom: ${game.room}\\nHealth: ${«game.health»}`;',
    '>Room: ${game.room}\\nHealth: ${game.health}<',
  ],
  [
    'a builder that is bound',
    'function render(rules, load) {\n  return `${rules}\\nStock: ${«load()»}`;\n}\nconst system = render.bind(null, RULES, loadStock);',
    '>Stock: ${loadStock()}<',
  ],
])('the plain reminder reaches %s', async (_, builder, reminder) => {
  const { after } = await fixed(
    { 'a.js': `${builder}\n${agent('system()').replace(': string', '')}` },
    'dynamic-value',
  );
  expect(after['a.js']).toContain(reminder);
});

test("a builder's argument takes the place of its parameter, in another file", async () => {
  const { after } = await fixed(
    {
      'prompts.py': `def memory_section(user):
    known = facts(user)
    if not known:
        return ""
    return "Known so far:\\n" + «"\\n".join(known)»

def system_prompt(user):
    return "\\n".join(["Be kind.", memory_section(user), RULES])
`,
      'api.py': `import prompts

def chat(request):
    save(request.user, "user", request.text)
    client.responses.create(model="gpt", instructions=prompts.system_prompt(request.user), input=load(request.user))
`,
    },
    'dynamic-value',
  );
  expect(after['prompts.py']).toContain('def system_prompt():\n    return "\\n".join(["Be kind.", RULES])');
  expect(after['api.py']).toContain('name="memory">{prompts.memory_section(request.user)}<');
});

test('each way that sends the prompt gets the reminder', async () => {
  const route = (name) => agent('system()').replace('const history = [];\n', '').replace('ask', name);
  const source = `const system = () => \`Be kind.\\nTime: \${«new Date()»}\`;\nconst history = [];\n${route('ask')}${route('stream')}`;
  const { after } = await fixed({ 'a.ts': source }, 'dynamic-value');
  expect(after['a.ts'].match(/<system-reminder>Time/g)).toHaveLength(2);
});

test('a way that returns before the message is made gets a reminder of its own', async () => {
  const source = `function build(history, text) {
  return [{ role: 'system', content: \`Be kind.\\nTime: \${«new Date()»}\` }, ...history, { role: 'user', content: text }];
}
function announce(event) {
  return client.chat.completions.create({ model: 'gpt', messages: build(load(), event.text) });
}
export function handle(event) {
  if (event.isSystem) return announce(event);
  const reply = client.chat.completions.create({ model: 'gpt', messages: build(load(), event.words) });
  save('user', event.words);
  return reply;
}
export const run = () => handle(next());
`;
  const idOf = (before) => `a.js:${source.replace(/[«»]/g, '').indexOf(`${before}event.words`) + before.length}`;
  const dyed = { newest: [idOf('load(), ')], older: [idOf("'user', ")], elsewhere: [], hasHistory: true };
  const { files } = await after({ 'a.js': source }, 'move-to-reminder', { dyed });
  expect(files['a.js'].match(/(?<=`\$\{event\.)\w+/g)).toEqual(['text', 'words', 'words']);
});

test('what the dye has shown beats the guess', async () => {
  const source = {
    'a.ts': `export async function ask(chat, question, draft) {
  preview.push({ role: 'user', content: draft });
  const input = [...load(chat), { role: 'user', content: question }];
  await client.responses.create({ model: 'gpt', instructions: \`Be kind.\\nTime: \${«new Date()»}\`, input });
  store.saveTurn(chat, question);
}
`,
  };
  const idOf = (before) => `a.ts:${source['a.ts'].replace(/[«»]/g, '').indexOf(before) + before.length}`;
  const newest = [idOf("load(chat), { role: 'user', content: ")];
  const dyed = { newest, older: [idOf('saveTurn(chat, ')], elsewhere: [], hasHistory: true };
  const { files } = await after(source, 'move-to-reminder', { dyed });
  expect(files['a.ts']).toContain('content: draft }');
  expect(files['a.ts'].match(/`\$\{question\}\\n\\n\$\{reminder\}`/g)).toHaveLength(2);

  const { workspace, site } = await marked(source, 'dynamic-value');
  const unstored = remedies(workspace, site, undefined, { dyed: { ...dyed, older: [] } }).fixes;
  expect(unstored.filter(({ placement }) => placement).map(({ id }) => id)).toEqual([
    'trailing-reminder',
    'trailing-helper',
  ]);
});

test('a second helper fix uses the same file, and adds only what it needs', async () => {
  const source = agent('`Be kind.\\nTime: ${«new Date()»}`');
  const first = await after({ 'a.ts': source }, 'stored-helper');
  expect(first.files['reminders.ts']).toMatch(/^\/\/ Written by Cacheblame/);
  expect(first.files['reminders.ts'].split('\n').length).toBeLessThan(56);
  const { files, workspace } = await after({ ...first.files, 'b.ts': source }, 'trailing-helper');
  expect(Object.keys(files).sort()).toEqual(['a.ts', 'b.ts', 'reminders.ts']);
  expect(files['reminders.ts'].match(/(?<=^export function )\w+/gm)).toEqual([
    'reminder',
    'keepReminders',
    'withInputReminders',
  ]);
  expect(lint(workspace)).toEqual([]);
});

test('a marked value whose request has no helper is still reported', async () => {
  const { files } = await after({ 'a.ts': agent('`Be kind.\\nTime: ${«new Date()»}`') }, 'stored-helper');
  const { workspace } = await project({
    ...files,
    'a.ts': files['a.ts'].replace(/keepReminders\((.*), history\)/, '$1'),
  });
  expect(lint(workspace).map(({ cause }) => cause)).toEqual(['dynamic-value']);
});

test('the keyed tags of release 0.2.0 draw no warning', async () => {
  const tagged = agent('`Be kind.\\n<system-reminder k3f9 time>Time: ${new Date()}</system-reminder k3f9>`');
  const { workspace } = await project({
    'a.ts': `import { withResponsesReminders } from './reminders';\n${tagged.replace(/create\((.*)\);/, 'create(withResponsesReminders($1));')}`,
    'reminders.ts': "const REMINDER_KEY = 'k3f9';\nexport function withResponsesReminders(request) {}\n",
  });
  expect(lint(workspace)).toEqual([]);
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
  expect(Object.keys(after).filter((path) => after[path].includes('<system-reminder>'))).toEqual(['y.ts', 'z.ts']);
});

const UNSEEN = {
  'prompt.ts': 'export const systemPrompt = () => `You are kind.\\nTime: ${«new Date()»}`;\n',
  'sales.ts': agent('registry.get("sales")'),
  'support.ts': agent('registry.get("support")'),
};

test('where several requests could send the text, the user may point at one', async () => {
  const { workspace, site, root, files } = await marked(UNSEEN, 'dynamic-value');
  const guessed = remedies(workspace, site);
  expect(guessed.canPoint).toBe(true);
  expect(guessed.fixes.filter(({ placement, note }) => placement && !note.includes('Check that the request'))).toEqual(
    [],
  );

  const file = workspace.file(join(root, 'support.ts'));
  const start = file.text.indexOf('create');
  applyFix(workspace, remedies(workspace, site, undefined, { call: file.span(start, start) }).fixes[0]);
  const edited = filesOf(workspace, root, files);
  expect(edited['support.ts']).toContain('<system-reminder');
  expect(edited['sales.ts']).toBe(files['sales.ts']);
});

test.each(['python', 'typescript'])('the %s example gets an automatic reminder', async (name) => {
  const workspace = await Workspace.open([join(import.meta.dirname, '../../../examples', name)], { grammars });
  expect(applyFirstFixes(workspace, []).map(({ fix }) => fix.placement)).toEqual(['stored']);
  expect(lint(workspace)).toEqual([]);
});

test('any text stays text in generated code', async () => {
  const { workspace, root } = await project({ 'a.js': '' });
  const file = workspace.file(join(root, 'a.js'));
  const writer = writerOf(file);
  const pieces = fc.oneof(fc.constantFrom('`', '${', '}', '\\', '"', "'", '\n', '\r', '\u2028', '\ud800'), fc.string());
  fc.assert(
    fc.property(fc.array(pieces), (parts) => {
      const text = parts.join('');
      expect(new Function(`return ${writer.string(text)}`)()).toBe(text);
      expect(new Function(`return ${dialectOf(file).text([text, { code: '1' }, text])}`)()).toBe(`${text}1${text}`);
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
  const moved = [...edited.matchAll(/<system-reminder [^>]*>\$\{(\w+)/g)].map(([, name]) => name);
  expect(moved).toEqual(['name', 'plan', 'credit']);
  expect(fix.title).toMatch(/^Move the (name|plan|credit) into/);
});
