import { describe, expect, test } from 'vitest';
import { folderWith, readPaths, readText } from './folder';
import { codex, jsonl, said, START } from './samples';

const { meta, settings, item, event, usage, count, rows } = codex;
const TOOLS = { type: 'additional_tools', role: 'developer', tools: [] };
const [ASK, ANSWER, NEXT] = [said('user', 'Ask'), said('assistant', 'Answer'), said('user', 'Next')];
const CALL = { type: 'function_call', call_id: 'c' };
const RESULT = { type: 'function_call_output', call_id: 'c' };

const read = async (...log) => (await readText(jsonl(rows(...log)))).exchanges;
const inputsOf = (exchanges) => exchanges.map(({ request }) => request.input);
const billsOf = (exchanges) => exchanges.map(({ response }) => response.usage?.input_tokens);

test('a current rollout gives whole requests', async () => {
  const exchanges = await read(
    meta({ session_id: 'session' }),
    item(TOOLS),
    settings({ effort: 'high' }),
    item(ASK),
    item(CALL),
    usage(10),
    item(RESULT),
    count(10, 10),
    item(ANSWER),
    usage(20),
    count(20, 30),
  );
  expect(exchanges[0]).toMatchObject({
    time: START + 3000,
    durationMs: 2000,
    url: '/v1/responses',
    headers: { 'thread-id': 'thread' },
    missing: undefined,
  });
  expect(exchanges[0].request).toEqual({
    model: 'gpt-5.5',
    reasoning: { effort: 'high' },
    prompt_cache_key: 'session',
    input: [TOOLS, ASK],
  });
  expect(exchanges[0].response).toMatchObject({
    id: 'resp_10',
    output: [CALL],
    usage: { input_tokens: 10, input_tokens_details: { cached_tokens: 5 } },
  });
  expect(inputsOf(exchanges)).toEqual([
    [TOOLS, ASK],
    [TOOLS, ASK, CALL, RESULT],
  ]);
  expect(exchanges[1].request.input[1]).toBe(exchanges[0].request.input[1]);
});

test.each([
  [
    'before its reply',
    [count(10, 10), item(CALL), item(RESULT), settings(), count(10, 10), count(20, 30), item(ANSWER)],
  ],
  [
    'after its reply',
    [
      event('token_count', { info: null }),
      item(CALL),
      count(10, 10),
      item(RESULT),
      count(10, 10),
      item(ANSWER),
      count(20, 30),
    ],
  ],
  ['after the tool results', [item(CALL), item(RESULT), count(10, 10), item(ANSWER), count(20, 30), count(20, 30)]],
])('an older rollout that writes usage %s', async (_, log) => {
  const exchanges = await read(meta(), item(ASK), settings(), ...log);
  expect(inputsOf(exchanges)).toEqual([[ASK], [ASK, CALL, RESULT]]);
  expect(exchanges.map(({ response }) => response.output)).toEqual([[CALL], [ANSWER]]);
  expect([billsOf(exchanges), exchanges[0].missing]).toEqual([
    [10, 20],
    ['tools', 'system'],
  ]);
});

test('logged instructions are the system prompt of a model that takes tools apart', async () => {
  const [exchange] = await read(
    meta({ base_instructions: { text: 'Rules' } }),
    settings(),
    item(ASK),
    item(ANSWER),
    usage(10),
  );
  expect([exchange.request.instructions, exchange.missing]).toEqual(['Rules', ['tools']]);
});

test('compaction replaces the history, or leaves it unknown', async () => {
  const compacted = (payload) => [['compacted', payload], item(ANSWER), usage(5)];
  const [first, second, third] = await read(
    meta(),
    item(ASK),
    usage(10),
    ...compacted({ replacement_history: [NEXT] }),
    ...compacted({ message: 'Summary' }),
  );
  expect([first.compacted, second.compacted, second.request.input]).toEqual([undefined, true, [NEXT]]);
  expect([third.request.input, third.missing, third.follows]).toEqual([
    undefined,
    ['tools', 'system', 'messages'],
    second.id,
  ]);
});

test('an interrupted reply has no usage, and a rollback drops its turn', async () => {
  const exchanges = await read(
    meta(),
    item(ASK),
    item(ANSWER),
    usage(10),
    item(said('user', 'Oops')),
    item(CALL),
    event('turn_aborted'),
    event('thread_rolled_back', { num_turns: 1 }),
    item(NEXT),
    item(ANSWER),
    usage(20),
  );
  expect([billsOf(exchanges), exchanges[2].request.input]).toEqual([
    [10, undefined, 20],
    [ASK, ANSWER, NEXT],
  ]);
});

describe('forks', () => {
  const id = (seconds) =>
    `${(START + seconds * 1000).toString(16).padStart(12, '0').replace(/.{8}/, '$&-')}-7000-8000-000000000000`;
  const source = { subagent: { thread_spawn: { parent_thread_id: id(-9) } } };

  test.each([
    ['the ids of its turns', { id: id(0), source }],
    ['an ordinal', { parent_thread_id: id(-9), subagent_history_start_ordinal: 6 }],
    ['its times', { source, timestamp: START + 4500 }],
  ])("the parent's copied calls are not billed again, told by %s", async (_, own) => {
    const copied = [meta({ id: id(-9) }), settings({ turn_id: id(-5) }), item(ASK), item(ANSWER), count(10, 10)];
    const exchanges = await read(
      meta(own),
      ...copied,
      settings({ turn_id: id(1) }),
      item(NEXT),
      count(10, 10),
      item(ANSWER),
      count(20, 30),
    );
    expect([billsOf(exchanges), inputsOf(exchanges)]).toEqual([[20], [[ASK, ANSWER, NEXT]]]);
    expect(exchanges[0].headers['x-codex-parent-thread-id']).toBe(id(-9));
  });

  test("a subagent that spells out its parent's default effort has not changed it", async () => {
    const turn = (effort, tokens) => [settings({ effort }), item(ANSWER), usage(tokens)];
    const exchanges = await read(
      meta({ subagent_history_start_ordinal: 2 }),
      settings(),
      ...turn('low', 1),
      ...turn('high', 2),
    );
    expect(exchanges.map(({ request }) => request.reasoning)).toEqual([undefined, { effort: 'high' }]);
  });

  const DAYS = 3 * 86_400;
  function nameOf(seconds) {
    const day = new Date(START + seconds * 1000);
    return `2026/05/0${day.getDate()}/rollout-${id(seconds)}.jsonl`;
  }
  const spawned = event('item_completed', { item: { agent_thread_id: id(DAYS * 2) } });
  const files = {
    [nameOf(DAYS)]: jsonl(
      rows(
        meta({ id: id(DAYS) }),
        item(TOOLS),
        item(ASK),
        item(ANSWER),
        usage(10),
        item(said('user', 'Later')),
        spawned,
      ),
    ),
    [nameOf(DAYS * 2)]: jsonl(rows(meta({ id: id(DAYS * 2) }), item(ASK), item(ANSWER), usage(30))),
    [nameOf(DAYS + 1)]: jsonl(rows(meta({ id: 'unrelated' }), item(ASK), item(ANSWER), usage(99))),
  };
  const fork = jsonl(
    rows(
      meta({ id: 'fork', history_base: { thread_id: id(DAYS), end_ordinal_exclusive: 5 } }),
      item(NEXT),
      item(ANSWER),
      usage(20),
    ),
  );

  test("naming a rollout reads its subagents', from another day too", async () => {
    expect(billsOf((await readPaths(folderWith(files)(nameOf(DAYS)))).exchanges)).toEqual([10, 30]);
  });

  test('a history that starts in another rollout is read from there', async () => {
    const { exchanges } = await readPaths(folderWith({ ...files, [nameOf(DAYS * 2 + 1)]: fork })(nameOf(DAYS * 2 + 1)));
    expect(exchanges.find(({ headers }) => headers['thread-id'] === 'fork').request.input).toEqual([
      TOOLS,
      ASK,
      ANSWER,
      NEXT,
    ]);
  });

  test('and is missing where that one is gone', async () => {
    expect((await readText(fork)).exchanges).toMatchObject([{ missing: ['tools', 'system', 'messages'] }]);
  });
});

test('a credential in an item of the history is left out of every request that repeats it', async () => {
  const tools = { ...TOOLS, tools: [{ type: 'mcp', server_label: 'docs', authorization: 'secret-of-the-server' }] };
  const exchanges = await read(
    meta(),
    item(tools),
    settings(),
    item(ASK),
    item(CALL),
    usage(10),
    item(ANSWER),
    usage(20),
  );
  expect(inputsOf(exchanges).map(([{ tools }]) => tools[0].server_label)).toEqual(['docs', 'docs']);
  expect(JSON.stringify(exchanges)).not.toContain('secret-of-the-server');
});
