import { expect, test } from 'vitest';
import { gate } from '../../../src/core/gate/gate';
import { analyse, claude, conversation, MARK, prose, responses, sessionOf, user } from '../builder';
import { replayed } from '../whatif/figures';

const TOPICS = ['boot', 'coat', 'hat', 'scarf', 'sock'];
const questions = (request, lines = 100) => TOPICS.map((topic) => request({ messages: [user(prose(topic, lines))] }));

test.each([
  ['Claude', claude, /take the marker off/],
  ['GPT-5.6', responses, /explicit/],
])('one-shot requests to %s pay to write their questions, and the replay saves as much', (_, request, cure) => {
  const { findings, savings } = replayed(questions(request));
  expect(findings).toMatchObject([{ cause: 'unread-write', turns: [1, 2, 3, 4, 5], lost: 0 }]);
  expect(findings[0].cure).toMatch(cure);
  expect(findings[0].unreadWrite / 5).toBeGreaterThan(1000);
  expect(savings[0].savedUsd).toBeCloseTo(findings[0].wastedUsd, 4);
});

test('requests that share next to nothing write all of it in vain', () => {
  const log = questions((rest) => claude({ ...rest, system: 'Summarise.', tools: undefined }), 200);
  expect(analyse(log).findings).toMatchObject([{ cause: 'unread-write', turns: [1, 2, 3, 4, 5] }]);
});

test('behind another fault it is not called unavoidable', () => {
  const { findings, unavoidable } = analyse(questions((rest) => claude({ ...rest, mark: {}, ...MARK })));
  expect(findings.map(({ cause }) => cause)).toEqual(['breakpoint-misplaced', 'unread-write']);
  expect(unavoidable).toEqual([]);
});

test('it counts as waste, and fails a check only through its limit', () => {
  const turns = sessionOf(questions(claude)).turns();
  expect(gate(turns, { allowed: [] })).toMatchObject({ offences: [], totals: { misses: 0, wasteful: 5 } });
  expect(gate(turns, { allowed: [], maxWasteUsd: 0.001 }).breaches).toHaveLength(1);
});

test.each([
  ['the questions are short', questions(claude, 5)],
  ['writes are free', questions((rest) => responses({ ...rest, model: 'gpt-5.5' }))],
  ['some conversations go on', [...questions(claude), ...conversation(2), ...conversation(2, () => ({}), otherChat)]],
])('it is no finding where %s', (_, log) => {
  expect(analyse(log).findings).toEqual([]);
});

function otherChat({ messages }) {
  return claude({ messages: [user('Hello.'), ...messages.slice(1)] });
}
