import { expect, test } from 'vitest';
import { analyse, claude, conversation, history, last, MARK, marked, responses, RULES, user } from '../builder';

test('only the system prompt is marked', () => {
  const turn = last(conversation(3).map((request, i) => ({ ...request, messages: history(i + 1) })));
  expect(turn).toMatchObject({ verdict: 'miss', cause: 'breakpoint-misplaced', mismatch: null });
});

test('a breakpoint before the entry of the parent never finds it', () => {
  const messages = [...marked(history(2).slice(0, 2)), ...history(3).slice(2)];
  const turn = last([...conversation(2), { ...claude(), messages }]);
  expect(turn).toMatchObject({ cause: 'breakpoint-misplaced' });
  expect(turn.message).toContain('comes before the end of what turn 2 cached');
});

test('separate questions with only an automatic breakpoint never share their head', () => {
  const ask = (topic) => claude({ mark: {}, ...MARK, messages: history(1, topic) });
  expect(last([ask('parcel'), ask('refund')])).toMatchObject({ verdict: 'first', cause: 'breakpoint-misplaced' });
});

test('interleaved conversations turn out to be no separate questions', () => {
  const turn = (n, topic) => claude({ mark: {}, ...MARK, messages: history(n, topic) });
  const { turns, findings } = analyse([turn(1, 'parcel'), turn(1, 'refund'), turn(2, 'parcel'), turn(2, 'refund')]);
  expect(turns[1]).toMatchObject({ verdict: 'first', cause: null, tokens: { lost: 0 } });
  expect(findings).toEqual([]);
});

test('separate questions never share a document that has no breakpoint after it', () => {
  const ask = (question) => claude({ system: [], tools: [], messages: [user(RULES, question)] });
  expect(last([ask('Is it fair?'), ask('Who wrote these?')])).toMatchObject({
    verdict: 'first',
    cause: 'breakpoint-misplaced',
  });
});

test("OpenAI's explicit mode does not find an entry whose breakpoint has moved on", () => {
  const request = (n) => {
    const { input, ...rest } = responses({ messages: history(n), prompt_cache_options: { mode: 'explicit' } });
    const part = { type: 'input_text', text: input.at(-1).content, prompt_cache_breakpoint: { mode: 'explicit' } };
    return { ...rest, input: input.with(-1, user(part)) };
  };
  expect(last([request(1), request(2)])).toMatchObject({ cause: 'breakpoint-misplaced', hiddenCauses: [] });
});

test('a long history that is marked only on the next turn is paid for twice, which fails no check', () => {
  const first = { ...claude(), messages: history(8) };
  const { findings } = analyse([first, claude({ messages: history(9) })]);
  expect(findings).toMatchObject([{ cause: 'breakpoint-misplaced', turns: [2], isAdvisory: true }]);
  expect(findings[0].lost).toBeGreaterThan(1500);
  expect(analyse([{ ...first, messages: history(1) }, claude({ messages: history(2) })]).findings).toEqual([]);
});
