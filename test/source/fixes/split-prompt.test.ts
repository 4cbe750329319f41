import { expect, test } from 'vitest';
import { offered, programRunner } from './harness/edited';

const { sent } = programRunner('script');
const ID = 'split-prompt';
const evidenceOf = (part, api, model) => ({ api, model, layer: 'system', repeats: [{ part, stack: [] }] });
const ON_GPT = evidenceOf('system', 'openai-chat', 'gpt-5');

test.each([
  ['a.js', 'x = `Time: ${«now»}\\n${RULES}`;', 'x = `${RULES}\\n\\nTime: ${now}`;'],
  ['a.js', 'x = `Be kind. It is ${«now»}. Be brief.`;', 'x = `Be kind. Be brief.\\n\\nIt is ${now}.`;'],
  ['a.js', 'x = `Time: ${«now»}\\n` + RULES;', 'x = RULES + `\\n\\nTime: ${now}`;'],
  ['a.js', "x = [ROLE, `Time: ${«now»}`, RULES].join('\\n');", "x = [ROLE, RULES, `Time: ${now}`].join('\\n');"],
  [
    'a.py',
    'x = f"""Be kind.\n\n## Notes\n{«notes»}\n\n## Rules\n{RULES}\n"""',
    'x = f"""Be kind.\n\n## Rules\n{RULES}\n\n## Notes\n{notes}\n"""',
  ],
  [
    'a.py',
    'x = (\n    "Be kind.\\n"\n    f"Time: {«now»:%H:%M}\\n"\n    "Be brief."\n)',
    'x = (\n    "Be kind.\\n"\n    "Be brief."\n    f"\\n\\nTime: {now:%H:%M}"\n)',
  ],
])('%s: %j gets its changing text last', async (name, before, expected) => {
  expect((await offered({ [name]: before }, 'system-changed', ON_GPT)).after(ID)[name]).toBe(expected);
});

const claude = `import Anthropic from '@anthropic-ai/sdk';
const prompt = () => \`Time: \${«new Date().toISOString()»}\\nBe kind.\`;
for (const content of process.argv.slice(2)) {
  await new Anthropic().messages.create({
    model: 'claude-sonnet-4-6',
    max_tokens: 9,
    system: [{ type: 'text', text: prompt(), cache_control: { type: 'ephemeral' } }],
    messages: [{ role: 'user', content }],
  });
}
`;

test('for Claude, a marker stands between the fixed text and the rest', async () => {
  const evidence = evidenceOf('system', 'anthropic', 'claude-sonnet-4-6');
  const { ids, after } = await offered({ 'main.ts': claude }, 'dynamic-value', evidence);
  expect(ids[0]).toBe(ID);
  expect((await sent(after()))[1].system).toEqual([
    { type: 'text', text: 'Be kind.\n\n', cache_control: { type: 'ephemeral' } },
    { type: 'text', text: 'Time: 2026-03-02T09:16:00.000Z' },
  ]);
});

test('a conversation is not offered it', async () => {
  const evidence = evidenceOf('all', 'anthropic', 'claude-sonnet-4-6');
  expect((await offered({ 'main.ts': claude }, 'dynamic-value', evidence)).ids).not.toContain(ID);
});
