// The fixes that change a request's options. Each is run against the loopback provider and type-checked.
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { lint } from '../../../src/source/lint/lint';
import { startAgents } from './harness/agents';
import { fixed } from './harness/marked';
import { typeErrors } from './harness/typecheck';
import { faults } from './harness/wire';

let agents;
const checked = [];
beforeAll(() => void (agents = startAgents('script')));
afterAll(() => agents.stop());

/** The bodies that the program sends once the first fix is applied. */
async function sentAfterFix(main, cause, evidence) {
  const { after, fixes, workspace } = await fixed({ 'main.ts': main }, cause, evidence);
  const name = `agent-${checked.length}`;
  checked.push(join(agents.write(name, after), 'main.ts'));
  const requests = await agents.run(name, after);
  expect(requests.flatMap(faults)).toEqual([]);
  return { fix: fixes[0], bodies: requests.map(({ body }) => body), left: lint(workspace).map((site) => site.cause) };
}

const claude = (options, setUp = '') => `import Anthropic from '@anthropic-ai/sdk';
const messages: Anthropic.MessageParam[] = [];
for (const question of process.argv.slice(2)) {
  messages.push({ role: 'user', content: question.replace('look up', '') });
  ${setUp}
  const reply = await ${options.includes('«') || setUp.includes('«') ? '' : '«'}new Anthropic().messages.create({
    model: 'claude-sonnet-4-6',
    max_tokens: 9,
    ${options}
    messages,
  })${options.includes('«') || setUp.includes('«') ? '' : '»'};
  messages.push({ role: 'assistant', content: reply.content });
}
`;
const block = "{ type: 'text', text: 'Be kind.', cache_control: { type: 'ephemeral' } }";

describe('sort', () => {
  test('tools are sorted by code point, and the list itself is left alone', async () => {
    const setUp = `const tools = ['b', 'a', 'B', '_'].map((name) => ({ name, input_schema: { type: 'object' as const } }));
  «tools.sort(() => Math.random() - 0.5)»;
  Object.freeze(tools);`;
    const { bodies, left } = await sentAfterFix(claude(`system: [${block}],\ntools,`, setUp), 'tools-reordered');
    expect(bodies.map(({ tools }) => tools.map(({ name }) => name).join(''))).toEqual(['B_ab', 'B_ab', 'B_ab']);
    expect(left).toEqual([]);
  });

  test('a registry of unknown tools is read in the order of its keys', async () => {
    const source = 'registry = {}\nagent = Agent(tools=[tool.schema() for tool in «registry.values()»])\n';
    const { after } = await fixed({ 'a.py': source }, 'tools-reordered');
    expect(after['a.py']).toContain('for tool in [value for _, value in sorted(registry.items())]]');
  });

  test('tools are sorted at the request where the cause of their order is not known', async () => {
    const setUp = `const tools = ['a', 'b', 'c'].map((name) => ({ name, input_schema: { type: 'object' as const } }));
  tools.push(...tools.splice(0, messages.length % 3));`;
    const { fix, bodies } = await sentAfterFix(claude('«tools»,', setUp), 'tools-reordered');
    expect(fix.isSafe).toBe(true);
    expect(bodies.map(({ tools }) => tools.map(({ name }) => name).join(''))).toEqual(['abc', 'abc', 'abc']);
  });

  test.each([
    ['sorted(ALL, key=lambda tool: uses[tool["name"]])', ['sort']],
    ['sorted(ALL, key=lambda tool: tool["name"])', []],
  ])('a sort by a score is no fixed order: %s', async (tools, ids) => {
    const source = `client.messages.create(model="claude", messages=history, tools=«${tools}»)\n`;
    expect((await fixed({ 'a.py': source }, 'tools-reordered')).fixes.map(({ id }) => id)).toEqual(ids);
  });

  test('tools of unknown shape get each usual key, for a trial to choose from', async () => {
    const source = 'agent = Agent(tools=[*«registry.values()», search])\n';
    const { fixes, after } = await fixed({ 'a.py': source }, 'tools-reordered');
    expect(fixes.map(({ isSafe }) => isSafe)).toEqual([undefined, undefined, undefined]);
    expect(after['a.py']).toContain('tools=sorted([*registry.values(), search], key=lambda item: item.name)');
  });

  test('tools are sorted before the last one gets its marker', async () => {
    const source = `def ask(history):
    tools = «discover()»
    tools[-1] = {**tools[-1], "cache_control": MARKER}
    client.messages.create(model="claude", tools=tools, messages=history)
`;
    expect((await fixed({ 'a.py': source }, 'tools-reordered')).after['a.py']).toContain('tools = sorted(discover(), ');
  });
});

test('the one-hour lifetime goes on every marker, and is a choice', async () => {
  const main = claude(`system: [${block}],\n«cache_control: { type: 'ephemeral', ttl: '5m' }»,`);
  const { fix, bodies } = await sentAfterFix(main, 'expired');
  expect(fix).toMatchObject({ id: 'longer-ttl' });
  expect([bodies[0].system[0].cache_control.ttl, bodies[0].cache_control.ttl]).toEqual(['1h', '1h']);
});

test('a tool that arrives late is deferred, together with tool search', async () => {
  const setUp = `const tools: Anthropic.Tool[] = [{ name: 'read', input_schema: { type: 'object' } }];
  if (messages.length > 1) tools.push(«{ name: 'late', input_schema: { type: 'object' } }»);`;
  const evidence = { api: 'anthropic', model: 'claude-sonnet-4-6', tools: ['late'] };
  const { fix, bodies } = await sentAfterFix(claude('tools,', setUp), 'tool-set-changed', evidence);
  const loaded = ({ tools }) => tools.filter((tool) => !tool.defer_loading).map(({ name }) => name);
  expect(fix).toMatchObject({ id: 'defer-tool' });
  expect(bodies.map(loaded)).toEqual(Array(3).fill(['tool_search_tool_regex', 'read']));
  expect(bodies[1].tools.at(-1).name).toBe('late');
});

describe('tools chosen by mode', () => {
  const openai = (type, tool, call) => `import OpenAI from 'openai';
const ALL: ${type}[] = ['read', 'write'].map((name) => (${tool}));
const MODES: Record<string, number> = { plan: 1, edit: 2, chat: 0 };
function toolsFor(mode: string) {
  return «ALL.filter((_, index) => index < MODES[mode])»;
}
for (const mode of Object.keys(MODES)) {
  await new OpenAI().${call}: [{ role: 'user', content: 'Hello' }],
    model: 'gpt-5.5',
    tools: toolsFor(mode),
  });
}
`;

  test.each([
    [
      'Chat',
      openai(
        'OpenAI.ChatCompletionTool',
        "{ type: 'function', function: { name } }",
        'chat.completions.create({\nmessages',
      ),
    ],
    [
      'Responses',
      openai(
        'OpenAI.Responses.FunctionTool',
        "{ type: 'function', name, parameters: {}, strict: false }",
        'responses.create({\ninput',
      ),
    ],
  ])('%s gets every tool, and is allowed the same ones as before', async (_, main) => {
    const { fix, bodies, left } = await sentAfterFix(main, 'tool-set-changed');
    const names = (tools) => tools.map((tool) => (tool.function ?? tool).name);
    const allowed = ({ tool_choice: choice }) =>
      choice === 'none' ? [] : names((choice.allowed_tools ?? choice).tools);
    expect(fix).toMatchObject({ id: 'allowed-tools' });
    expect(bodies.map(({ tools }) => names(tools))).toEqual(Array(3).fill(['read', 'write']));
    expect(bodies.map(allowed)).toEqual([['read'], ['read', 'write'], []]);
    expect(left).toEqual([]);
  });

  test("a fine-tuned model is OpenAI's too", async () => {
    const main = openai('Tool', '{ name }', 'responses.create({\ninput').replace('gpt-5.5', 'ft:gpt-4.1:shop::a1');
    expect((await fixed({ 'main.ts': main }, 'tool-set-changed')).fixes).toMatchObject([{ id: 'allowed-tools' }]);
  });

  test('the AI SDK gets the option that it passes on', async () => {
    const main = `import { openai } from '@ai-sdk/openai';
import { generateText } from 'ai';
export const ask = (messages, mode) => generateText({ model: openai('gpt-5.5'), tools, activeTools: «MODES[mode]», messages });
`;
    const { advice } = await fixed({ 'main.ts': main }, 'tool-set-changed');
    expect(advice.code).toContain('allowedTools');
    expect(advice.code).not.toContain('tool_choice');
  });

  test('Python gets it for a comprehension', async () => {
    const source =
      'def ask(items, mode):\n    tools = «[schema(t) for t in ALL if mode in t.modes]»\n    client.responses.create(model="gpt-5.5", tools=tools, input=items)\n';
    const { after } = await fixed({ 'a.py': source }, 'tool-set-changed');
    expect(after['a.py']).toContain('tools=[schema(t) for t in ALL],');
    expect(after['a.py']).toContain('"tools": [{"type": "function", "name": tool["name"]} for tool in tools],');
  });

  test('an early return with a part of the list gets it, unless the other return is another list', async () => {
    const source = (other) =>
      `ALL = load()\nMORE = load()\ndef pick(mode):\n    if mode == "plan":\n        return «[t for t in ALL if t["safe"]]»\n    return ${other}\ndef ask(items, mode):\n    client.responses.create(model="gpt-5.5", tools=pick(mode), input=items)\n`;
    const { after } = await fixed({ 'a.py': source('ALL') }, 'tool-set-changed');
    expect(after['a.py']).toContain('allowed_tools = pick(mode)');
    expect(after['a.py']).toContain('tools=ALL,');
    const { fixes, advice } = await fixed({ 'a.py': source('MORE') }, 'tool-set-changed');
    expect(fixes).toEqual([]);
    expect(advice.reason).toContain('several places');
  });

  test.each([
    ['Claude', claude('tools: «ALL.filter((tool) => tool.modes.includes(mode))»,')],
    ['another host', openai('Tool', '{ name }', 'responses.create({\ninput').replace('gpt-5.5', 'deepseek-chat')],
  ])('%s gets the pattern and no edit', async (_, main) => {
    const { fixes, advice } = await fixed({ 'main.ts': main }, 'tool-set-changed');
    expect(fixes).toEqual([]);
    expect(advice.reason).toContain('refuse a forbidden call');
  });
});

test('a section in a history that is copied for each turn is sent once while it stays the same', async () => {
  const main = `import Anthropic from '@anthropic-ai/sdk';
const notes = ['likes tea'];
async function ask(history: Anthropic.MessageParam[], text: string) {
  const messages: Anthropic.MessageParam[] = [...history, { role: 'user', content: [{ type: 'text', text }, { type: 'text', text: 'Thanks' }] }];
  const system = \`Be kind.\\n\\nNotes:\\n\${«notes.join()»}\`;
  const reply = await new Anthropic().messages.create({ model: 'claude', max_tokens: 9, system, messages });
  messages.push({ role: 'assistant', content: reply.content });
  return messages;
}
let history: Anthropic.MessageParam[] = [];
for (const question of process.argv.slice(2)) history = await ask(history, question.replace('look up', ''));
`;
  const { bodies } = await sentAfterFix(main, 'dynamic-value');
  expect(bodies.map(({ messages }) => JSON.stringify(messages).match(/likes tea/g).length)).toEqual([1, 1, 1]);
});

test('the fixed programs type-check', () => {
  expect(checked).not.toEqual([]);
  expect(typeErrors(checked)).toEqual([]);
});
