import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { findConversations } from '../../src/logs/discovery/conversations';
import { folderWith, readerOf, readPaths, readText, turnsOf, write } from './folder';
import { jsonl, START } from './samples';

const tokens = (read, write) => ({ input: 3, output: 20, reasoning: 5, cache: { read, write } });
const reply = (n, read, write, more = {}) => ({
  id: `msg_${n}`,
  sessionID: 'ses_a',
  role: 'assistant',
  modelID: 'claude-sonnet-4-6',
  providerID: 'anthropic',
  time: { created: START + n * 1000, completed: START + n * 1000 + 400 },
  tokens: tokens(read, write),
  cost: 0.25,
  ...more,
});
const replies = [reply(1, 0, 5000), reply(2, 5000, 500), reply(3, 0, 6000)];
const EXPECTED = [
  [undefined, 5003, 0, undefined],
  [1, 5503, 5000, undefined],
  [2, 6003, 0, 'unexplained'],
];
const asked = {
  info: { id: 'msg_0', role: 'user', time: { created: START } },
  parts: [{ type: 'text', text: 'Tide?' }],
};
const exported = (...messages) => JSON.stringify({ info: { id: 'ses_a' }, messages: [asked, ...messages] }, null, 2);
const whole = (info, parts = []) => ({ info, parts });
const finish = ({ id, tokens }) => ({
  id: `prt_${id}`,
  messageID: id,
  sessionID: 'ses_a',
  type: 'step-finish',
  tokens,
});

test.each([
  ['an export', { 'a.json': exported(...replies.map((info) => whole(info, [finish(info)]))) }],
  ["the server's list of messages", { 'a.json': JSON.stringify(replies.map((info) => whole(info))) }],
  [
    'the files of older versions, in any order',
    Object.fromEntries(
      replies.flatMap((info, i) => [
        [`message/ses_a/msg_${9 - i}.json`, JSON.stringify(info)],
        [`part/${info.id}/prt.json`, JSON.stringify(finish(info))],
      ]),
    ),
  ],
  ['one message with several steps', { 'a.json': exported(whole(replies[2], replies.map(finish))) }],
])('reads %s', async (_, files) => {
  expect(await turnsOf(files)).toEqual(EXPECTED);
});

test('reads the events of a run, which name no model', async () => {
  const events = replies.map((info) => ({ timestamp: info.time.created, sessionID: 'ses_a', part: finish(info) }));
  const turns = await turnsOf({ 'a.jsonl': jsonl(events) });
  expect(turns.map((turn) => turn.slice(0, 3))).toEqual(EXPECTED.map((turn) => turn.slice(0, 3)));
});

test('a call has its time, its cost, its reasoning and what was typed', async () => {
  const [call] = (await readText(exported(whole(replies[0])))).exchanges;
  expect(call).toMatchObject({ time: START + 1000, durationMs: 400, costUsd: 0.25, opening: 'Tide?' });
  expect(call.response.usage.completion_tokens).toBe(25);
});

test('a failed call is no parent, a running one is no turn, and a summary or a pruning compacts', async () => {
  const empty = { tokens: { input: 0, output: 0, cache: { read: 0, write: 0 } } };
  const pruned = { type: 'tool', state: { time: { compacted: START + 6500 } } };
  const { exchanges } = await readText(
    exported(
      whole(replies[0], [pruned]),
      whole(reply(2, 0, 0, { ...empty, error: { name: 'APIError', data: { message: 'Overloaded' } } })),
      ...[reply(3, 5000, 9), reply(4, 0, 9, { summary: true }), reply(5, 0, 9), reply(6, 9, 9), reply(7, 0, 9)].map(
        (info) => whole(info),
      ),
      whole(reply(8, 0, 0, empty)),
    ),
  );
  expect(exchanges.map(({ compacted }) => compacted ?? false)).toEqual([false, false, false, true, true, false, true]);
  expect(exchanges[1].response).toEqual({ error: { message: 'Overloaded' } });
  expect(exchanges[2].follows).toBe(exchanges[0].id);
});

/**
 * SQLite wrote the fixture with pages of 512 bytes, so that it has interior and overflow pages. Message N read
 * 2000 * (N - 1) tokens. The third is a subagent's, the fourth another session's, and the sixth is only in the write-ahead log.
 */
describe('the database', () => {
  const fixture = (name) => readFileSync(join(import.meta.dirname, 'fixtures', name));
  const [main, wal] = [fixture('opencode.db'), fixture('opencode.db-wal')];
  const numbersOf = ({ exchanges }) =>
    exchanges.map(({ response }) => response.usage.prompt_tokens_details.cached_tokens / 2000 + 1).sort();

  test('is read whole, or one session with its subagents', async () => {
    const path = folderWith({ 'opencode.db': main, 'opencode.db-wal': wal });
    expect(numbersOf(await readPaths(path()))).toEqual([1, 2, 3, 4, 5, 6]);
    expect(numbersOf(await readPaths(path('opencode.db#ses_shop')))).toEqual([1, 2, 3, 5, 6]);
    await expect(readPaths(path('opencode.db#ses_none'))).rejects.toThrow(/no such session/);
  });

  test('is followed through its write-ahead log, up to the last commit', async () => {
    const path = folderWith({ 'opencode.db': main, 'opencode.db-wal': wal.subarray(0, -1) });
    const { reader, seen } = readerOf([path('opencode.db#ses_shop')], { live: true });
    await reader.read();
    expect(numbersOf(seen)).toEqual([1, 2, 3, 5]);
    write(path('opencode.db-wal'), wal);
    await reader.read();
    expect(numbersOf(seen)).toEqual([1, 2, 3, 5, 6]);
  });

  test('is never read in part without a word', async () => {
    const outcome = await readText(main.subarray(0, -1024)).then(
      ({ skipped }) => skipped.find(({ isHole }) => isHole)?.reason,
      (error) => error.message,
    );
    expect(outcome).toMatch(/damaged/);
  });

  test("gives the workspace's sessions", async () => {
    const path = folderWith({ '.local/share/opencode/opencode.db': main });
    expect(await findConversations({ home: path(), env: {}, workspaces: ['/shop'] })).toMatchObject([
      { client: 'opencode', title: 'Tide tables', path: path('.local/share/opencode/opencode.db#ses_shop') },
    ]);
  });
});

test('the sessions that older versions kept in files are found', async () => {
  const path = folderWith();
  write(
    path('opencode/storage/session/p/ses_a.json'),
    JSON.stringify({ id: 'ses_a', directory: path(), title: 'Old' }),
  );
  expect(await findConversations({ home: path(), env: { XDG_DATA_HOME: path() }, workspaces: [path()] })).toMatchObject(
    [{ title: 'Old', path: path('opencode/storage/message/ses_a') }],
  );
});
