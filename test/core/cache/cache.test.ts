import { describe, expect, test } from 'vitest';
import { parseOverrides } from '../../../src/core/cache/prices';
import {
  analyse,
  assistant,
  billed,
  claude,
  conversation,
  history,
  last,
  prose,
  responses,
  RULES,
  user,
} from '../builder';

const paid = (responsesByTurn, change, request) =>
  conversation(responsesByTurn.length, change, request).map((one, i) => ({
    request: one,
    response: responsesByTurn[i],
  }));

describe('the simulator', () => {
  test('predicts a read from earlier bills, and never from its own', () => {
    const predictions = (third) =>
      analyse(paid([billed(0, 3111), billed(3111, 222), third])).turns.map(({ tokens }) => tokens.predictedRead);
    expect(predictions(billed(3333, 100))).toEqual([0, 3111, 3333]);
    expect(predictions(billed(17, 9000))).toEqual([0, 3111, 3333]);
  });

  test('learns the size of the head from a read, and uses it for another thread', () => {
    const ask = (topic, response) => ({ request: claude({ messages: history(1, topic) }), response });
    expect(
      last([ask('parcel', billed(0, 3000)), ask('refund', billed(2727, 280)), ask('size')]).tokens.predictedRead,
    ).toBe(2727);
  });

  test('a warm head does not hide a lost history', () => {
    const turn = last(paid([billed(0, 3000), billed(3000, 180_000), billed(2700, 180_600)]));
    expect(turn).toMatchObject({ verdict: 'miss', tokens: { lost: 180_300 } });
  });

  test('on GPT-5.6, text added to the last message buries its entry', () => {
    const input = (more) => [{ role: 'user', content: `${prose('parcel', 20)}${more}` }];
    const grown = responses({
      input: [...input(' And more.'), { role: 'assistant', content: 'Yes.' }, { role: 'user', content: 'Why?' }],
    });
    const systemOnly = last([responses({ input: [] })]).tokens.prompt;
    expect(last([responses({ input: input('') }), grown])).toMatchObject({
      verdict: 'miss',
      tokens: { predictedRead: systemOnly },
    });
  });

  test('before GPT-5.6, a read runs up to the changed token in steps of 128', () => {
    const turn = last(conversation(2, (n) => ({ model: 'gpt-4.1', instructions: `${RULES}\nStep ${n}` }), responses));
    expect(turn.tokens.predictedRead % 128).toBe(0);
    expect(turn.tokens.predictedRead).toBeGreaterThan(1500);
    expect(turn.verdict).toBe('miss');
  });

  test('a billed read a little short of the prompt is a hit on a best-effort cache', () => {
    const usage = (prompt_tokens, cached_tokens) => ({
      usage: { prompt_tokens, prompt_tokens_details: { cached_tokens } },
    });
    expect(last(paid([usage(2400, 0), usage(2700, 2176)], () => ({ model: 'gpt-4o' }), responses)).verdict).toBe('hit');
  });

  test('the model picks the rules, not the wire format', () => {
    expect(last(conversation(2, () => ({ model: 'anthropic/claude-sonnet-4.6' }), responses)).cause).toBe(
      'no-breakpoint',
    );
  });

  test('an unknown model gets plain prefix matching, and says so', () => {
    const turn = last(conversation(2, () => ({ model: 'home-made' }), responses));
    expect(turn.verdict).toBe('hit');
    expect(turn.notes.join()).toContain('No cache rules are known for home-made');
  });
});

describe('money', () => {
  const missOf = (model, size, more, prices) => {
    const turns = paid([billed(0, size, 0, more), billed(0, size * 2, 0, more)], () => ({ model }));
    return analyse(turns, prices);
  };

  test.each([
    ['five-minute writes', 'claude-sonnet-4-6', 50_000, {}, 0.375, 0.1725],
    [
      'one-hour writes',
      'claude-sonnet-4-6',
      50_000,
      { cache_creation: { ephemeral_1h_input_tokens: 100_000 } },
      0.6,
      0.285,
    ],
    ['long context', 'claude-sonnet-4-5', 150_000, {}, 2.25, 1.035],
    ['a model newer than the price library', 'claude-opus-5-6', 50_000, {}, 0.5, 0.24],
    ['a regional endpoint', 'us.anthropic.claude-sonnet-4-5-20250929-v1:0', 50_000, {}, 0.4125, 0.18975],
  ])('%s', (_, model, size, more, usd, wastedUsd) => {
    const { cost } = missOf(model, size, more).turns[1];
    expect(cost.usd).toBeCloseTo(usd, 6);
    expect(cost.wastedUsd).toBeCloseTo(wastedUsd, 6);
  });

  test('one-hour markers price a bill that does not split its writes', () => {
    const request = claude({ mark: { cache_control: { type: 'ephemeral', ttl: '1h' } } });
    expect(last([{ request, response: billed(0, 100_000, 0) }]).cost.usd).toBeCloseTo(0.6, 6);
  });

  test('an unknown price is unknown until a setting gives it', () => {
    const { turns, totals, findings } = missOf('claude-novel-9', 50_000);
    expect([turns[1].cost.usd, turns[1].cost.wastedUsd, totals.usd, findings[0].wastedUsd]).toEqual([
      null,
      null,
      null,
      null,
    ]);
    const priced = missOf('claude-novel-9', 50_000, {}, { 'claude-novel-9': { input: 4, read: 1 } });
    expect(priced.findings[0].wastedUsd).toBeCloseTo(0.2, 6);
  });

  test.each([
    [[]],
    [{ m: 3 }],
    [{ m: { input: 1 } }],
    [{ m: { input: 1, read: -1 } }],
    [{ m: { input: 1, read: 1, cached: 1 } }],
  ])('refuses the prices %j', (prices) => {
    expect(() => parseOverrides(prices)).toThrow(/[Pp]rice/);
  });
});

test('a gateway that reports no writes for Claude still charges for them', () => {
  const request = { model: 'anthropic/claude-sonnet-4.6', messages: claude().messages };
  const usage = { prompt_tokens: 2000, completion_tokens: 0, prompt_tokens_details: { cached_tokens: 0 } };
  const turn = last([{ url: 'https://openrouter.ai/api/v1/chat/completions', request, response: { usage } }]);
  expect(turn.tokens.written).toBeNull();
  expect(turn.cost.usd).toBeCloseTo((2000 * 3.75) / 1e6, 4);
});

test('a server tool leaves an entry after its result, which a far breakpoint still finds', () => {
  const searched = assistant(
    ...Array.from({ length: 25 }, (_, i) => `Thought ${i}.`),
    { type: 'server_tool_use', id: 's', name: 'web_search', input: {} },
    { type: 'web_search_tool_result', tool_use_id: 's', content: [{ encrypted_content: 'sealed' }] },
    'Found it.',
  );
  const response = { ...billed(3000, 12_000), usage_at_start: billed(0, 3000).usage };
  const next = claude({ messages: [...history(1), searched, user('Thanks.')] });
  expect(last([{ request: claude(), response }, next])).toMatchObject({
    verdict: 'hit',
    tokens: { predictedRead: 12_000 },
  });
  expect(last([claude({ mark: {} }), next]).tokens.predictedRead).toBe(0);
});
