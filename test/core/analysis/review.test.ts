import { describe, expect, test } from 'vitest';
import { gate } from '../../../src/core/gate/gate';
import {
  analyse,
  assistant,
  cached,
  chat,
  claude,
  conversation,
  history,
  MARK,
  marked,
  prose,
  responses,
  sessionOf,
  user,
} from '../builder';
import { call, replayed, result } from '../whatif/figures';

const passes = (log) => !gate(sessionOf(log).turns(), { allowed: [] }).offences.length;
const TOPICS = ['boot', 'coat', 'hat'];

describe('first turns', () => {
  const openings = (change) =>
    TOPICS.map((topic, i) => ({
      request: chat({ messages: history(1, topic), prompt_cache_key: 'shop' }),
      response: cached(3000, 0),
      ...change(i),
    }));

  test("that do not read a sibling's entry have lost it", () => {
    const { findings, totals } = analyse(openings(() => ({})));
    expect(findings).toMatchObject([{ cause: 'unexplained', turns: [2, 3] }]);
    expect(totals).toMatchObject({ misses: 0, wasteful: 2 });
  });

  test('with one cache key and a session header each', () => {
    const log = openings((i) => ({ headers: { session_id: `s${i}` } }));
    expect(analyse(log).findings).toMatchObject([{ cause: 'cache-key-changed', turns: [2, 3] }]);
    expect(passes(log)).toBe(false);
  });

  test('of conversations with a cache key each are stated to share nothing', () => {
    const chats = TOPICS.map((topic) =>
      conversation(2, (n) => ({ messages: history(n, topic), prompt_cache_key: topic }), chat),
    );
    const { findings, unavoidable } = analyse(chats.flat());
    expect([findings, unavoidable[0]]).toMatchObject([[], { reason: 'own-key', turns: 2 }]);
  });

  test('hours apart have lost nothing', () => {
    const { findings, unavoidable } = analyse(openings(() => ({ after: 7200 })));
    expect([findings, unavoidable]).toMatchObject([[], [{ reason: 'lapsed', turns: 2 }]]);
  });

  test('on GPT-5.6 are told to mark the system prompt where the bill shows no read of it', () => {
    const log = openings((i) => ({ request: responses({ messages: [user(TOPICS[i])] }) }));
    expect(analyse(log).findings).toMatchObject([{ cause: 'breakpoint-misplaced', turns: [2, 3] }]);
  });

  test('of one-shot requests that come just too late pay for a write each', () => {
    const log = TOPICS.map((topic) => ({ request: claude({ messages: [user(topic)] }), after: 420 }));
    const { findings, scenario } = replayed(log);
    expect(findings).toMatchObject([{ cause: 'expired', turns: [2, 3] }]);
    expect(scenario('longer-ttl').savedUsd).toBeGreaterThan(0);
  });

  test('of conversations with no marker on the system prompt are a finding from the third on, and pass', () => {
    const chats = TOPICS.map((topic) => conversation(2, (n) => ({ messages: history(n, topic), mark: {}, ...MARK })));
    const two = analyse(chats.slice(0, 2).flat());
    expect(two.findings).toEqual([]);
    expect(two.unavoidable.map(({ reason }) => reason)).toContain('first-repeat');
    expect(analyse(chats.flat()).findings).toMatchObject([{ cause: 'breakpoint-misplaced', turns: [3, 5] }]);
    expect(passes(chats.flat())).toBe(true);
  });

  test("that are marked and under the model's minimum", () => {
    const log = TOPICS.map((topic) => claude({ model: 'claude-haiku-4-5', messages: [user(topic)] }));
    expect(analyse(log).findings).toMatchObject([
      { cause: 'below-minimum', turns: [1, 2, 3], message: expect.stringContaining('4,096') },
    ]);
    expect(passes(log)).toBe(true);
  });
});

describe('healthy traffic', () => {
  const PING = [assistant(prose('answer', 30)), user('ping')];

  test.each([
    ['a throwaway question', { ...claude(), messages: [...marked(history(2)), ...PING] }],
    ['a marked throwaway question', claude({ messages: [...history(2), ...PING] })],
    ['a throwaway message after the question', claude({ messages: [...history(2), user('ping')] })],
    ['the same request for no tokens', claude({ messages: history(2), max_tokens: 0 })],
  ])('pings with %s keep the cache warm', (_, ping) => {
    const [first, second, third] = conversation(3);
    const log = [first, second, ...[ping, ping, ping, third].map((request) => ({ request, after: 270 }))];
    expect(analyse(log)).toMatchObject({ findings: [], totals: { misses: 0 } });
  });

  /** A tool loop whose first `cleared(turn)` results are replaced by a placeholder. */
  const loop = (cleared) =>
    conversation(12, (n) => ({
      messages: [
        ...history(1),
        ...Array.from({ length: n - 1 }, (_, i) => [
          assistant(call(`c${i}`, 'find_order')),
          user(result(`c${i}`, { content: i < cleared(n) ? '[cleared]' : prose(`order ${i}`, 80) })),
        ]).flat(),
      ],
    }));

  test.each([
    ['old results are cleared', loop((n) => (n < 10 ? 0 : 7))],
    ['old messages are dropped', conversation(12, (n) => ({ messages: history(n).slice(n < 10 ? 0 : 12) }))],
  ])('one large prune is a reset: %s', (_, log) => {
    const { findings, turns, unavoidable } = analyse(log);
    expect([findings, turns[9].verdict]).toEqual([[], 'reset']);
    expect(unavoidable.find(({ reason }) => reason === 'replaced').tokens).toBeGreaterThan(500);
  });

  test.each([
    ['one result a turn', loop((n) => n - 4)],
    ['one small prune', loop((n) => (n < 10 ? 0 : 1))],
    ['large prunes in quick succession', loop((n) => (n < 8 ? 0 : n < 11 ? 5 : 9))],
  ])('but not %s', (_, log) => {
    expect(passes(log)).toBe(false);
  });
});

describe('a fallback', () => {
  const on = (model, n, rest = {}) => ({ request: claude({ model, messages: history(n) }), ...rest });
  const [FIRST, SECOND] = ['claude-sonnet-4-6', 'claude-sonnet-4-5'];

  test.each([
    ['an overload', { status: 529, response: { error: { message: 'Overloaded' } } }],
    ['a refusal to answer', { response: { stop_reason: 'refusal' } }],
  ])('after %s is not told to stay', (_, failure) => {
    const log = [on(FIRST, 1), on(FIRST, 2, failure), on(SECOND, 2), on(SECOND, 3), on(FIRST, 4)];
    const { findings, ids } = replayed(log);
    expect(findings).toMatchObject([{ title: 'Fallback after a failure', turns: [3, 5] }]);
    expect(findings[0].cure).not.toMatch(/stay/i);
    expect(ids).not.toContain('stay-on-model');
    expect(analyse(log).turns[2].cost.modelSwitch).toBeNull();
    expect(passes(log)).toBe(true);
  });

  test('a switch with no failure before it still fails the check', () => {
    expect(passes([on(FIRST, 1), on(SECOND, 2)])).toBe(false);
  });
});
