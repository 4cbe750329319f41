import { readFileSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { afterAll, beforeAll, test } from 'vitest';
import { startOfflineProvider } from '../../src/capture/offline/provider';
import { press, startEditor } from './editor';
import { expect } from './expect';
import { openFinding, verdictOf } from './sidebar';

const AGENT = `import { createAnthropic } from '@ai-sdk/anthropic';
import { generateText } from 'ai';

const model = createAnthropic({ baseURL: \`\${process.env.ANTHROPIC_BASE_URL}/v1\` })('claude-sonnet-4-6');
const rules = 'Be kind to the customer, and answer briefly. '.repeat(300);
const providerOptions = { anthropic: { cacheControl: { type: 'ephemeral' } } };
const messages = [];

for (const content of ['Hello', 'Are you open?', 'Thank you']) {
  messages.push({ role: 'user', content });
  const system = \`\${rules}\\nCurrent time: \${new Date().toISOString()}\`;
  const { response } = await generateText({ model, system, messages, providerOptions });
  messages.push(...response.messages);
}
`;
const FILES = {
  'unmarked.mjs': `import Anthropic from '@anthropic-ai/sdk';
const messages = [];
export async function ask(content) {
  messages.push({ role: 'user', content });
  const reply = await new Anthropic().messages.create({ model: 'claude-sonnet-4-6', max_tokens: 99, messages });
  messages.push({ role: 'assistant', content: reply.content });
}
`,
  'agent.mjs': AGENT,
  'desk/prompt.py': 'import time\n\ndef system_prompt():\n    return f"You are kind.\\nTime: {time.time()}"\n',
  'desk/send.py': 'def send(name, history):\n    return gateway.post(system=PROMPTS[name](), messages=history)\n',
};

let editor, provider;
beforeAll(async () => {
  provider = await startOfflineProvider();
  editor = await startEditor({
    env: { ANTHROPIC_API_KEY: 'sk-dummy-0123456789abcdef', ANTHROPIC_BASE_URL: provider.origin },
    files: FILES,
    prepare: ({ root }) => symlinkSync(resolve('node_modules'), join(root, 'node_modules')),
  });
});
afterAll(() => Promise.all([editor?.stop(), provider?.stop()]));

const source = (name) => readFileSync(join(editor.workspace, name), 'utf8');

test("a framework's agent is fixed from the light bulb, and then hits", async () => {
  await editor.command('Cacheblame: Open Capture Terminal');
  await editor.typeInTerminal(`"${process.execPath}" agent.mjs`);
  expect(await verdictOf(editor, 3)).toBe('Miss');
  await expect(await openFinding(editor)).toShow('agent.mjs:11');

  await editor.quickFix('agent.mjs:11:48', 'Move the time');
  const chooser = await editor.view('.choice');
  await expect(chooser.locator('.choice').first()).toShow(/~\d+%predicted.*Not tried/s);
  await editor.shot('fix-framework');
  await press(chooser, 'Apply Untried');
  await expect.poll(() => source('agent.mjs'), { timeout: 30_000 }).toContain('<system-reminder>');

  await editor.typeInTerminal(`"${process.execPath}" agent.mjs`);
  expect(await verdictOf(editor, 6)).toBe('Hit');
});

test('a fix in one file is saved too', async () => {
  await editor.quickFix('unmarked.mjs:5:50', /breakpoint|cach/i);
  const chooser = await editor.view('.choice');
  await press(chooser, 'Try on Your Agent');
  await expect(chooser.locator('.card')).toShow('needs a capture');
  await press(chooser, 'Apply Untried');
  await expect.poll(() => source('unmarked.mjs'), { timeout: 30_000 }).toContain('cache_control');
});

test('with no request in sight, the advice has the recipe of the brief', async () => {
  await editor.quickFix('prompt.py:4:38', 'by hand');
  const advice = await editor.view('h2#what-a-fix-must-do');
  await expect(advice.locator('body')).toShow(/found no request.*<system-reminder>.*About this cause/s);
  await editor.shot('fix-advice');
  await editor.command('View: Close All Editors');
});

test('the user can point at the request', async () => {
  await editor.quickFix('prompt.py:4:38', 'point at');
  await editor.goTo('send.py:2:22');
  await editor.notification('Put the cursor').getByRole('button', { name: 'Use This Call' }).click();
  const chooser = await editor.view('.choice');
  await editor.command('Preferences: Toggle between Light/Dark Themes');
  await editor.shot('fix-pointed');
  await press(chooser, 'Apply Untried');
  await expect.poll(() => source('desk/send.py'), { timeout: 30_000 }).toMatch(/gateway\.post\(.*reminder/);
});
