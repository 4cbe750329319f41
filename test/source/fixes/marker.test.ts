import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { offered, programRunner } from './harness/edited';
import { typeErrors } from './harness/typecheck';

const { sent, mains } = programRunner('script');
const EPHEMERAL = { type: 'ephemeral' };
const evidenceOf = (part, stack = []) => ({ api: 'anthropic', model: 'claude-sonnet-4-6', repeats: [{ part, stack }] });
const markers = (files, evidence, cause = 'no-breakpoint') => offered(files, cause, evidence);
const markedMessages = ({ messages }) =>
  messages.flatMap(({ content }, index) => (content.at(-1).cache_control ? [index] : []));

const claude = (options = '', messages = 'messages') => `import Anthropic from '@anthropic-ai/sdk';
const messages: Anthropic.MessageParam[] = [];
for (const question of process.argv.slice(2)) {
  messages.push({ role: 'user', content: question });
  const reply = await «new Anthropic().messages.create({
    model: 'claude-sonnet-4-6',
    max_tokens: 9,
    ${options}
    ${messages},
  })»;
  messages.push({ role: 'assistant', content: reply.content });
}
`;
const python = (call) => `def ask(history, **options):\n    «client.messages.create(${call})»\n`;

describe('with the Anthropic SDK', () => {
  test('a conversation gets a marker on the request and one on the system prompt', async () => {
    const { after } = await markers({ 'main.ts': claude("system: 'Be kind.',") });
    expect((await sent(after('add-breakpoint')))[2]).toMatchObject({
      cache_control: EPHEMERAL,
      system: [{ type: 'text', text: 'Be kind.', cache_control: EPHEMERAL }],
    });
  });

  test('options that a shared function builds get the marker at the call', async () => {
    const main = `import Anthropic from '@anthropic-ai/sdk';
const paramsFor = (content: string) => ({ model: 'claude-sonnet-4-6', max_tokens: 9, messages: [{ role: 'user' as const, content }] });
export const count = (question: string) => new Anthropic().messages.countTokens(paramsFor(question));
for (const question of process.argv.slice(2)) await «new Anthropic().messages.create(paramsFor(question))»;
`;
    const [body] = await sent((await markers({ 'main.ts': main }, evidenceOf('all'))).after('add-breakpoint'));
    expect(body.cache_control).toEqual(EPHEMERAL);
  });

  test('the marker on a block moves with the conversation, and is not stored', async () => {
    const bodies = await sent((await markers({ 'main.ts': claude() })).after('mark-last-message'));
    expect(bodies.map(markedMessages)).toEqual([[0], [2], [4]]);
  });

  test('where the last message changes, the marker moves to the one before it', async () => {
    const tail = "messages: [...messages, { role: 'user', content: `It is ${Date.now()}.` }]";
    const files = { 'main.ts': claude("cache_control: { type: 'ephemeral' },", tail) };
    const { after } = await markers(files, evidenceOf('all-but-last-message'), 'reminder-dropped');
    const bodies = await sent(after('mark-before-tail'));
    expect(bodies.map(markedMessages)).toEqual([[0], [2], [4]]);
    expect(bodies[2].cache_control).toBeUndefined();
  });

  test('requests that share only the system prompt get the marker there, whatever the code suggests', async () => {
    const { ids, after } = await markers({ 'main.ts': claude("system: 'Be kind.',") }, evidenceOf('system'));
    expect(ids).toEqual(['mark-system']);
    const [body] = await sent(after());
    expect([body.system[0].cache_control, body.cache_control]).toEqual([EPHEMERAL, undefined]);
  });

  test.each([
    [true, EPHEMERAL],
    [false, undefined],
  ])("beside the system prompt's marker, the request's stays if it is continued (%s)", async (isContinued, kept) => {
    const main = claude("system: 'Be kind.', cache_control: { type: 'ephemeral' },");
    const repeats = [{ part: 'system', stack: [], isContinued }];
    const { after } = await markers({ 'main.ts': main }, { ...evidenceOf('system'), repeats });
    const [body] = await sent(after());
    expect([body.system[0].cache_control, body.cache_control]).toEqual([EPHEMERAL, kept]);
  });

  test('a system prompt that may be empty never becomes an empty block', async () => {
    const main = `const system = process.argv.length ? '' : 'Be kind.';\n${claude('system,')}`;
    const [body] = await sent((await markers({ 'main.ts': main }, evidenceOf('system'))).after());
    expect(body.system).toBe('');
  });

  test('a system prompt of unknown shape is left as it is', async () => {
    const { after } = await markers({ 'main.ts': claude('system: settings.system,') });
    expect(after()['main.ts']).toContain('system: settings.system,');
  });

  test('every request that the capture names is marked, and no other', async () => {
    const call = 'client.messages.create(model="claude", messages=history)';
    const files = { 'a.py': `«${call}»\n${call}\n${call}\n` };
    const repeats = [1, 3].map((line) => ({ part: 'all', stack: [{ file: join('/elsewhere', 'a.py'), line }] }));
    const { after } = await markers(files, { ...evidenceOf('all'), repeats });
    const lines = after()['a.py'].trim().split('\n');
    expect(lines.map((line) => line.includes('cache_control'))).toEqual([true, false, true]);
  });

  test.each([
    ['new AnthropicBedrock()', ['mark-last-message']],
    ['new AnthropicBedrockMantle()', ['add-breakpoint', 'mark-last-message']],
  ])('%s gets the forms that its endpoint takes', async (client, ids) => {
    expect((await markers({ 'main.ts': claude().replace('new Anthropic()', client) })).ids).toEqual(ids);
  });
});

describe('the version', () => {
  test.each([
    ['uv.lock', '[[package]]\nname = "anthropic"\nversion = "0.72.1"\n', 'extra_body={"cache_control": {'],
    ['requirements.txt', 'anthropic[bedrock]==0.49.0\n', 'extra_body={"cache_control": {'],
    ['pyproject.toml', 'dependencies = ["anthropic>=0.39"]\n', 'extra_body={"cache_control": {'],
    ['requirements.txt', 'langchain-anthropic==0.3\nanthropic==0.100.0\n', 'history, cache_control={'],
  ])('in %s (%j) decides the first form in Python', async (name, text, code) => {
    const { after } = await markers({ 'a.py': python('model="claude", messages=history'), [name]: text });
    expect(after()['a.py']).toContain(code);
  });

  test('an `extra_body` that other code may set is added to, and not replaced', async () => {
    const { after } = await markers({ 'a.py': python('model="claude", messages=history, **options') });
    expect(after('add-breakpoint-extra-body')['a.py']).toContain(
      '    options.setdefault("extra_body", {})["cache_control"] = {"type": "ephemeral"}\n    client.',
    );
  });

  test('an old TypeScript SDK gets it in a spread, since its types lack the key', async () => {
    const manifest = '{"dependencies": {"@anthropic-ai/sdk": "^0.30.0"}}';
    const files = (await markers({ 'main.ts': claude(), 'package.json': manifest })).after();
    expect(files['main.ts']).toContain("...{ cache_control: { type: 'ephemeral' } },");
  });
});

describe('with a framework', () => {
  const aiSdk = `import { createAnthropic } from '@ai-sdk/anthropic';
import { generateText, type ModelMessage } from 'ai';
const model = createAnthropic({ baseURL: process.env.ANTHROPIC_BASE_URL })('claude-sonnet-4-6');
const messages: ModelMessage[] = [];
for (const content of process.argv.slice(2)) {
  messages.push({ role: 'user', content });
  messages.push(...(await «generateText({ model, system: 'Be kind.', messages })»).response.messages);
}
`;
  const langchain = (call) => `import { ChatAnthropic } from '@langchain/anthropic';
import { ChatPromptTemplate } from '@langchain/core/prompts';
const model = new ChatAnthropic({ model: 'claude-sonnet-4-6', anthropicApiUrl: process.env.ANTHROPIC_BASE_URL });
const prompt = ChatPromptTemplate.fromMessages([['system', 'Be {mood}.'], ['human', 'Hello']]);
await ${call};
`;
  const invoke = langchain("«model.invoke(await prompt.formatMessages({ mood: 'kind' }))»");
  const chain = langchain("«prompt.pipe(model)».invoke({ mood: 'kind' })");

  test('the AI SDK passes on each form', async () => {
    const { after } = await markers({ 'main.ts': aiSdk });
    expect((await sent(after('add-breakpoint')))[2].cache_control).toEqual(EPHEMERAL);
    expect((await sent(after('mark-last-message'))).map(markedMessages)).toEqual([[0], [2], [4]]);
    const [body] = await sent((await markers({ 'main.ts': aiSdk }, evidenceOf('system'))).after());
    expect(body.system[0].cache_control).toEqual(EPHEMERAL);
  });

  test.each([
    ['a call', invoke],
    ['a chain', chain],
  ])('LangChain passes it on from %s', async (_, main) => {
    const [body] = await sent((await markers({ 'main.ts': main }, evidenceOf('all'))).after());
    expect(body.cache_control).toEqual(EPHEMERAL);
  });

  test("a marked system message of LangChain's is still a template", async () => {
    const [body] = await sent((await markers({ 'main.ts': chain }, evidenceOf('system'))).after());
    expect(body.system).toEqual([{ type: 'text', text: 'Be kind.', cache_control: EPHEMERAL }]);
  });

  test('an old LangChain, which drops the option, gets it where the model is made', async () => {
    const lock = '"@langchain/anthropic@^0.3.1":\n  version "0.3.1"\n';
    const { ids, after } = await markers({ 'main.ts': invoke, 'yarn.lock': lock }, evidenceOf('all'));
    expect(ids).toEqual(['mark-model']);
    expect(after()['main.ts']).toContain("invocationKwargs: { cache_control: { type: 'ephemeral' } } });");
  });

  test('in Python, a model that may be of another provider gets it only where it is Claude', async () => {
    const source = `from langchain_anthropic import ChatAnthropic
from langchain_openai import ChatOpenAI
model = ChatOpenAI() if USE_GPT else ChatAnthropic(model="claude-sonnet-4-6")
def ask(history):
    return «model.invoke(history)»
`;
    const { ids, after } = await markers({ 'a.py': source }, evidenceOf('all'));
    expect(ids).toEqual(['mark-model']);
    expect(after()['a.py']).toContain('4-6", model_kwargs={"extra_body": {"cache_control": {"type": "ephemeral"}}})');
  });

  test('LiteLLM gets its injection points', async () => {
    const source = 'import litellm\ndef ask(history):\n    «litellm.completion(model="claude", messages=history)»\n';
    const { ids, after } = await markers({ 'a.py': source }, evidenceOf('all'));
    expect(ids).toEqual(['add-breakpoint']);
    expect(after()['a.py']).toMatch(/cache_control_injection_points=\[[^]*\{"location": "message", "index": -1\}/);
  });

  test('Converse gets cache points', async () => {
    const source =
      'def ask(history):\n    «client.converse(modelId=MODEL, system=[{"text": RULES}], messages=history)»\n';
    const { after } = await markers({ 'a.py': source }, { ...evidenceOf('all'), api: 'converse' });
    expect(after()['a.py']).toContain(
      'system=[{"text": RULES}, {"cachePoint": {"type": "default"}}], messages=with_cache_point(history))',
    );
  });
});

test('the edited programs type-check', () => {
  expect(mains).not.toEqual([]);
  expect(typeErrors(mains)).toEqual([]);
});
