import { expect, test } from 'vitest';
import { overviewOf } from '../../src/core/view/overview';
import { scopeTo } from '../../src/core/view/scope';
import { NO_FILTER, splitAtMatches } from '../../webview/sidebar/filter';
import { matching, narrowedTo } from '../../webview/sidebar/narrowing';
import { nextStepsOf } from '../../webview/sidebar/next-steps';
import { rowsOf, runsOf } from '../../webview/sidebar/rows';
import { wasteText } from '../../webview/sidebar/words';
import { assistant, billed, claude, conversation, history, RULES, sessionOf, TOOLS, user } from '../core/builder';

function overviewFor(items, chosen = null) {
  const session = sessionOf(items);
  return overviewOf(session.turns(), scopeTo(chosen, session.turns(), session.findings()), []);
}

function outline({ turns }, { apart = undefined, isExpanded = false } = {}) {
  return rowsOf(runsOf(turns, apart), new Map(), () => isExpanded).map((row) => {
    if (row.kind === 'run') return `${row.run.turns.length} ${row.run.kind}`;
    return row.kind === 'event' ? row.event.text : row.turn.n;
  });
}

/** Turn 5 adds a tool, and from turn 6 on the system prompt has a clock. */
const mixed = conversation(9, (n) => ({
  tools: TOOLS.slice(0, n < 5 ? 2 : 3),
  system: `Time: 2026-12-30T09:00:${n < 6 ? 10 : 10 + n}Z\n${RULES}`,
}));

test('three or more hits fold, and so do misses that share a cause', () => {
  expect(outline(overviewFor(mixed))).toEqual([1, '3 hits', 5, '4 misses']);
  expect(outline(overviewFor(conversation(3)))).toEqual([1, 2, 3]);
});

test("a live log's newest turn stays out of its run", () => {
  expect(outline(overviewFor(mixed), { apart: 9 })).toEqual([1, '3 hits', 5, '3 misses', 9]);
});

test('a pause stands before its miss, also within a run', () => {
  const late = overviewFor(conversation(4).map((request, i) => ({ request, after: 600 + 60 * i })));
  expect(outline(late)).toEqual([1, 'Idle for 11 min', '3 misses']);
  expect(outline(late, { isExpanded: true }).slice(3)).toEqual([2, 'Idle for 12 min', 3, 'Idle for 13 min', 4]);
});

test('the warning that a conversation is nearly full ends with its compaction', () => {
  const model = 'claude-haiku-4-5';
  const bills = [billed(0, 5000), billed(5000, 185_000)];
  const full = conversation(2, () => ({ model })).map((request, i) => ({ request, response: bills[i] }));
  const summary = user('This session is being continued from a previous conversation. The summary is: a parcel.');
  const compacted = claude({ model, messages: [summary, assistant('Go on.'), user('And then?')] });
  expect(overviewFor(full).warning).toMatchObject({ fullestTurn: 2, contextWindow: 200_000 });
  const after = overviewFor([...full, compacted]);
  expect(after.warning).toBeNull();
  expect(after.turns[2].event.text).toMatch(/^Compacted: 190k to /);
});

test("a filter's figures are those that its one match has when it is chosen", () => {
  const chat = (topic) =>
    conversation(3, (n) => ({
      system: `${RULES}\nPhase: ${['plan', 'build', 'ship'][n - 1]}`,
      messages: history(n, topic),
    }));
  const items = [...chat('parcel'), ...chat('refund')];
  const whole = overviewFor(items);
  const narrowed = narrowedTo(matching(whole.conversations, { text: 'REFUND system', hasMisses: true }), whole);
  const { totals, findings } = overviewFor(items, 4);
  expect(narrowed.totals).toMatchObject({ hitRate: totals.hitRate, usd: totals.usd, wastedUsd: totals.wastedUsd });
  expect(narrowed.findings).toMatchObject([{ turns: [5, 6], wastedUsd: findings[0].wastedUsd }]);
});

test("a filter's text is no pattern", () => {
  expect(splitAtMatches('a (b) .* C', { ...NO_FILTER, text: '.* c (' })).toEqual([
    'a ',
    '(',
    'b) ',
    '.*',
    ' ',
    'C',
    '',
  ]);
});

test.each([
  [{ wastedUsd: 0.02, wastedSeconds: null }, '$0.020'],
  [{ wastedUsd: null, wastedSeconds: 54 }, '54 s'],
  [{ wastedUsd: null, wastedSeconds: null }, '2.5k tokens'],
])('the waste %j reads %s', (waste, text) => {
  expect(wasteText({ lost: 2500, unreadWrite: 0, ...waste })).toBe(text);
});

test.each([
  ['an edit', {}, { place: 'a.ts:1', hasFix: true }, ['chooseFix', true, true]],
  ['no folder', {}, {}, ['showAdvice', false, false]],
  ['an edited line', {}, { place: null, isEdited: true }, ['verify', false, true]],
  ["a coding agent's requests", { client: 'Claude Code' }, { place: null }, ['showAdvice', false, false]],
  ['nothing to fix', { isAdvisory: true }, { place: null }, ['showAdvice', false, false]],
  ['a fix that has worked', { fixed: {} }, {}, ['addTest', false, false]],
])('a finding with %s offers only what leads somewhere', (_, finding, extras, wanted) => {
  const { first, canTry, canBrief } = nextStepsOf({ client: null, fixed: null, isAdvisory: false, ...finding }, extras);
  expect([first, canTry, canBrief]).toEqual(wanted);
});

test('faults that one finding joins all go by its title', () => {
  const states = ['3 tickets are open.', '4 tickets are open.', 'The queue is empty today.', 'Expect a long delay.'];
  const items = conversation(4, (n) => ({ system: `${RULES}\n\n## Queue\n${states[n - 1]}` }));
  expect(sessionOf(items).turns()[1].faults[0].title).toBe('Counter in system prompt');
  const { findings, turns, conversations } = overviewFor(items);
  expect(findings).toMatchObject([{ title: 'System prompt changed', turns: [2, 3, 4] }]);
  expect(turns.slice(1).map(({ title }) => title)).toEqual(Array(3).fill('System prompt changed'));
  expect(conversations[0].causes).toEqual(['System prompt changed']);
});

test('a failed request has no bar in the thumbnail, and is no write in the strip', () => {
  const [first] = conversation(1);
  const { turns, conversations } = overviewFor([{ request: first, status: 529 }, first]);
  expect(turns[0]).toMatchObject({ verdict: 'failed', prompt: 0, read: 0, written: 0 });
  expect(turns[1].written).toBeGreaterThan(0);
  expect(conversations[0].strip).toEqual(['uncached', 'written']);
});
