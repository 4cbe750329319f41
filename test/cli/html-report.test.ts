import { createHash } from 'node:crypto';
import { appendFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tempFolder } from '../capture/harness';
import { assistant, claude, RULES, tool, TOOLS, user } from '../core/builder';
import { cacheblame, writeLog } from './product';

const HOSTILE = '</script><!--<script>alert(1)</script>';

/** The word "secret" is in every place that a prompt can put text, and each request breaks the cache in another. */
function secretLog(folder) {
  const call = { type: 'tool_use', id: 'secret_id', name: 'secret_tool', input: { path: 'secret.txt' } };
  const result = { type: 'tool_result', tool_use_id: 'secret_id', content: 'secret result' };
  const messages = [
    user(`secret question ${HOSTILE}`),
    assistant(call),
    user(result),
    assistant('Yes'),
    user('secret'),
  ];
  const request = (length, changes) => ({
    request: claude({
      tools: [...TOOLS, tool('secret_tool')],
      system: `# secret heading\n${RULES}\nsecret label: ${length}`,
      messages: messages.slice(0, length),
      ...changes,
    }),
    response: { content: [{ type: 'text', text: 'secret reply' }] },
  });
  const tools = [...TOOLS, tool('secret_tool'), tool('secret_other')];
  const refused = { ...request(5, { tools }), response: { error: { message: 'secret error' } } };
  const chosen = request(5, { tools, tool_choice: { type: 'tool', name: 'secret_other' } });
  return writeLog(folder, [request(1), request(3), request(5, { tools }), chosen, refused], 'secret.jsonl');
}

async function written(...options) {
  const folder = tempFolder();
  const { stdout } = await cacheblame(folder, ['report', secretLog(folder), '--html', 'out.html', ...options]);
  const page = readFileSync(join(folder, 'out.html'), 'utf8');
  const [, json, script] =
    /<script type="application\/json" id="report">(.*?)<\/script>\s*<script>(.*)<\/script>/s.exec(page);
  return { folder, stdout, page, json, script, report: JSON.parse(json) };
}

test('the page says that it holds prompts, holds them only as JSON, and lets nothing else run or load', async () => {
  const { folder, stdout, page, json, script, report } = await written();
  expect(stdout).toContain('It holds prompts');
  expect(report.texts.map(({ text }) => text)).toContain(`secret question ${HOSTILE}`);
  expect(json).not.toContain('<');
  expect(page).not.toContain(JSON.stringify(folder).slice(1, -1));
  const digest = createHash('sha256').update(script).digest('base64');
  expect(page).toContain(`content="default-src 'none'; script-src 'sha256-${digest}'; style-src 'sha256-`);
});

test('--no-prompts leaves out every word of a prompt, and keeps the figures', async () => {
  const [whole, { stdout, json, report }] = await Promise.all([written(), written('--no-prompts')]);
  expect(stdout).toContain('It holds no prompt text');
  expect(json).not.toMatch(/secret|find_order|shop rule/i);
  expect(report.scopes[0].totals).toEqual(whole.report.scopes[0].totals);
  expect(report.scopes[0].findings.map(({ title }) => title)).toContain('Tools added or removed');
  const ids = report.scopes[0].findings.map(({ id }) => id);
  expect(ids).toContain(report.turns[2].finding);
  expect(report.parts.map(({ id }) => id)).toContain(report.scopes[0].ranking.parts[0].id);
});

test('a log is never taken for the page to write, and --no-prompts alone is refused', async () => {
  const folder = tempFolder();
  const log = secretLog(folder);
  const before = readFileSync(join(folder, log), 'utf8');
  expect(await cacheblame(folder, ['report', '--html', log, log])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('ends in .html'),
  });
  expect(readFileSync(join(folder, log), 'utf8')).toBe(before);
  expect(await cacheblame(folder, ['report', log, '--no-prompts'])).toMatchObject({ code: 2, stdout: '' });
});

test('a record that cannot be read is listed with its line, as by the other commands', async () => {
  const folder = tempFolder();
  const log = secretLog(folder);
  const line = readFileSync(join(folder, log), 'utf8').trimEnd().split('\n').length + 1;
  appendFileSync(join(folder, log), '{"request": {"messages": [oops]}}\n');
  const { code, stderr } = await cacheblame(folder, ['report', log, '--html', 'report.html']);
  expect(code).toBe(0);
  expect(stderr).toContain(`${log}:${line}: `);
});
