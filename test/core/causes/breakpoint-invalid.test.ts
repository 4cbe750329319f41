import { expect, test } from 'vitest';
import { analyse, billed, claude, last, MARK, RULES, text } from '../builder';

const HOUR = { cache_control: { type: 'ephemeral', ttl: '1h' } };
const system = (...marks) => marks.map((mark, i) => ({ ...text(`${RULES} ${i}`), ...mark }));
const refusal = (message, status = 400) => ({ status, response: { error: { message } } });
const FIVE = claude({ system: system(MARK, MARK, MARK, MARK) });

test.each([
  ['5 breakpoints where the maximum is 4', FIVE],
  ['counting the top-level one', claude({ system: system(MARK, MARK, MARK, MARK), mark: {}, ...MARK })],
  ['lives for 1 h and follows one that lives for 5 min', claude({ system: system(MARK), mark: HOUR })],
  ['empty text', claude({ system: [text(RULES), { ...text(''), ...MARK }] })],
])('%s', (words, request) => {
  const refused = last([{ request, ...refusal('cache_control is not valid here.') }]);
  expect(refused).toMatchObject({ verdict: 'failed', cause: 'breakpoint-invalid' });
  expect(refused.message).toContain(words);
  expect(refused.message).toContain('It said: “cache_control is not valid here.”');
  // The offline provider refuses nothing, and the fault must show all the same.
  expect(analyse([request]).findings).toMatchObject([{ cause: 'breakpoint-invalid', lost: 0 }]);
});

test('four, with the long-lived ones first, are in order', () => {
  expect(analyse([claude({ system: system(HOUR, HOUR, MARK) })]).findings).toEqual([]);
});

test('a bill or another error overrules the count', () => {
  const outcomes = [{ response: billed(0, 9000) }, refusal('Overloaded', 529), refusal('max_tokens is too large')];
  expect(outcomes.map((outcome) => last([{ request: FIVE, ...outcome }]).cause)).toEqual([null, null, null]);
});
