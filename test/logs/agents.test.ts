import { expect, test } from 'vitest';
import { readText, turnsOf } from './folder';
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
