import { describe, expect, test } from 'vitest';
import { trafficOf } from '../../../src/core/whatif/traffic';
import { savingOf, whatIfSteps } from '../../../src/core/whatif/whatif';
import { claude, conversation, exchanges, history, RULES, sessionOf, tool, TOOLS } from '../builder';
import { ALL_WRITTEN, ALL_WRITTEN_USD, clock, HEALTHY_USD, replayed, sonnet, whatIf, withBills } from './figures';

const clocked = (turn) => ({ system: `${clock(turn)}\n${RULES}` });
const shuffled = (turn) => ({ tools: turn % 2 ? TOOLS : TOOLS.toReversed() });
const savingFor = (result, cause) => savingOf(result, result.findings.find((one) => one.cause === cause).id);

describe("a finding's saving", () => {
  test('is that of its scenario where it is the only one', () => {
    const result = replayed(
      withBills(conversation(3, shuffled), [
        [0, 3000],
        [0, 3300],
        [3000, 600],
      ]),
    );
    expect(savingFor(result, 'tools-reordered')).toMatchObject({
      scenario: 'sort-tools',
      savedUsd: expect.closeTo(sonnet({ written: 6900, read: 3000 }) - HEALTHY_USD, 6),
      together: null,
      summary: 'would have saved $0.011 of $0.027',
    });
  });

  test('is its own part of a scenario that two share', () => {
    const late = [tool('deploy'), tool('revert')];
    const log = conversation(8, (turn) => ({ tools: [...TOOLS, ...late.slice(0, (turn >= 2) + (turn >= 8))] }));
    const result = replayed(log);
    const [later, earlier] = result.findings.map(({ id }) => savingOf(result, id).savedUsd);
    expect(earlier + later).toBeCloseTo(result.scenario('stable-tools').savedUsd, 9);
    expect(earlier / later).toBeCloseTo(result.findings[1].wastedUsd / result.findings[0].wastedUsd, 1);
  });

  test('is nothing while another fault strikes the same turns, and all mends both', () => {
    const result = replayed(
      withBills(
        conversation(3, (turn) => ({ ...clocked(turn), tools: TOOLS.toSpliced(turn - 1, 1).concat(TOOLS[turn - 1]) })),
        ALL_WRITTEN,
      ),
    );
    const all = result.scenario('all');
    expect(all).toMatchObject({ includes: ['move-to-reminder', 'sort-tools'], misses: 0 });
    expect(all.savedUsd).toBeCloseTo(ALL_WRITTEN_USD - HEALTHY_USD, 2);
    expect(result.findings).toHaveLength(2);
    for (const [i, { id }] of result.findings.entries()) {
      const saving = savingOf(result, id);
      expect(saving.savedUsd).toBeLessThanOrEqual(0);
      expect(saving.together).toEqual({ findings: [result.findings[1 - i].id], savedUsd: all.savedUsd });
      expect(saving.summary).toMatch(
        /^would have saved \$0.021 of .+ together with fixing “.+”; alone, it would have cost/,
      );
    }
  });

  test('counts only its own turns where one scenario cures a clock and a section', () => {
    const system = (hasClock) => (turn) => ({
      system: `${clock(hasClock ? Math.min(turn, 3) : 1)}\n${RULES}\n# Mode\n${turn < 6 ? 'Plan first.' : 'Act at once.'}`,
    });
    const result = replayed(conversation(6, system(true)));
    const withoutClock = replayed(conversation(6, system(false)));
    const ideal = result.baseline.usd - withoutClock.baseline.usd;
    // Its three reminders of 41 tokens are written twice, and nine times one is read.
    expect(savingFor(result, 'dynamic-value').savedUsd).toBeCloseTo(
      ideal - sonnet({ written: 6 * 41, read: 9 * 41 }),
      3,
    );
    expect(savingFor(result, 'system-changed').savedUsd).toBeCloseTo(withoutClock.findings[0].wastedUsd, 3);
  });

  test('names a fault that no scenario cures and that keeps it from saving', () => {
    const result = replayed(
      conversation(3, (turn) => ({ ...clocked(turn), speed: ['fast', 'slow', 'mid'][turn - 1] })),
    );
    expect(savingFor(result, 'dynamic-value').summary).toMatch(
      /^would have cost .* more, as “speed changed” affects the same turns$/,
    );
    expect(savingFor(result, 'params-changed')).toBeUndefined();
  });
});

describe('fidelity', () => {
  test('tells reads from outside the log and misses that it cannot reproduce', () => {
    const { fidelity, baseline } = replayed(
      withBills(conversation(3), [
        [3000, 0],
        [3000, 300],
        [0, 3600],
      ]),
    );
    expect(baseline.usd).toBe(fidelity.billedUsd);
    expect(fidelity).toMatchObject({
      billedTurns: 3,
      matchedTurns: 1,
      billedUsd: expect.closeTo(sonnet({ read: 6000, written: 3900 }), 9),
      simulatedUsd: expect.closeTo(HEALTHY_USD, 9),
      summary: expect.stringMatching(/1 of 3 billed turns.*1 turn read more.*1 turn read less/),
    });
  });

  test('savings are stated against the bill, which the simulation need not equal', () => {
    const result = replayed(
      withBills(conversation(3, shuffled), [
        [500, 2500],
        [0, 3300],
        [3000, 600],
      ]),
    );
    const { billUsd, savedUsd, summary } = result.scenario('sort-tools');
    expect(result.billUsd).toBeCloseTo(sonnet({ written: 6400, read: 3500 }), 9);
    expect(result.fidelity.simulatedUsd).toBeGreaterThan(result.billUsd);
    expect(billUsd).toBeCloseTo(result.billUsd - savedUsd, 9);
    expect(summary).toBe('would have saved $0.011 of $0.025');
  });

  test('no saving is stated where the simulator reproduces little of the bill', () => {
    const result = replayed(
      withBills(conversation(3, shuffled), [
        [3000, 0],
        [0, 3300],
        [0, 3600],
      ]),
    );
    expect(result.fidelity).toMatchObject({ isReliable: false, reproduced: expect.closeTo(0.44, 1) });
    expect(result.scenario('sort-tools').billUsd).toBeNull();
    for (const { summary } of [...result.scenarios, ...result.savings]) expect(summary).not.toContain('$');
  });

  test('says so where there are no bills', () => {
    expect(replayed(conversation(2)).fidelity).toMatchObject({ billedTurns: 0, billedUsd: null });
  });
});

test("a change to a client's own code is listed, but not recommended", () => {
  const headers = { 'x-claude-code-session-id': 's1' };
  const { scenario, ids } = replayed(conversation(3, shuffled).map((request) => ({ request, headers })));
  expect(scenario('sort-tools')).toMatchObject({ client: 'Claude Code', misses: 0 });
  expect(ids).not.toContain('all');
});

test('an unknown price is null, and the saving is told in tokens', () => {
  const requests = conversation(3, (turn) => ({ ...shuffled(turn), model: 'claude-unheard-9' }));
  const { baseline, scenario } = replayed(
    withBills(requests, [
      [0, 3000],
      [0, 3300],
      [3000, 600],
    ]),
  );
  expect(baseline.usd).toBeNull();
  expect(scenario('all')).toMatchObject({
    usd: null,
    savedUsd: null,
    includes: ['sort-tools'],
    summary: 'would have left 3,300 fewer tokens uncached (price unknown)',
  });
});

test('a log of bills alone gets only the scenarios that need no text', () => {
  const log = withBills(
    [1, 2, 3].map((turn) => ({
      request: { model: 'claude-sonnet-4-6', max_tokens: 1, messages: [] },
      missing: ['tools', 'system', 'messages'],
      id: `turn ${turn}`,
      follows: turn > 1 ? `turn ${turn - 1}` : undefined,
      after: turn === 2 ? 600 : 10,
    })),
    ALL_WRITTEN,
  );
  log[2].response.diagnostics = { cache_miss_reason: { type: 'system_changed' } };
  const { ids, scenario, findings } = replayed(log);
  expect(findings.map(({ cause }) => cause).sort()).toEqual(['expired', 'system-changed']);
  expect(ids).toEqual(['keep-alive', 'longer-ttl', 'all']);
  expect(scenario('longer-ttl').usd).toBeCloseTo(sonnet({ hour: 6900, read: 3000 }), 9);
});

test('a refused request costs nothing in any scenario', () => {
  const log = conversation(3, clocked);
  const refused = replayed(log.toSpliced(1, 0, { request: claude({ messages: history(2) }), status: 529 }));
  expect(refused.scenario('all').usd).toBeCloseTo(replayed(log).scenario('all').usd, 9);
});

test('the steps give the result for the log as it stood, and leave the session as it was', () => {
  const [first, second, third] = exchanges(conversation(3, clocked));
  const session = sessionOf([first, second]);
  const [expected, findings] = [whatIf(session), session.findings()];
  expect(session.findings()).toEqual(findings);
  expect(JSON.parse(JSON.stringify(expected))).toEqual(expected);

  const steps = whatIfSteps(trafficOf(session));
  let step = steps.next();
  expect(step.done).toBe(false);
  session.add(third);
  session.turns();
  while (!step.done) step = steps.next();
  expect(step.value).toEqual(expected);
});

test('an empty session has nothing to replay', () => {
  expect(replayed([])).toMatchObject({ baseline: { usd: 0, misses: 0 }, scenarios: [], savings: [] });
});
