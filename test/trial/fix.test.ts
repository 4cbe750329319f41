import { join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { link } from '../links';
import { filesIn, MODEL, place, SCRIPT } from './programs';

const CLOCKED = `const RULES = 'Answer questions about the harbour ferry, briefly. '.repeat(300);
const history = [];

async function chat(question) {
  const system = \`Current time: \${new Date().toISOString()}\\n\${RULES}\`;
  history.push({ role: 'user', content: question });
  const response = await fetch('https://api.anthropic.com/v1/messages', {
    method: 'POST',
    body: JSON.stringify({ model: 'claude-sonnet-4-6', max_tokens: 50, system, messages: history }),
  });
  history.push({ role: 'assistant', content: (await response.json()).content });
}

for (const question of ['When is the first ferry?', 'May I bring a dog?', 'What does it cost?']) await chat(question);
`;

test('--dry-run changes nothing, and --no-trial says that it has not tried', async () => {
  const agent = place({ 'agent.mjs': SCRIPT });
  await agent.capture();
  const listed = await agent.cacheblame(['fix', agent.log, '--dry-run']);
  expect(listed).toMatchObject({
    code: 0,
    stderr: '',
    stdout: expect.stringMatching(/Not tried[^]*^\+.*cache_control/m),
  });
  expect(filesIn(agent.project)['model.mjs']).toBe(MODEL);
  const applied = await agent.cacheblame(['fix', agent.log, '--no-trial']);
  expect(applied).toMatchObject({ code: 0, stderr: '', stdout: expect.stringContaining('Edited, not tried') });
  expect(filesIn(agent.project)['model.mjs']).toContain('cache_control');
});

test('a marker that would raise the bill alone is kept together with a reminder', async () => {
  const agent = place({ 'agent.mjs': CLOCKED });
  await agent.capture();
  const { code, findings, files, saving, addedLines } = await agent.json('fix');
  expect({ code, files }).toEqual({ code: 0, files: ['agent.mjs'] });
  expect(findings.map(({ status }) => status)).toEqual(findings.map(() => 'fixed'));
  expect(saving).toBeGreaterThan(0.4);
  expect(addedLines).toBeLessThan(12);
  expect(filesIn(agent.project)['agent.mjs']).toMatch(/<system-reminder>[^]*cache_control/);
});

test('an edit that breaks the project’s tests is not kept', async () => {
  const check =
    "if (/cache_control/.test(require('fs').readFileSync('model.mjs'))) throw new Error('No markers here');";
  const manifest = JSON.stringify({ scripts: { test: 'node check.cjs' } });
  const agent = place({ 'agent.mjs': SCRIPT, 'check.cjs': check, 'package.json': manifest });
  await agent.capture();
  const { code, findings } = await agent.json('fix', '--edit', 'add-breakpoint');
  expect(code).toBe(1);
  expect(findings[0].choices[0].outcome).toMatchObject({
    state: 'crashed',
    message: expect.stringContaining('No markers here'),
  });
  expect(filesIn(agent.project)['model.mjs']).toBe(MODEL);
});

test('an edit is laid out by the project’s formatter', async () => {
  const manifest = JSON.stringify({ prettier: { singleQuote: true, printWidth: 100 } });
  const agent = place({ 'agent.mjs': SCRIPT, 'package.json': manifest });
  link(resolve('node_modules'), join(agent.project, 'node_modules'), 'junction');
  await agent.capture();
  const { patch } = await agent.json('fix');
  expect(patch).toContain('+      max_tokens: 50,\n+      system: RULES,\n');
});

test('code that does not replay cannot be tried', async () => {
  const agent = place({ 'agent.mjs': SCRIPT });
  await agent.capture();
  agent.edit('agent.mjs', 'const history', "throw new Error('No database');\nconst history");
  expect(await agent.json('fix')).toMatchObject({ code: 2, message: expect.stringContaining('Error: No database') });
});
