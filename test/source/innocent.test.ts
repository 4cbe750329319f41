import { describe, expect, test } from 'vitest';
import type { Evidence } from '../../src/core/model/evidence';
import { blame } from '../../src/source/blame/blame';
import { problemsOf } from '../../src/source/fixes/problems';
import { filesOf } from './check';
import { project } from './project';

const base = { cause: 'dynamic-value', api: 'anthropic', model: null, layer: 'system' } as const;
const RULES = '# Loans\nA book goes out for three weeks and can be renewed twice.';
const clock = (right = `\n${RULES}`) => ({
  change: { left: 'You work at a library desk.\nDesk clock: ', before: '09:15:21', after: '09:15:42', right },
});
const holds = {
  cause: 'system-changed',
  change: { left: 'You work at a library desk.\n# On hold\n', before: 'Emma', after: 'Ulysses', right: `\n${RULES}` },
} as const;

/** Blame must name the lines that end in `#!`, and no others. */
function names(cases: Record<string, [string, Partial<Evidence>]>) {
  test.each(Object.entries(cases))('%s', async (_, [source, evidence]) => {
    const { workspace } = await project({ ...filesOf(source), 'rules.md': RULES });
    const found = blame(workspace, { ...base, ...evidence }).map(({ file, line }) => `${file.slice(-2)}:${line}`);
    const kind = Object.keys(filesOf(source))[0].slice(-2);
    const expected = source.split('\n').flatMap((line, index) => (line.endsWith('#!') ? `${kind}:${index + 1}` : []));
    expect([...new Set(found)].sort()).toEqual(expected.sort());
  });
}

describe('after a fix, the old traffic names no line for', () => {
  names({
    'a clock that moved into a reminder': [
      `def note():
    return f"<system-reminder>\\nDesk clock: {datetime.now()}\\n</system-reminder>"
def system(member):
    return f"You work at a library desk.\\n{member.load_notes()}"`,
      clock(),
    ],
    'a clock that moved into the stored turn, with no tag': [
      `const stamp = () => \`Desk clock: \${new Date()}\`;
       history.push({ role: 'user', content: question + stamp() });
       client.messages.create({ model, system: 'You work at a library desk.', messages: history });`,
      clock(),
    ],
    'a clock that moved out of a tool description': [
      'const note = () => `<system-reminder>Desk clock: ${new Date()}</system-reminder>`;',
      { ...clock(''), cause: 'tool-edited', layer: 'tools', tools: ['renew'] },
    ],
    'a clock that was deleted from beside a file': [
      'RULES = open("rules.md").read()\nsystem = f"You work at a library desk.\\n{RULES}"',
      clock(),
    ],
    'a clock that was deleted from beside a date': [
      'export const system = () => `You work at a library desk.\\n${new Date().toDateString()}`;',
      clock(''),
    ],
    'a section that was deleted from under its heading': [
      'RULES = open("rules.md").read()\nsystem = f"You work at a library desk.\\n# On hold\\n{RULES}"',
      holds,
    ],
    'a request that is marked, nor for the title call beside it': [
      `client.messages.create(model=small, messages=[{"role": "user", "content": text}])
def reply(messages):
    options = dict(model=model, messages=messages, cache_control={"type": "ephemeral"})
    return client.messages.create(**options)`,
      { cause: 'no-breakpoint', layer: null },
    ],
    'a chain whose model is marked': [
      `const model = new ChatAnthropic({ model: name }).withConfig({ cache_control: { type: 'ephemeral' } });
       await prompt.pipe(model).invoke({ history });`,
      { cause: 'no-breakpoint', layer: null },
    ],
    'tools that are sorted': [
      `const renew = { name: 'renew', description: 'Renews.', input_schema };
       client.messages.create({ model, messages, tools: [renew, ...registry.values()].sort(byName) });`,
      { cause: 'tools-reordered', layer: 'tools', tools: ['renew'] },
    ],
    'tools that `allowed_tools` narrows': [
      `const tools = [{ name: 'renew', description: 'Renews.', parameters }];
       client.responses.create({ model, input, tools, tool_choice: { type: 'allowed_tools', tools: allowed } });`,
      { cause: 'tool-set-changed', api: 'openai-responses', layer: 'tools', tools: ['renew'] },
    ],
  });
});

describe('only what could have made the text is named:', () => {
  names({
    'the clock, and not the constant after it': [
      `RULES = load_rules()
def system():
    return f"You work at a library desk.\\nDesk clock: {datetime.now()}\\n{RULES}" #!`,
      clock(),
    ],
    'the section, and not its heading or the constant after it': [
      `RULES = load_rules()
TEXT = ("You work at a library desk.\\n# On hold\\n"
    "{titles}\\n" #!
    "{rules}")
def system(shelf):
    return TEXT.format(
        titles=shelf.titles, #!
        rules=RULES)`,
      holds,
    ],
    'the clock in the system prompt, and not its twin in a turn': [
      `const system = \`You work at a library desk.\\nDesk clock: \${new Date()}\`; // #!
       history.push({ role: 'user', content: \`Desk clock: \${Date.now()}\` });
       client.messages.create({ model, system, messages: history });`,
      clock(''),
    ],
    'a reminder that is put into the system prompt': [
      `const note = \`<system-reminder>\${policy}Desk clock: \${new Date()}\`; // #!
       client.messages.create({ model, system: note, messages });`,
      { change: { ...clock('').change, left: 'Desk clock: ' } },
    ],
    'fetched text that brings its own label': [
      'def system():\n    return f"You work at a library desk.\\n{db.fetch_status()}" #!',
      clock(''),
    ],
  });
});

describe('code is known as the sender by', () => {
  const system = `You work at a library desk.\n${'Rules from a database. '.repeat(20)}`;

  test('tools that a helper defines, and the fault is listed once', async () => {
    const { workspace } = await project({
      'agent.py': `def describe(text, name):
    return {"name": name, "description": text, "parameters": {}}
TOOLS = [describe("Renews.", "renew"), describe("Waives a fine.", name="waive")]
def reply(items, mode):
    tools = [tool for tool in TOOLS if mode == "staff" or tool["name"] == "renew"]
    return client.responses.create(model=model, input=items, tools=tools)`,
    });
    const agent = { system: '', tools: ['renew', 'waive'] };
    const evidence: Evidence = { ...base, api: 'openai-responses', cause: 'tool-set-changed', tools: ['waive'], agent };
    const problems = problemsOf(workspace, [{ evidence }]);
    expect(problems.map(({ site }) => site?.line)).toEqual([5]);
    expect(problems[0].others.map(({ line }) => line)).toContain(3);
  });

  const trims = (opening: string, mark: string) => `const system = ['${opening}', await rules()].join('\\n');
    client.messages.create({ model, system, messages: history.slice(-9) }); ${mark}`;
  const stock = 'Keep answers short.';
  const trimmed = { cause: 'history-trimmed', layer: 'messages' } as const;
  names({
    'the first line of its prompt': [
      trims('You work at a library desk.', '// #!'),
      { ...trimmed, agent: { system, tools: [] } },
    ],
    'no first line that is too short to tell by': [
      trims(stock, ''),
      { ...trimmed, agent: { system: system.replace(/.*/, stock), tools: [] } },
    ],
  });
});

describe('a LangChain chain with no marker', () => {
  names({
    'is blamed where it is invoked': [
      `const chain = prompt.pipe(new ChatAnthropic({ model }).bindTools(tools));
       await chain.invoke({ topic, history }); // #!
       await renew.invoke({ title });`,
      { cause: 'no-breakpoint', layer: null },
    ],
  });
});
