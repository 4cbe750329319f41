import { expect, test } from 'vitest';
import { findConversations } from '../../src/logs/discovery/conversations';
import { folderWith, readPaths, readText, turnsOf, write } from './folder';
import { START } from './samples';

const MODEL = 'claude-sonnet-4-6';
const BILLS = [
  [0, 5000],
  [5000, 500],
  [0, 6000],
];
const EXPECTED = [
  [undefined, 5003, 0, undefined],
  [1, 5503, 5000, undefined],
  [2, 6003, 0, 'unexplained'],
];
const json = JSON.stringify;
const row = (n, say, text, more = {}) => ({ ts: START + n * 1000, type: 'say', say, text, ...more });
const request = (n, details, more?) => row(n, 'api_req_started', json({ tokensOut: 20, cost: 0.25, ...details }), more);
const task = (detailsOf, more?) =>
  json([
    row(0, 'task', 'Tide?'),
    ...BILLS.map(([cacheReads, cacheWrites], i) =>
      request(i + 1, { tokensIn: 3, cacheReads, cacheWrites, ...detailsOf(cacheReads + cacheWrites) }, more),
    ),
  ]);
const modelInfo = { providerId: 'anthropic', modelId: MODEL };
const history = json([{ role: 'user', ts: START, content: [{ type: 'text', text: `<model>${MODEL}</model>` }] }]);
const session = (messages) => json({ version: 1, updated_at: '2026-05-01', sessionId: 's', messages });
const answer = ([cacheReadTokens, cacheWriteTokens], i) => ({
  id: `m${i}`,
  role: 'assistant',
  ts: START + i * 1000,
  modelInfo: { id: MODEL, provider: 'anthropic' },
  metrics: {
    inputTokens: 3 + cacheReadTokens + cacheWriteTokens,
    outputTokens: 20,
    cacheReadTokens,
    cacheWriteTokens,
    cost: 0.25,
  },
});

test.each([
  ['a task of Cline', { 'ui_messages.json': task(() => ({}), { modelInfo }) }],
  [
    'an older task, whose model is in its metadata',
    {
      'ui_messages.json': task(() => ({})),
      'task_metadata.json': json({ model_usage: [{ ts: START, model_id: MODEL, model_provider_id: 'anthropic' }] }),
    },
  ],
  [
    'a task of Roo Code, which counts cached tokens as input',
    {
      'ui_messages.json': task((cached) => ({ tokensIn: cached + 3, apiProtocol: 'anthropic' })),
      'api_conversation_history.json': history,
      'history_item.json': json({ id: 't', tokensIn: 16_509 }),
    },
  ],
  [
    'a session of the SDK',
    {
      's.messages.json': session(BILLS.flatMap((bill, i) => [{ role: 'user', content: 'Tide?' }, answer(bill, i)])),
      's.json': json({ session_id: 's', metadata: { usage: { inputTokens: 16_509 } } }),
    },
  ],
])('reads %s', async (_, files) => {
  expect(await turnsOf(files)).toEqual(EXPECTED);
  // Any file of a task leads to its calls.
  const { exchanges } = await readPaths(folderWith(files)(Object.keys(files).at(-1)));
  expect(exchanges[0]).toMatchObject({ request: { model: MODEL }, costUsd: 0.25, opening: 'Tide?' });
});

test('a cut of the history belongs to the request that it was made for', async () => {
  const bill = { tokensIn: 3, cacheWrites: 5000 };
  const { exchanges } = await readText(
    json([
      request(1, bill),
      row(2, 'text', 'Hi'),
      request(3, bill),
      row(4, 'text', 'Hi', { conversationHistoryDeletedRange: [2, 5] }),
      request(5, bill, { conversationHistoryDeletedRange: [2, 5] }),
      row(6, 'text', 'Hi'),
      row(7, 'condense_context', undefined),
      request(8, bill),
      request(9, { tokensOut: 0, cancelReason: 'streaming_failed', streamingFailedMessage: 'Overloaded' }),
    ]),
  );
  expect(exchanges.map(({ compacted }) => compacted ?? false)).toEqual([false, true, false, true, false]);
  expect(exchanges[4].response).toEqual({ error: { message: 'Overloaded' } });
});

test.each([
  json([request(1, { tokensIn: 3 }), row(2, 'subagent_usage', json({ tokensIn: 9000 }))]),
  session([answer(BILLS[0], 0), { role: 'user', content: 'More' }, { role: 'assistant' }, answer(BILLS[1], 1)]),
])('a sum of several calls is no turn, and is a hole (%#)', async (text) => {
  const { exchanges, skipped } = await readText(text);
  expect(exchanges).toHaveLength(1);
  expect(skipped).toMatchObject([{ isHole: true, reason: expect.stringMatching(/sum/) }]);
});

test("finds the workspace's tasks and sessions", async () => {
  const path = folderWith();
  const listed = [];
  for (const name of ['shop', 'other']) {
    const cwd = path(name);
    for (const extension of ['saoudrizwan.claude-dev', 'rooveterinaryinc.roo-cline', 'kilocode.kilo-code']) {
      write(path(`${extension}/tasks/${name}/ui_messages.json`), json([row(0, 'text', `Kilo in ${name}\nMore`)]));
    }
    listed.push({ id: name, task: `Cline in ${name}`, cwdOnTaskInitialization: cwd });
    write(
      path(`rooveterinaryinc.roo-cline/tasks/${name}/history_item.json`),
      json({ task: `Roo in ${name}`, workspace: cwd }),
    );
    const details = `# Current Workspace Directory (${cwd.replaceAll('\\', '/')}) Files`;
    write(path(`kilocode.kilo-code/tasks/${name}/api_conversation_history.json`), json([{ content: details }]));
    write(path(`.cline/data/sessions/${name}/${name}.messages.json`), session([]));
    write(
      path(`.cline/data/sessions/${name}/${name}.json`),
      json({ cwd, prompt: `<user_input>SDK in ${name}</user_input>` }),
    );
  }
  write(path('saoudrizwan.claude-dev/state/taskHistory.json'), json(listed));
  const found = await findConversations({ home: path(), env: {}, workspaces: [path('shop')], globalStorage: path() });
  expect(found.map(({ client, title }) => `${client}: ${title}`).sort()).toEqual([
    'cline: Cline in shop',
    'cline: SDK in shop',
    'kilo-code: Kilo in shop',
    'roo-code: Roo in shop',
  ]);
});
