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
const EPHEMERAL = { type: 'ephemeral' };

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

  test('tools of unknown shape get advice', async () => {
    const { fixes, advice } = await fixed(
      { 'a.py': 'agent = Agent(tools=[*«registry.values()», search])\n' },
      'tools-reordered',
    );
    expect(fixes).toEqual([]);
    expect(advice.reason).toMatch(/sort/i);
  });
});

describe('cache_control', () => {
  test('a conversation gets a marker on the request', async () => {
    const { fix, bodies, left } = await sentAfterFix(claude(''), 'no-breakpoint');
    expect(fix.doubt).toBeUndefined();
    expect(bodies.map((body) => body.cache_control)).toEqual([EPHEMERAL, EPHEMERAL, EPHEMERAL]);
    expect(left).toEqual([]);
  });

  test.each([
    ['a string', "system: 'Be kind.',", ''],
    ['a variable', 'system,', "const system = ['Be', 'kind.'].join(' ');"],
    ['a block list', "system: [{ type: 'text', text: 'Be kind.' }],", ''],
    ['a block list in a variable', 'system,', "const system = [{ type: 'text' as const, text: 'Be kind.' }];"],
  ])('a system prompt that is %s is marked too', async (_, option, setUp) => {
    const { fix, bodies } = await sentAfterFix(claude(option, setUp), 'no-breakpoint');
    expect(bodies[2].system).toEqual([{ type: 'text', text: 'Be kind.', cache_control: EPHEMERAL }]);
    expect(bodies[2].cache_control).toEqual(EPHEMERAL);
    expect(fix.note).not.toContain('no marker of its own');
  });

  const markedTool = "{ name: 'a', cache_control: { type: 'ephemeral' } }";
  test.each([
    ['may be empty', 'system,', "const system = isBare ? '' : 'Be kind.';"],
    ['is of unknown shape', 'system: settings.system,', ''],
    ['is a list that other code uses', 'system,', "const system = [{ type: 'text', text: 'Be kind.' }]; send(system);"],
    ['would be the fifth', `system: 'Be kind.', tools: [${Array(3).fill(markedTool)}],`, ''],
  ])('a system prompt that %s is left alone, and the note says so', async (_, option, setUp) => {
    const main = claude(option, setUp);
    const { fixes, after } = await fixed({ 'main.ts': main }, 'no-breakpoint');
    expect(after['main.ts'].split('cache_control')).toHaveLength(main.split('cache_control').length + 1);
    expect(fixes[0].note).toContain('no marker of its own');
  });

  test('the line that is advised for a LangChain chain sends the marker', async () => {
    const source = (line) => `import { ChatAnthropic } from '@langchain/anthropic';
import { ChatPromptTemplate } from '@langchain/core/prompts';
const model = new ChatAnthropic({ model: 'claude-sonnet-4-6', anthropicApiUrl: process.env.ANTHROPIC_BASE_URL })
  .bindTools([{ name: 'read', input_schema: { type: 'object' } }]);
const prompt = ChatPromptTemplate.fromMessages([['human', '{text}']]);
${line}
await chain.invoke({ text: 'Hello' });
`;
    const { advice } = await fixed({ 'main.ts': source('const chain = «prompt.pipe(model)»;') }, 'no-breakpoint');
    const files = { 'main.ts': source(`const chain = prompt.pipe(${advice.code});`) };
    checked.push(join(agents.write('chain', files), 'main.ts'));
    const [{ body }] = await agents.run('chain', files);
    expect(body).toMatchObject({ cache_control: EPHEMERAL, tools: [{ name: 'read' }] });
  });

  test('a fourth breakpoint is added, but never a fifth', async () => {
    const system = (count) => claude(`system: [${Array(count).fill(block)}],`);
    expect((await sentAfterFix(system(3), 'breakpoint-misplaced')).bodies[0].cache_control).toEqual(EPHEMERAL);
    expect(await fixed({ 'main.ts': system(4) }, 'breakpoint-misplaced')).toMatchObject({
      fixes: [],
      advice: { reason: expect.stringContaining('fifth') },
    });
  });

  test.each([
    ['a loop sets markers', claude(`system: texts.map(() => (${block})),`)],
    ['options come from elsewhere', claude('...settings,')],
    ['the host is Bedrock', claude('').replace('new Anthropic()', 'new AnthropicBedrock()')],
  ])('none is added where %s', async (_, main) => {
    const { fixes, advice } = await fixed({ 'main.ts': main }, 'no-breakpoint');
    expect(fixes).toEqual([]);
    expect(advice.code).toContain('cache_control');
  });

  test('separate questions get it on the system prompt, which is all that they share', async () => {
    const main = `import Anthropic from '@anthropic-ai/sdk';
const system = 'Be kind.';
for (const content of process.argv.slice(2)) {
  await «new Anthropic().messages.create({ model: 'claude', max_tokens: 9, system, messages: [{ role: 'user', content }] })»;
}
`;
    const [body] = (await sentAfterFix(main, 'no-breakpoint')).bodies;
    expect(body.system).toEqual([{ type: 'text', text: 'Be kind.', cache_control: EPHEMERAL }]);
    expect(body.cache_control).toBeUndefined();
  });

  test.each([
    [
      'the Vercel AI SDK',
      `import { createAnthropic } from '@ai-sdk/anthropic';
import { generateText, type ModelMessage } from 'ai';
const model = createAnthropic({ baseURL: process.env.ANTHROPIC_BASE_URL })('claude-sonnet-4-6');
const messages: ModelMessage[] = [];
for (const content of process.argv.slice(2)) {
  messages.push({ role: 'user', content });
  messages.push(...(await «generateText({ model, messages })»).response.messages);
}
`,
    ],
    [
      'LangChain',
      `import { ChatAnthropic } from '@langchain/anthropic';
import { type BaseMessage, HumanMessage } from '@langchain/core/messages';
const model = new ChatAnthropic({ model: 'claude-sonnet-4-6', anthropicApiUrl: process.env.ANTHROPIC_BASE_URL });
const history: BaseMessage[] = [];
for (const text of process.argv.slice(2)) {
  history.push(new HumanMessage(text));
  history.push(await «model.invoke(history)»);
}
`,
    ],
  ])('%s passes it on', async (_, main) => {
    expect((await sentAfterFix(main, 'no-breakpoint')).bodies[2].cache_control).toEqual(EPHEMERAL);
  });

  test('an early Python SDK gets it in extra_body', async () => {
    const source = 'def ask(history):\n    «client.messages.create(model="claude", messages=history)»\n';
    const latest = await fixed({ 'a.py': source }, 'no-breakpoint');
    const early = await fixed({ 'a.py': source, 'requirements.txt': 'anthropic==0.49.0\n' }, 'no-breakpoint');
    expect(latest.after['a.py']).toContain('messages=history, cache_control={"type": "ephemeral"})');
    expect(early.after['a.py']).toContain('messages=history, extra_body={"cache_control": {"type": "ephemeral"}})');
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
