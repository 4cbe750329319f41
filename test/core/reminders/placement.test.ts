import { describe, expect, test } from 'vitest';
import {
  analyse,
  assistant,
  chat,
  claude,
  conversation,
  history,
  MARK,
  marked,
  prose,
  responses,
  RULES,
  sessionOf,
  text,
  user,
} from '../builder';
import { call, clock, reminder, replayed, result, whatIf } from '../whatif/figures';

const topic = (n) => 'abcdefghijklmnopqrstuvwxyz'[n].repeat(3);
const notes = (n, lines = 300) => `# Notes\n${prose(topic(n), lines)}`;
const retrieval = (every, rest = {}, count = 10) =>
  conversation(count, (n) => ({ system: `${RULES}\n${notes(Math.ceil(n / every))}`, ...rest }));
const adviceOf = (log) => analyse(log).findings[0].evidence.reminder;
const loop = (n) => [
  ...history(1),
  ...Array.from({ length: n - 1 }, (_, i) => [assistant(call(`c${i}`, 'refund')), user(result(`c${i}`))]).flat(),
];

describe('advice', () => {
  test('a short value is stored', () => {
    const { summary, placements } = replayed(conversation(3, (n) => ({ system: `${clock(n)}\n${RULES}` }))).savings[0];
    expect(summary).toBe(placements.stored);
  });

  test.each([
    [1, 'trailing'],
    [5, 'stored'],
  ])('a large section that changes every %i requests is %s, as the replay shows', (every, cheaper) => {
    const session = sessionOf(retrieval(every));
    const [{ id, cure }] = session.findings();
    const saved = (placement) => whatIf(session, { [id]: placement }).savings[0].savedUsd;
    const [{ savedUsd, placements }] = whatIf(session).savings;
    expect([savedUsd, savedUsd]).toEqual([saved(cheaper), Math.max(saved('stored'), saved('trailing'))]);
    expect(placements.trailing).toBe(whatIf(session, { [id]: 'trailing' }).savings[0].summary);
    expect(placements.stored).not.toBe(placements.trailing);
    expect(cure).toMatch(/stays in the history.*after the last breakpoint/);
  });

  test('trailing is ruled out by bound thinking, dropped thinking and a stored history', () => {
    const thinking = { type: 'adaptive' };
    const bound = retrieval(1, { model: 'claude-opus-5-5' }, 4);
    expect(adviceOf(bound).trailingHarm).toContain('binds');
    expect(replayed(bound).scenario('move-to-reminder').assumes).not.toContain('trailing');
    const unthinking = { model: 'claude-opus-5-5', thinking: { type: 'disabled' } };
    expect(adviceOf(retrieval(1, unthinking, 2)).trailingHarm).toBeUndefined();
    const steps = conversation(3, (n) => ({
      model: 'claude-sonnet-4-5',
      thinking,
      system: `${RULES}\n${notes(n)}`,
      messages: loop(n),
    }));
    expect(adviceOf(steps).trailingHarm).toContain('drop');
    const delta = (n) => ({
      request: responses({
        instructions: `${RULES}\n${notes(n)}`,
        previous_response_id: n > 1 ? `r${n - 1}` : undefined,
      }),
      response: { id: `r${n}` },
    });
    expect(adviceOf([1, 2].map(delta)).trailingHarm).toContain('previous_response_id');
  });

  test('the replay says so where a reminder costs more than the fault', () => {
    const system = (n) => [RULES, notes(n)].map((words) => ({ ...text(words), ...MARK }));
    const messages = (n) => history(n).map(({ role }, i) => ({ role, content: [text(`Word ${i}.`)] }));
    const { savings } = replayed(
      conversation(20, (n) => ({ model: 'claude-opus-5-5', system: system(n), messages: messages(n) })),
    );
    expect(savings[0].summary).toMatch(/^would have cost \S+ more/);
  });
});

describe('the replay', () => {
  const costOf = (log, placement) => {
    const session = sessionOf(log);
    return whatIf(session, { [session.findings()[0].id]: placement }).scenarios.find(
      ({ id }) => id === 'move-to-reminder',
    );
  };

  test('of a trailing reminder costs what the fixed agent does, with a top-level marker too', () => {
    const fixed = conversation(4).map((request, i) => ({
      ...request,
      messages: [...marked(history(i + 1)), user(reminder(`[notes]\n${notes(i + 1)}`))],
    }));
    const { usd } = replayed(fixed).baseline;
    for (const rest of [{}, { mark: {}, ...MARK }]) {
      expect(costOf(retrieval(1, rest, 4), 'trailing')).toMatchObject({ misses: 0, usd: expect.closeTo(usd, 3) });
    }
  });

  test.each([
    [responses, (words) => ({ instructions: words })],
    [chat, (words) => ({ system: words })],
  ])('of a trailing reminder hits on OpenAI', (request, system) => {
    expect(
      costOf(
        conversation(4, (n) => system(`${notes(n)}\n\n${RULES}`), request),
        'trailing',
      ).misses,
    ).toBe(0);
  });

  test('adds no clock on a tool step, but any other change', () => {
    const added = (line) =>
      costOf(
        conversation(5, (n) => ({ system: `${line(n)}\n${RULES}`, messages: loop(n) })),
        'stored',
      ).addedTokens;
    expect(added(clock)).toBeLessThan(50);
    expect(added((n) => `Steps left: ${9 - n}`)).toBeGreaterThan(5 * 20);
  });

  test('says once that a section has gone', () => {
    const log = conversation(4, (n) => ({ system: n === 1 ? `${RULES}\n${notes(1, 10)}` : `${RULES}\n` }));
    const { addedTokens, misses } = costOf(log, 'stored');
    expect([misses, Math.round(addedTokens / 30)]).toEqual([0, 6]);
  });
});

describe('one fault is listed once', () => {
  const causesOf = (system) =>
    analyse(conversation(4, (n) => ({ system: system(n) }))).findings.map(({ cause }) => cause);

  test('a list in which numbers, order and items change', () => {
    const lists = [['a.py', 'b.py'], ['b.py', 'a.py', 'c.py'], ['a.py', 'c.py', 'b.py'], ['d.py']];
    const board = (n) => `Open files:\n- total ${n}\n${lists[n - 1].map((name) => `- ${name}\n`).join('')}`;
    expect(causesOf((n) => `${board(n)}\n${RULES}`)).toEqual(['system-changed']);
  });

  test('passages with headings of their own', () => {
    expect(
      causesOf(
        (n) =>
          `${RULES}\nContext:\n${[0, 1].map((k) => `## ${topic(n + k)}\n${prose(topic(n + k), 3)}\n---\n`).join('')}`,
      ),
    ).toEqual(['system-changed']);
  });

  test('a sentence that is worded in two ways', () => {
    expect(causesOf((n) => `${n < 4 ? 'There are' : 'Only'} ${9 - n} credits left.\n${RULES}`)).toHaveLength(1);
  });

  test('and so under a heading', () => {
    const notice = (n) => (n < 4 ? `There are ${9 - n} credits.` : 'Few credits remain. Suggest a top-up.');
    const { findings, scenario } = replayed(
      conversation(4, (n) => ({ system: `${RULES}\n\n## Billing\n\n${notice(n)}` })),
    );
    expect([findings.length, scenario('move-to-reminder').misses]).toEqual([1, 0]);
  });

  test('but a clock beside a section is another', () => {
    expect(causesOf((n) => `${clock(n)}\n${notes(n, 3)}\n\n${RULES}`)).toEqual(['dynamic-value', 'system-changed']);
  });

  test('tools that are picked anew for each turn', () => {
    const all = claude().tools;
    expect(analyse(conversation(4, (n) => ({ tools: all.toSpliced(n % 3, 1) }))).findings).toHaveLength(1);
  });
});
