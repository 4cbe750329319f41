import { expect, test } from 'vitest';
import { gate } from '../../src/core/gate/gate';
import { reportOf } from '../../src/core/view/report';
import { readSession } from '../../src/logs/session';
import { folderWith, readText, turnsOf } from './folder';
import { chatMessages, EXPECTED, EXPECTED_BLIND, genAiMessages, MODEL, SCHEMA, TURNS } from './harbour';
import { jsonl } from './samples';

const json = JSON.stringify;
const iso = (time) => new Date(time).toJSON();
const tools = [{ type: 'function', name: 'tide', parameters: SCHEMA }];

test("reads Copilot Chat's replay", async () => {
  const logs = TURNS.map((turn) => ({
    kind: 'request',
    metadata: {
      model: MODEL,
      tools,
      startTime: iso(turn.start),
      usage: { prompt_tokens: turn.prompt, prompt_tokens_details: { cached_tokens: turn.read } },
    },
    requestMessages: {
      messages: chatMessages(turn).map(({ role, content = '', tool_calls, tool_call_id }, i) => ({
        role: ['system', 'user', 'assistant', 'tool'].indexOf(role),
        content: [{ type: 1, text: content }, ...(i === turn.length ? [{ type: 3 }] : [])],
        toolCalls: tool_calls,
        toolCallId: tool_call_id,
      })),
    },
  }));
  expect(await turnsOf({ log: json({ prompts: [{ logs: [{ kind: 'element' }, ...logs] }] }) })).toEqual(EXPECTED);
});

test("reads Copilot Chat's debug log, with the files beside it or without", async () => {
  const rows = TURNS.map((turn, i) => ({
    ts: turn.start,
    sid: 's',
    spanId: turn.id,
    type: 'llm_request',
    attrs: {
      model: MODEL,
      inputTokens: turn.prompt,
      cachedTokens: turn.read,
      systemPromptFile: `system_prompt_${i}.json`,
      toolsFile: 'tools_0.json',
      inputMessages: json(genAiMessages(turn)),
    },
  }));
  const prompts = TURNS.map(({ system }, i) => [
    `system_prompt_${i}.json`,
    json({ content: json([{ type: 'text', content: system }]) }),
  ]);
  const beside = { ...Object.fromEntries(prompts), 'tools_0.json': json({ content: json(tools) }) };
  expect(await turnsOf({ 'main.jsonl': jsonl(rows), ...beside })).toEqual(EXPECTED);
  expect((await readText(jsonl(rows))).exchanges[0].missing).toEqual(['tools', 'system']);
});

test("reads the Claude Agent SDK's stream, with each reply and the result counted once", async () => {
  const rows = TURNS.flatMap(({ id, usage }) =>
    Array(2).fill({ type: 'assistant', message: { id, model: MODEL, usage } }),
  );
  const subagent = { ...rows[0], message: { ...rows[0].message, id: 'sub' }, parent_tool_use_id: 't' };
  const all = [{ type: 'system', subtype: 'init' }, ...rows, subagent, { type: 'result', usage: TURNS[0].usage }];
  const log = jsonl(all.map((row) => ({ ...row, session_id: 's' })));
  expect(await turnsOf({ log })).toEqual([...EXPECTED_BLIND, EXPECTED[0]]);
});

test('reads a session of pi along its branches, and a fork of it once', async () => {
  const row = ({ id, start, read, written }, parentId) => ({
    type: 'message',
    id,
    parentId,
    message: {
      role: 'assistant',
      api: 'anthropic-messages',
      model: MODEL,
      timestamp: start,
      usage: { input: 3, cacheRead: read, cacheWrite: written },
    },
  });
  const branch = row({ ...TURNS[1], id: 'branch', start: TURNS[2].start + 9000 }, 'call0');
  const log = jsonl([
    { type: 'session', id: 's', cwd: '/' },
    ...TURNS.map((turn, i) => row(turn, TURNS[i - 1]?.id ?? null)),
    branch,
  ]);
  expect(await turnsOf({ excerpt: log.slice(log.indexOf('\n')) })).toEqual([...EXPECTED_BLIND, EXPECTED[1]]);
  expect(await turnsOf({ log, fork: log })).toEqual([...EXPECTED_BLIND, EXPECTED[1]]);
});

test('reads a session of Gemini CLI, as a document and as rows that repeat', async () => {
  const head = { sessionId: 's', projectHash: 'p' };
  const messages = TURNS.flatMap(({ id, start, prompt, read }) => [
    { id: `user${id}`, type: 'user', timestamp: iso(start) },
    {
      id,
      type: 'gemini',
      timestamp: iso(start + 5000),
      model: 'gemini-2.5-pro',
      tokens: { input: prompt, cached: read },
    },
  ]);
  for (const log of [
    json({ ...head, messages }),
    jsonl([head, ...messages.flatMap((row) => [row, { $set: {} }, row])]),
  ]) {
    const { exchanges } = await readText(log);
    expect(exchanges.map(({ time }) => time)).toEqual(TURNS.map(({ start }) => start));
    expect((await turnsOf({ log })).map((turn) => turn.slice(0, 3))).toEqual(EXPECTED.map((turn) => turn.slice(0, 3)));
  }
});

const analysed = async (rows) => (await readSession([folderWith({ log: jsonl(rows) })()], {})).turns();
const reportOn = async (rows) => reportOf(await analysed(rows), []);

test("Gemini CLI's session is titled by its question, reads in blocks, and is no code of the user's", async () => {
  const replies = [
    [21_000, 0],
    [24_000, 16_200],
    [25_000, 20_200],
    [26_000, 8100],
  ].map(([input, cached], i) => ({ id: `r${i}`, type: 'gemini', model: 'gemini-3-flash', tokens: { input, cached } }));
  const typed = ['<session_context>', 'High tide?'].map((text) => ({ type: 'user', content: [{ text }] }));
  const { turns, conversations, findings } = await reportOn([
    { sessionId: 's', projectHash: 'p' },
    ...typed,
    ...replies,
  ]);
  expect(turns.map(({ verdict }) => verdict)).toEqual(['first', 'hit', 'hit', 'miss']);
  expect(conversations).toMatchObject([{ title: 'High tide?' }]);
  expect(findings).toMatchObject([{ cause: 'unexplained', client: 'Gemini CLI' }]);
});

test('a turn with neither usage nor messages is unknown, and adds nothing to the totals', async () => {
  const usages = [TURNS[0].usage, { input_tokens: 0, output_tokens: 0 }, TURNS[1].usage];
  const all = await analysed(
    usages.map((usage, i) => ({ type: 'assistant', session_id: 's', message: { id: `m${i}`, model: MODEL, usage } })),
  );
  const { turns, totals } = reportOf(all, []);
  expect(gate(all, { allowed: [] }).breaches).toEqual([expect.stringMatching(/^1 turn cannot be checked/)]);
  expect(turns.map(({ verdict }) => verdict)).toEqual(['first', 'unknown', 'hit']);
  expect(totals).toMatchObject({ turns: 3, prompt: 5066, read: 2500, basis: 'billed' });
});

test('reads the events that pi prints, with each reply counted once', async () => {
  const rows = TURNS.flatMap(({ start, read, written }) => {
    const usage = { input: 3, cacheRead: read, cacheWrite: written };
    const message = { role: 'assistant', api: 'anthropic-messages', model: MODEL, timestamp: start, usage };
    return [
      ...['message_start', 'message_update', 'message_end', 'turn_end'].map((type) => ({ type, message })),
      { type: 'agent_end', messages: [message] },
    ];
  });
  expect(await turnsOf({ log: jsonl([{ type: 'agent_start' }, ...rows]) })).toEqual(EXPECTED_BLIND);
});

const usage = { input_tokens: 5 };
test.each([
  ['Claude Code', { type: 'user', sessionId: 's' }, { type: 'odd', message: { usage } }],
  ['the Agent SDK', { type: 'system', subtype: 'init', session_id: 's' }, { type: 'odd', message: { usage } }],
  ['Codex', { type: 'session_meta', payload: {} }, { type: 'odd', payload: { info: { last_token_usage: usage } } }],
  ['Copilot', { sid: 's', spanId: 'a', attrs: {} }, { type: 'odd', attrs: { model: MODEL, inputTokens: 5 } }],
  ['Gemini CLI', { sessionId: 's', projectHash: 'p' }, { type: 'odd', tokens: { input: 5 } }],
  ['pi', { type: 'session', id: 's', cwd: '/' }, { type: 'message', message: { role: 'odd', usage } }],
])('a row of %s with usage and an unknown kind is named', async (_, first, odd) => {
  expect((await readText(jsonl([first, odd]))).skipped).toMatchObject([{ line: 2, isHole: true }]);
});
