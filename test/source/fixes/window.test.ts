import { join } from 'node:path';
import { expect, test } from 'vitest';
import { offered, programRunner } from './harness/edited';
import { casesIn, diffOf, FIXTURES } from './harness/fixture';
import { typeErrors } from './harness/typecheck';

const { sent, mains } = programRunner('script');
const stepped = (files, evidence) => offered(files, 'history-trimmed', evidence);

test('the diff for each shape of window', async () => {
  let diffs = '';
  for (const { name, files: source } of casesIn('windows.txt')) {
    const { files, after } = await stepped(source);
    diffs += `=== ${name}\n${diffOf(files, after())}`;
  }
  await expect(diffs).toMatchFileSnapshot(join(FIXTURES, 'windows.diff'));
});

/** What `cut` sends on each of 40 turns. Message 0 is the system's, where there is one. */
function windowsOf(source, hasSystem) {
  const cut = new Function(`${source}\nreturn cut;`)();
  const history = hasSystem ? [{ role: 'system', n: -1 }] : [];
  return Array.from({ length: 40 }, (_, turn) => {
    history.push({ role: 'user', n: 2 * turn }, { role: 'assistant', n: 2 * turn + 1 });
    return [...cut(history)];
  });
}

test.each([
  ['return «h.slice(-12)»;', false],
  ['return «h.slice(-11)»;', false],
  ['return «h.slice(Math.max(0, h.length - 12))»;', false],
  ['return h.length > 13 ? [h[0], ...«h.slice(-12)»] : h;', true],
  ['«h.splice(1, h.length - 1 - 12)»;\nreturn h;', true],
  ['«h.splice(1, h.length - 13)»;\nreturn h;', true],
  ['while (h.length > 12) «h.shift()»;\nreturn h;', false],
  ['if (h.length >= 14) «h.splice(1, 2)»;\nreturn h;', true],
  ['const c = [...h];\nwhile (c.length > 12) «c.shift()»;\nreturn c;', false],
])('%j keeps its start for several turns, and never less than before', async (body, hasSystem) => {
  const { files, after, fixes } = await stepped({ 'a.js': `function cut(h) {\n${body}\n}\n` });
  const before = windowsOf(files['a.js'], hasSystem);
  expect(fixes.map(({ loss }) => loss?.kind)).toEqual([undefined, undefined, 'history']);
  for (const { id, loss } of fixes) {
    const windows = windowsOf(after(id)['a.js'], hasSystem);
    const starts = windows.map((window) => window[Number(hasSystem)]);
    expect(new Set(starts).size, id).toBeLessThanOrEqual(loss ? 14 : 7);
    expect(new Set(starts.map(({ role }) => role)), id).toEqual(new Set(['user']));
    for (const [turn, window] of windows.entries()) {
      const old = before[turn];
      if (loss) expect(window.length, id).toBeLessThanOrEqual(before.at(-1).length);
      else expect(window, id).toEqual(expect.arrayContaining(old));
      expect(window.length, id).toBeLessThanOrEqual(2 * before.at(-1).length + 1);
      expect(new Set(window).size, id).toBe(window.length);
    }
  }
});

test('a tool call stays with its result', async () => {
  const main = `import Anthropic from '@anthropic-ai/sdk';
const history: Anthropic.MessageParam[] = [];
const tools = [{ name: 'lookup', input_schema: { type: 'object' as const } }];
for (const question of [...process.argv.slice(2), ...process.argv.slice(2)]) {
  let content: Anthropic.MessageParam['content'] = question;
  while (content.length) {
    history.push({ role: 'user', content });
    const messages = «history.slice(-4)»;
    const reply: Anthropic.Message = await new Anthropic().messages.create({ model: 'claude', max_tokens: 9, tools, messages });
    history.push({ role: 'assistant', content: reply.content });
    const calls = reply.content.filter((block) => block.type === 'tool_use');
    content = calls.map(({ id }) => ({ type: 'tool_result', tool_use_id: id, content: 'Found.' }));
  }
}
`;
  const { ids, after } = await stepped({ 'main.ts': main });
  expect(ids).toEqual(['step-window-at-turns', 'step-window-within-limit']);
  const bodies = await sent(after());
  expect(bodies.map(({ messages }) => typeof messages[0].content)).toEqual(Array(10).fill('string'));
  expect(bodies.at(-1).messages.length).toBeLessThan(19);
  expect(typeErrors(mains)).toEqual([]);
});

test('a window that cannot be stepped gets advice', async () => {
  const { fixes, advice } = await stepped({
    'a.ts': 'const memory = «new Memory({ options: { lastMessages: 10 } })»;\n',
  });
  expect(fixes).toEqual([]);
  expect(advice.reason).toContain('drop the older half at once');
});

test('a budget near the size of a context is never passed', async () => {
  const { ids } = await stepped({ 'a.py': 'while tokens(history) > 180_000:\n    «history.pop(0)»\n' });
  expect(ids).toEqual(['step-window-within-limit']);
});

test('a window is stepped only once', async () => {
  const { fixes, advice } = await stepped({ 'a.py': 'keep = n + len(history) % n\nrecent = «history[-keep:]»\n' });
  expect([fixes, advice.reason]).toEqual([[], expect.stringContaining('in steps already')]);
});
