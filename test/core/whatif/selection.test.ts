import fc from 'fast-check';
import { expect, test } from 'vitest';
import { threadingOf } from '../../../src/core/lineage/conversations';
import { totalsOf } from '../../../src/core/turns/totals';
import { scopeTo } from '../../../src/core/view/scope';
import { baselineOf, finished } from '../../../src/core/whatif/replay';
import { trafficOf } from '../../../src/core/whatif/traffic';
import { billed, claude, history, RULES, sessionOf, tool, TOOLS } from '../builder';
import { whatIf } from './figures';

const TOPICS = ['boot', 'coat', 'hat', 'sock'];
const step = fc.record({
  topic: fc.constantFrom(...TOPICS),
  fault: fc.nat(7),
  after: fc.constantFrom(10, 10, 200, 400),
  read: fc.option(fc.nat(2500)),
});
const logs = fc.array(step, { minLength: 2, maxLength: 10 });

function sessionFor(steps, isBilled) {
  const depths = new Map();
  return sessionOf(
    steps.map(({ topic, fault, after, read }, i) => {
      depths.set(topic, (depths.get(topic) ?? 0) + 1);
      const faults = [{ system: `${RULES}\nStep ${i}` }, { tools: [...TOOLS, tool('late')] }, { mark: {} }];
      const request = claude({ messages: history(depths.get(topic), topic), ...faults[fault] });
      const size = 2400 + depths.get(topic) * 250;
      return { request, after, response: isBilled && read !== null ? billed(read, size - read) : undefined };
    }),
  );
}

/** The whole log, and each conversation. */
function selectionsOf(session) {
  const ids = threadingOf(session.turns()).conversations.map(({ id }) => id);
  return [null, ...ids].map((id) => scopeTo(id, session.turns(), session.findings()));
}

test('"as sent" is the report for any selection, and the savings of the conversations add up to that of the log', () => {
  const property = fc.property(logs, fc.boolean(), (steps, isBilled) => {
    const session = sessionFor(steps, isBilled);
    const savings = selectionsOf(session).map((scope) => {
      const { baseline, scenarios } = whatIf(session, {}, scope);
      const { usd, misses, turns, prompt, read, written, hitRate } = totalsOf(scope.turns);
      expect(baseline).toEqual({ usd, misses, requests: turns, prompt, read, written, hitRate });
      for (const { savedUsd } of scenarios) expect(savedUsd).toBeLessThan(usd);
      return scenarios.find(({ id }) => id === 'longer-ttl').savedUsd;
    });
    const [whole, ...parts] = savings;
    expect(parts.reduce((sum, saved) => sum + saved)).toBeCloseTo(whole, 9);
  });
  fc.assert(property, { seed: 22, numRuns: 25 });
});

test('the simulation of a selection sees all that other conversations keep warm', () => {
  const property = fc.property(logs, (steps) => {
    const session = sessionFor(steps, false);
    for (const scope of selectionsOf(session)) {
      const { asSent } = finished(baselineOf(trafficOf(session, scope)));
      expect(scope.turns.map((turn) => asSent[turn.n - 1].split)).toEqual(scope.turns.map(({ split }) => split));
    }
  });
  fc.assert(property, { seed: 22, numRuns: 40 });
});
