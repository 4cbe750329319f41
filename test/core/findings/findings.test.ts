import { expect, test } from 'vitest';
import { analyse, conversation, history, RULES, TOOLS, user } from '../builder';

const clocked = (count, hour = 9) => conversation(count, (n) => ({ system: `Time: ${hour}:0${n}\n${RULES}` }));

test('findings come costliest first, and their costs add up to the total', () => {
  const { findings, totals } = analyse(
    conversation(5, (n) => ({ tools: n < 2 ? TOOLS.slice(1) : TOOLS, system: `${RULES}\nStep ${Math.max(n, 2)}` })),
  );
  expect(findings.map(({ cause, turns }) => [cause, turns])).toEqual([
    ['dynamic-value', [3, 4, 5]],
    ['tool-set-changed', [2]],
  ]);
  expect(findings[0].wastedUsd + findings[1].wastedUsd).toBeCloseTo(totals.wastedUsd, 9);
});

/** The clock rides on each user turn, and stays there. */
const reminded = (count) =>
  conversation(count, (n) => ({
    messages: history(n).map((message, i) =>
      i % 2 ? message : user(...message.content, `<system-reminder>\nTime: 11:0${i}\n</system-reminder>`),
    ),
  }));

test('a later run that sends the text as a reminder marks it fixed, and its first request is no new finding', () => {
  const { findings, conversations } = analyse([...clocked(3), ...reminded(3)]);
  expect(findings).toMatchObject([
    { fixed: { since: 4, hitRateBefore: 0, hitRateAfter: conversations[1].totals.hitRate } },
  ]);
});

const remembering = (facts) => `${RULES}\nWhat you know of the user:\n${facts.map((fact) => `- ${fact}`).join('\n')}`;
const FACTS = ['Likes green tea', 'Lives by the sea', 'Rides a bicycle'];
const learning = conversation(3, (n) => ({ system: remembering(FACTS.slice(0, n)) }));

test.each([
  ['the clock did not tick', clocked(3), conversation(3, () => ({ system: `Time: 9:30\n${RULES}` }))],
  ['the clock has a new label', clocked(3), conversation(3, () => ({ system: `It is now 9:30.\n${RULES}` }))],
  ['the clock was deleted', clocked(3), conversation(3)],
  ['the memory learned nothing new', learning, conversation(3, () => ({ system: remembering(FACTS) }))],
  ['the memory stayed empty', learning, conversation(3, () => ({ system: remembering([]) }))],
])('a run that hits because %s is no fix', (_why, before, after) => {
  const { findings, turns } = analyse([...before, ...after]);
  expect(turns.at(-1).verdict).toBe('hit');
  expect(findings.map(({ fixed }) => fixed)).toEqual([null]);
});

test('a run that has not got as far as the fault proves nothing', () => {
  const late = conversation(4, (n) => ({ messages: history(n).slice(-5) }));
  expect(analyse([...late, ...conversation(3)]).findings[0].fixed).toBeNull();
  expect(analyse([...late, ...conversation(4)]).findings[0].fixed).not.toBeNull();
});

test('a fault that comes back is not fixed', () => {
  expect(analyse([...clocked(3), ...reminded(3), ...clocked(2, 10)]).findings[0].fixed).toBeNull();
});

test('the same window again is no fix, though it hits what its first run stored', () => {
  const sliding = conversation(4, (n) => ({ messages: history(n).slice(-3) }));
  const { findings, turns } = analyse([...sliding, ...sliding]);
  expect([turns.at(-1).verdict, findings[0].fixed]).toEqual(['hit', null]);
});

test('sorted tools are a fix, though the first request differs from the run before', () => {
  const [a, b, c] = TOOLS;
  const shuffled = conversation(3, (n) => ({ tools: n % 2 ? [c, a, b] : [b, c, a] }));
  expect(analyse([...shuffled, ...conversation(3)]).findings).toMatchObject([{ fixed: { since: 4 } }]);
});
