import { describe, expect, test } from 'vitest';
import { assistant, claude, conversation, history, prose, responses, sessionOf, tool, TOOLS, user } from '../builder';
import { call, loadout, result, sonnet, whatIf, withBills } from './figures';

const loadoutOf = (items) => loadout(sessionOf(items));
const row = ({ tools }, name) => tools.find((one) => one.name === name);
const layout = ({ layouts }, id) => layouts.find((one) => one.id === id);
const large = (name) => tool(name, { description: prose(name, 200) });

/** One request before each step and one after the last. A step is the name of the tool called, or its messages. */
function agent(steps, change = () => ({})) {
  const messages = steps.map((step, i) =>
    typeof step === 'string' ? [assistant(call(`call ${i}`, step)), user(result(`call ${i}`))] : step,
  );
  return Array.from({ length: steps.length + 1 }, (_, i) =>
    claude({ messages: [...history(1), ...messages.slice(0, i).flat()], ...change(i + 1) }),
  );
}

describe('the tool table', () => {
  test('counts each call once, however often the history repeats it', () => {
    const failing = [assistant(call('bad', 'refund')), user(result('bad', { is_error: true }))];
    const log = agent(['find_order', failing, 'find_order']).map((request, i) => ({
      request,
      firstByteMs: 100 * 2 ** i,
    }));
    log[3].response = { content: [call('last', 'send_mail')] };
    const found = loadoutOf(log);
    expect(found.tools.map(({ name, calls, failedCalls, turns }) => [name, calls, failedCalls, turns]).sort()).toEqual([
      ['find_order', 2, 0, 4],
      ['refund', 1, 1, 4],
      ['send_mail', 1, 0, 4],
    ]);
    expect(found.observed).toMatchObject({ calls: 4, failedCalls: 1, searches: 0, firstByteMs: 300 });
  });

  test('shares the cost of a change among the tools that made it', () => {
    const late = [tool('mcp__git__log'), tool('mcp__git__diff')];
    const log = conversation(2, (turn) => ({ tools: turn > 1 ? [...TOOLS, ...late] : TOOLS }));
    const found = loadoutOf(
      withBills(log, [
        [0, 3000],
        [0, 3400],
      ]),
    );
    expect(row(found, 'mcp__git__log')).toMatchObject({
      server: 'git',
      presenceChanges: 1,
      changeTokens: 1500,
      changeUsd: expect.closeTo(sonnet({ written: 1500 }) - sonnet({ read: 1500 }), 9),
      recommendation: 'deferred',
    });
    expect(row(found, 'refund')).toMatchObject({ server: null, presenceChanges: 0, changeUsd: 0 });
  });

  test('counts edits of a definition', () => {
    const log = conversation(4, (turn) => ({
      tools: [...TOOLS, tool('list', { description: `Lists ${turn >> 1} shops.` })],
    }));
    expect(row(loadoutOf(log), 'list')).toMatchObject({
      definitionChanges: 2,
      reason: expect.stringMatching(/changed 2 times/),
    });
  });
});

describe('recommendations', () => {
  const adviceOn = (log, name) => row(loadoutOf(log), name).recommendation;
  const busy = Array(10).fill('find_order');

  test('a tool that a mode takes away gets a subset, never a search', () => {
    const log = conversation(3, (turn) => ({ tools: turn === 2 ? TOOLS : [...TOOLS, large('write')] }));
    expect(adviceOn(log, 'write')).toBe('subset');
  });

  test('a large tool is deferred where it lies idle for longer than a search costs', () => {
    const tools = () => ({ tools: [...TOOLS, large('report')] });
    expect(adviceOn(agent(busy, tools), 'report')).toBe('deferred');
    expect(adviceOn(agent([...busy, 'report'], tools), 'report')).toBe('deferred');
    expect(adviceOn(agent(['report', ...busy], tools), 'report')).toBe('resident');
  });

  test('a short log, small tools and a model without search are no grounds to defer', () => {
    const tools = [...TOOLS, large('report')];
    expect(
      adviceOn(
        agent(['find_order'], () => ({ tools })),
        'report',
      ),
    ).toBe('resident');
    expect(adviceOn(agent(busy), 'refund')).toBe('resident');
    expect(
      adviceOn(
        agent(busy, () => ({ tools, model: 'claude-sonnet-4-0' })),
        'report',
      ),
    ).toBe('resident');
  });

  test("the provider's own tools stay resident", () => {
    const tools = [...TOOLS, large('report'), { type: 'web_search_20250305', name: 'web_search' }];
    expect(
      adviceOn(
        agent(busy, () => ({ tools })),
        'web_search',
      ),
    ).toBe('resident');
  });
});

describe('layouts', () => {
  const modes = (turn) => ({ tools: turn === 2 ? TOOLS.slice(1) : TOOLS });

  test('A is the traffic with a fixed list, and a subset costs nothing on OpenAI', () => {
    const found = loadoutOf(conversation(3, modes, responses));
    const fixed = layout(loadoutOf(conversation(3, undefined, responses)), 'sent').figures;
    expect(layout(found, 'sent').figures.misses).toBe(2);
    expect(layout(found, 'A').figures).toEqual({ ...fixed, usd: expect.closeTo(fixed.usd, 6) });
    expect(layout(found, 'B').figures).toEqual(layout(found, 'A').figures);
  });

  test('on Claude a subset costs its messages, and older models have none', () => {
    const on = (model) => loadoutOf(conversation(3, (turn) => ({ ...modes(turn), model })));
    const [a, b] = ['A', 'B'].map((id) => layout(on('claude-opus-5'), id).figures);
    expect(b.written - a.written).toBeGreaterThan(30);
    expect(b.misses).toBe(0);
    expect(layout(on('claude-sonnet-4-6'), 'B').figures).toBeNull();
    expect(layout(on('claude-sonnet-4-0'), 'C').figures).toBeNull();
  });

  test('C searches once for each tool that a conversation needs, as defer-tools does', () => {
    const name = 'mcp__shop__report';
    const log = agent([...Array(6).fill('refund'), name, name], () => ({ tools: [...TOOLS, large(name)] }));
    const found = loadoutOf(log);
    const [a, c] = ['A', 'C'].map((id) => layout(found, id).figures);
    expect(c).toMatchObject({ searches: 1, misses: 0 });
    expect(a.firstRequest - c.firstRequest).toBeGreaterThan(row(found, name).tokens - 100);
    expect(c.usd).toBe(whatIf(sessionOf(log)).scenarios.find(({ id }) => id === 'defer-tools').usd);
  });

  test('a search on OpenAI breaks no prefix', () => {
    const name = 'mcp__shop__report';
    const log = conversation(6, () => ({ tools: [...TOOLS, large(name)] }), responses).map((request, i) => ({
      request,
      response: { output: i === 3 ? [{ type: 'function_call', call_id: 'one', name, arguments: '{}' }] : [] },
    }));
    expect(layout(loadoutOf(log), 'C').figures).toMatchObject({ searches: 1, misses: 0 });
  });

  test('A takes an observed search, and the request that it needed, out of the traffic', () => {
    const found = [{ type: 'tool_reference', tool_name: 'report' }];
    const search = [assistant(call('find', 'ToolSearch')), user(result('find', { content: found }))];
    const tools = [...TOOLS, tool('ToolSearch'), { ...large('report'), defer_loading: true }];
    const used = [assistant(call('use', 'report')), user(result('use'))];
    const searched = loadoutOf(agent([search, used], () => ({ tools })));
    const direct = layout(loadoutOf(agent([used], () => ({ tools: [...TOOLS, large('report')] }))), 'sent').figures;
    expect(row(searched, 'report')).toMatchObject({ state: 'deferred', calls: 1 });
    expect(layout(searched, 'sent').figures.searches).toBe(1);
    expect(layout(searched, 'A').figures).toMatchObject({ searches: 0, misses: 0 });
    expect(layout(searched, 'A').figures.usd / direct.usd).toBeCloseTo(1, 2);
  });
});

test('says what a replay cannot show', () => {
  expect(loadoutOf(conversation(2)).caveats.join(' ')).toMatch(/cannot measure task success.*is no access control/);
});

test('a log without tools has no layouts, and says why', () => {
  expect(loadoutOf([claude({ tools: [] })])).toMatchObject({
    layouts: [],
    summary: 'No request in this log has tools.',
  });
  expect(loadoutOf([{ request: claude({ tools: [] }), missing: ['tools'] }]).summary).toMatch(/does not hold/);
});
