import { describe, expect, test } from 'vitest';
import { annotation } from '../../../src/core/gate/annotation';
import { gate } from '../../../src/core/gate/gate';
import { assistant, billed, claude, conversation, history, RULES, sessionOf, TOOLS } from '../builder';
import { ALL_WRITTEN, clock, withBills } from '../whatif/figures';

const gateOf = (items, limits = {}) => gate(sessionOf(items).turns(), { allowed: [], ...limits });
const causes = (items, limits) => gateOf(items, limits).offences.map(({ finding }) => finding.cause);
const clocked = (turn) => ({ system: `${clock(turn)}\n${RULES}` });

describe('findings', () => {
  test('a healthy log passes', () => {
    expect(gateOf(conversation(3))).toMatchObject({ offences: [], excused: [], breaches: [], hasComparison: true });
  });

  test('a fault of the code fails, with its first mismatch, unless it is allowed', () => {
    expect(gateOf(conversation(3, clocked)).offences).toMatchObject([
      { turn: 2, mismatch: { path: 'system[0].text', offset: 32 } },
    ]);
    expect(gateOf(conversation(3, clocked), { allowed: ['dynamic-value'] })).toMatchObject({
      offences: [],
      excused: [{ why: 'allowed' }],
    });
  });

  test('so does one on a turn that is no miss', () => {
    const questions = ['boot', 'coat'].map((topic, i) => claude({ ...clocked(i), messages: history(1, topic) }));
    expect(causes(questions)).toEqual(['dynamic-value']);
    expect(causes(conversation(2, () => ({ mark: {} })))).toEqual(['no-breakpoint']);
  });

  test('allowing one cause does not excuse another behind it', () => {
    const log = conversation(2, (turn) => ({ ...clocked(turn), tools: turn > 1 ? TOOLS.toReversed() : TOOLS }));
    expect(causes(log, { allowed: ['tools-reordered'] })).toEqual(['dynamic-value']);
  });

  const thinking = { type: 'thinking', thinking: RULES, signature: 'abc' };
  const calling = [
    ...history(1),
    assistant(thinking, { type: 'tool_use', id: 'one', name: 'refund', input: {} }),
    { role: 'user', content: [{ type: 'tool_result', tool_use_id: 'one', content: 'Done.' }] },
  ];
  test.each([
    ['expired', conversation(2).map((request) => ({ request, after: 600 }))],
    ['below-minimum', conversation(2, () => ({ model: 'claude-haiku-4-5' }))],
    ['unexplained', withBills(conversation(2), ALL_WRITTEN)],
    [
      'history-rewritten',
      [calling, [...calling, ...history(2).slice(1)]].map((messages) =>
        claude({ model: 'claude-sonnet-4-5', messages }),
      ),
    ],
    [
      'model-changed',
      conversation(2).map((request, i) => ({
        request,
        response: { model: `claude-sonnet-4-${6 - i}`, ...billed(0, 3000 + 300 * i) },
      })),
    ],
  ])('%s, where the provider caused it, is not held against the code', (cause, log) => {
    expect(gateOf(log)).toMatchObject({
      offences: [],
      excused: [{ finding: { cause }, why: 'not caused by the code' }],
    });
  });

  test('the same causes fail where the code did it', () => {
    const edited = history(3).with(1, assistant('Another answer.'));
    expect(causes([claude({ messages: history(2) }), claude({ messages: edited })])).toEqual(['history-rewritten']);
    expect(causes(conversation(2, (turn) => ({ model: `claude-sonnet-4-${7 - turn}` })))).toEqual(['model-changed']);
  });
});

describe('limits', () => {
  const log = withBills(conversation(2), [
    [0, 3000],
    [3000, 2000],
  ]);

  test('the hit rate may equal its limit', () => {
    expect(gateOf(log, { minHitRate: 0.375 }).breaches).toEqual([]);
    expect(gateOf(log, { minHitRate: 0.376 }).breaches).toEqual(['The hit rate is 37.5%, under the limit of 37.6%.']);
  });

  test('waste counts whatever its cause', () => {
    // 6,300 tokens were written at $3.75 a million, and could have been read at $0.30.
    const missed = withBills(conversation(3), ALL_WRITTEN);
    expect(gateOf(missed, { maxWasteUsd: 0.0218 }).breaches).toEqual([]);
    expect(gateOf(missed, { maxWasteUsd: 0.0217 }).breaches).toHaveLength(1);
  });

  test('an unknown price fails a waste limit, unless nothing was lost', () => {
    const unpriced = conversation(3, () => ({ model: 'claude-unheard-9' }));
    expect(gateOf(withBills(unpriced, ALL_WRITTEN), { maxWasteUsd: 100 }).breaches[0]).toMatch(
      /claude-unheard-9.*--prices/,
    );
    expect(gateOf(unpriced, { maxWasteUsd: 0 }).breaches).toEqual([]);
  });
});

test('a log that shows nothing does not pass', () => {
  expect(() => gateOf([])).toThrow('no turns');
  expect(() => gateOf([{ request: claude(), status: 401 }])).toThrow('every request failed');
});

test('text stays text in a workflow log', () => {
  expect(annotation('a: b, 5%', 'one\r\n::add-mask::%0A', { file: 'c,d.ts', line: 7 })).toBe(
    '::error file=c%2Cd.ts,line=7,title=a%3A b%2C 5%25::one%0D%0A::add-mask::%250A',
  );
  expect(annotation('Limit', 'Broken.')).toBe('::error title=Limit::Broken.');
});

describe('a refused request', () => {
  const [first, second] = conversation(2);
  const refused = (status, message) => ({ request: second, status, response: { error: { message } } });

  test("fails with the provider's words, unless that is allowed", () => {
    const orphan = refused(400, 'tool_use ids were found without tool_result blocks');
    expect(gateOf([first, orphan, orphan]).breaches).toEqual([
      'Turn 2 and 1 more: The provider refused this request with status 400. It said: “tool_use ids were found without tool_result blocks”',
    ]);
    expect(gateOf([orphan]).breaches).toHaveLength(1);
    expect(gateOf([first, orphan], { allowed: ['refused'] }).breaches).toEqual([]);
  });

  test('fails as a finding where it has a cause', () => {
    const result = gateOf([first, refused(400, 'cache_control: Extra inputs are not permitted')]);
    expect(result).toMatchObject({ offences: [{ finding: { cause: 'breakpoint-invalid' } }], breaches: [] });
  });

  test.each([
    [429, 'Rate limited'],
    [529, 'Overloaded'],
    [401, 'Unauthorized'],
    [400, 'Your credit balance is too low'],
    [400, 'API key not valid'],
  ])('with %i %s is not the fault of the code', (status, message) => {
    expect(gateOf([first, refused(status, message)])).toMatchObject({ offences: [], breaches: [] });
  });
});
