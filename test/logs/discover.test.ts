import { hash } from 'node:crypto';
import { utimesSync } from 'node:fs';
import { expect, test } from 'vitest';
import { findConversations } from '../../src/logs/discovery/conversations';
import { expandLogGlobs } from '../../src/logs/discovery/globs';
import { folderWith, write } from './folder';
import { codex, jsonl, said, Transcript, zstdFrame } from './samples';

function machine() {
  const path = folderWith();
  let clock = 0;
  function add(file, rows) {
    write(path(file), jsonl(rows));
    utimesSync(path(file), ++clock, clock);
  }
  return {
    path,
    claude(name, folder, more = [], root = 'home/.claude') {
      const { rows } = new Transcript({ cwd: path(folder) }).user('<command-name>/clear').user(`Fix\n${name}`);
      add(`${root}/projects/${path(folder).replace(/[^a-zA-Z0-9]/g, '-')}/${name}.jsonl`, [...rows, ...more]);
    },
    codex(name, folder, meta = {}, root = 'home/.codex') {
      const items = ['<environment_context>', `Fix ${name}`].map((text) => codex.item(said('user', text)));
      add(
        `${root}/sessions/2026/05/01/${name}.jsonl`,
        codex.rows(codex.meta({ cwd: path(folder), ...meta }), ...items),
      );
    },
    find: (env = {}, limit?) => findConversations({ home: path('home'), env, workspaces: [path('shop')] }, limit),
  };
}

test('finds the conversations of Copilot Chat, Gemini CLI and pi, and an archived rollout', async () => {
  const path = folderWith();
  for (const project of ['shop', 'shop2']) {
    const cwd = path(project);
    const said = { type: 'user', content: [{ text: `Gemini in ${project}` }] };
    write(path(`.gemini/tmp/${project}/chats/session-1.jsonl`), jsonl([{ projectHash: hash('sha256', cwd) }, said]));
    const rows = [
      { type: 'session', cwd },
      { message: { role: 'user', content: `<skill name="tidy" location="/a">\nRules\n</skill>\n\nin ${project}` } },
    ];
    write(path(`.pi/agent/sessions/-${cwd.replace(/[\\/:]/g, '-')}--/1.jsonl`), jsonl(rows));
  }
  const typed = { type: 'user_message', attrs: { content: 'Copilot here' } };
  write(path('storage/GitHub.copilot-chat/debug-logs/a/main.jsonl'), jsonl([typed]));
  const rollout = codex.rows(codex.meta({ cwd: path('shop') }), codex.item(said('user', 'Old')));
  write(path('.codex/archived_sessions/rollout-1.jsonl.zst'), zstdFrame(jsonl(rollout)));
  const found = await findConversations({
    home: path(),
    env: {},
    workspaces: [path('shop')],
    storage: path('storage'),
  });
  expect(found.map(({ client, title }) => `${client}: ${title}`).sort()).toEqual([
    'codex: Old',
    'copilot: Copilot here',
    'gemini-cli: Gemini in shop',
    'pi: /skill:tidy in shop',
  ]);
});

test("lists the workspace's own conversations, newest first", async () => {
  const { path, claude, codex, find } = machine();
  claude('the cart', 'shop');
  codex('the tax', 'shop/api');
  claude('long', 'shop/api', [
    { type: 'progress', data: 'x'.repeat(600_000) },
    { type: 'ai-title', aiTitle: 'A title' },
  ]);
  claude('a neighbour', 'shop-api');
  claude('agent-1', 'shop');
  codex('a neighbour', 'shop2');
  codex('a subagent', 'shop', { source: { subagent: {} } });
  const found = await find();
  expect(found.map(({ client, title }) => `${client}: ${title}`)).toEqual([
    'claude-code: A title',
    'codex: Fix the tax',
    'claude-code: Fix the cart',
  ]);
  expect(found[1]).toMatchObject({ path: path('home/.codex/sessions/2026/05/01/the tax.jsonl'), modified: 2000 });
  expect(await find({}, 1)).toEqual([found[0]]);
});

test("looks where the clients' variables point", async () => {
  const { path, claude, codex, find } = machine();
  claude('one', 'shop', [], 'a');
  codex('two', 'shop', {}, 'b');
  expect(await find()).toEqual([]);
  expect(await find({ CLAUDE_CONFIG_DIR: path('a'), CODEX_HOME: path('b') })).toHaveLength(2);
});

test('expands globs in every workspace and in the home folder', async () => {
  const wanted = ['a/.logs/1.jsonl', 'b/2.jsonl', 'home (x)/3.har'];
  const path = folderWith(
    Object.fromEntries([...wanted, 'a/node_modules/4.jsonl', 'b/old.jsonl'].map((name) => [name, ''])),
  );
  const places = { home: path('home (x)'), workspaces: [path('a'), path('b')] };
  expect(await expandLogGlobs(['**/*.jsonl', '!**/old.*', '~/*.har'], places)).toEqual(wanted.map(path));
  expect(await expandLogGlobs(['**/*', '~/*.har'], { ...places, workspaces: [] })).toEqual([path(wanted[2])]);
  expect(await expandLogGlobs([], places)).toEqual([]);
});
