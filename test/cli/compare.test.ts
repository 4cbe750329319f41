import { readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { launchOf } from '../../src/api/launch';
import { tempFolder } from '../capture/harness';
import { assistant, billed, claude, conversation, history, RULES, text, user } from '../core/builder';
import { cacheblame, writeLog } from './product';

/** Asks one question and runs each tool that is called. Its argument says where the clock goes. */
const AGENT = `
const { model, tools } = ${JSON.stringify(claude())};
const where = process.argv[2], clock = () => 'Current time: ' + new Date().toISOString();
const messages = [{ role: 'user', content: 'Refund it.' + (where === 'reminder' ? '<system-reminder>' + clock() + '</system-reminder>' : '') }];
for (;;) {
  const system = (where === 'system' ? clock() + '\\n' : '') + ${JSON.stringify(RULES)};
  const body = JSON.stringify({ model, max_tokens: 500, tools, system, messages, cache_control: { type: 'ephemeral' } });
  const { content } = await (await fetch('https://api.anthropic.com/v1/messages', { method: 'POST', body })).json();
  console.log(content[0].name ?? content[0].text);
  if (content[0].type !== 'tool_use') break;
  messages.push({ role: 'assistant', content }, { role: 'user', content: [{ type: 'tool_result', tool_use_id: content[0].id, content: 'Done.' }] });
}`;

test('a replay runs the recorded tool loop again, and compare tells a fix from a deletion', async () => {
  const folder = realpathSync(tempFolder());
  writeFileSync(join(folder, 'agent.mjs'), AGENT);
  const call = { type: 'tool_use', id: 'c1', name: 'refund', input: {} };
  const loop = [
    user('Refund it.'),
    assistant(call),
    user({ type: 'tool_result', tool_use_id: 'c1', content: 'Done.' }),
  ];
  const paid = [call, text('It is refunded.')].map((block, i) => ({
    request: claude({
      system: `Current time: 2026-12-30T09:00:0${i}.125Z\n${RULES}`,
      messages: loop.slice(0, 2 * i + 1),
    }),
    response: { content: [block], ...billed(0, 3000) },
  }));
  const before = writeLog(folder, paid);
  const verify = async (where) => {
    const command = [process.execPath, 'agent.mjs', where, '--api-key', 'hunter2'];
    const run = await cacheblame(folder, ['run', '--replay', before, '--out', `${where}.jsonl`, '--', ...command]);
    expect(run).toMatchObject({ code: 0, stdout: 'refund\nIt is refunded.\n' });
    expect(run.stderr).toMatch(/tools really run[^]*Replayed 2 turns/);
    return cacheblame(folder, ['compare', before, `${where}.jsonl`]);
  };
  const [fixed, deleted] = await Promise.all(['reminder', 'nowhere'].map(verify));
  expect(fixed).toMatchObject({ code: 0, stdout: expect.stringMatching(/Misses +1 +0\n[^]*Fixed: Clock[^]*Passed/) });
  expect(deleted).toMatchObject({ code: 1, stdout: expect.stringContaining('“Current time: ‹clock›”') });

  const capture = join(folder, 'reminder.jsonl');
  expect(await launchOf([capture])).toMatchObject({
    command: [process.execPath, 'agent.mjs', 'reminder', '--api-key', '[redacted]'],
    cwd: folder,
  });
  expect(readFileSync(capture, 'utf8')).not.toContain('hunter2');
});

test('with the source, a larger window that still slides is no cure', async () => {
  const folder = tempFolder();
  const role = 'You answer questions about parcels for a small shop.';
  writeFileSync(
    join(folder, 'agent.ts'),
    `import Anthropic from '@anthropic-ai/sdk';
const system = '${role}';
export const ask = (history) => new Anthropic().messages.create({
  model: 'claude-sonnet-4-6', cache_control: { type: 'ephemeral' }, system, messages: history.slice(-50) });
`,
  );
  const logs = [5, 50].map((size) =>
    writeLog(
      folder,
      conversation(4, (n) => ({ system: `${role}\n${RULES}`, messages: history(n).slice(-size) })),
      `${size}.jsonl`,
    ),
  );
  const [alone, withSource] = await Promise.all(
    [[], ['--source', '.']].map((more) => cacheblame(folder, ['compare', ...logs, ...more])),
  );
  expect([alone.code, withSource.code]).toEqual([0, 1]);
  expect(withSource.stdout).toContain('lint still warns of agent.ts:4');
});
