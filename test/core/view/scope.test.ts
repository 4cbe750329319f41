import { expect, test } from 'vitest';
import { overviewOf } from '../../../src/core/view/overview';
import { scopeTo } from '../../../src/core/view/scope';
import { occurrencesAt, stepsFrom } from '../../../src/core/view/steps';
import { conversation, history, RULES, sessionOf, TOOLS } from '../builder';
import { loadout, whatIf } from '../whatif/figures';

/** A chat whose tools are rotated on the given turns. */
const chat = (topic, length, flips) =>
  conversation(length, (n) => ({
    system: RULES,
    tools: flips.filter((flip) => flip <= n).reduce((tools) => [...tools.slice(1), tools[0]], TOOLS),
    messages: history(n, topic),
  })).map((request, i) => ({ request, after: i ? 10 : 1000 }));

const session = sessionOf([...chat('parcel', 5, [2, 4]), ...chat('refund', 3, [2]), ...chat('invoice', 2, [])]);
const scope = (id) => scopeTo(id, session.turns(), session.findings());
const overview = (id) => overviewOf(session.turns(), scope(id), []);

test("a conversation's findings have its own turns and dollars, which add up to the log's", () => {
  const [whole, first, second, third] = [null, 1, 6, 9].map(overview);
  expect(whole.findings).toMatchObject([{ turns: [2, 4, 7], worstTurn: 4 }]);
  expect(first.findings).toMatchObject([{ id: whole.findings[0].id, turns: [2, 4], worstTurn: 4 }]);
  expect(second.findings).toMatchObject([{ turns: [7], worstTurn: 7, wastedUsd: second.totals.wastedUsd }]);
  expect(first.findings[0].wastedUsd + second.findings[0].wastedUsd).toBeCloseTo(whole.findings[0].wastedUsd, 9);
  expect([third.findings, third.turns.length, third.conversations.length]).toEqual([[], 2, 3]);
});

test('a conversation that the log lacks stands for the whole log', () => {
  expect(overview(2)).toEqual(overview(null));
});

test('steps stay in the chosen conversation', () => {
  const turn = session.turns()[3];
  expect(stepsFrom(turn, scope(null))).toEqual({ previous: 3, next: 5, previousMiss: 2, nextMiss: 7 });
  expect(stepsFrom(turn, scope(1))).toMatchObject({ nextMiss: 2 });
  expect(stepsFrom(undefined, scope(6))).toEqual({ previous: 8, next: 6, previousMiss: 7, nextMiss: 7 });
  expect(Object.values(occurrencesAt(4, scope(1).findings))).toEqual([{ place: 2, count: 2, previous: 2, next: null }]);
});

test("a conversation's what-if is stated against its own bill, and the savings add up to the log's", () => {
  const [first, second, third] = [1, 6, 9].map((id) => whatIf(session, {}, scope(id)));
  const saved = ({ scenarios }) => scenarios.find(({ id }) => id === 'sort-tools')?.savedUsd;
  expect(second).toMatchObject({ billUsd: overview(6).totals.usd, baseline: { requests: 3, misses: 1 } });
  expect(saved(first) + saved(second)).toBeCloseTo(saved(whatIf(session)), 9);
  expect(saved(third)).toBeUndefined();
  expect(loadout(session, scope(9)).tools.map(({ turns }) => turns)).toEqual([2, 2, 2]);
});
