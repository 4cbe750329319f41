import { expect, test } from 'vitest';
import { gate } from '../../../src/core/gate/gate';
import { analyse, billed, cached, chat, claude, history, MARK, sessionOf } from '../builder';

/** Six turns, of which `noticed` add a system message and `missed` read nothing. */
function log(noticed, missed, host = 'gateway.example.com') {
  const messages = [];
  return [1, 2, 3, 4, 5, 6].map((n) => {
    messages.push(...history(n).slice(-2));
    if (noticed.includes(n)) messages.push({ role: 'system', content: 'The task list is out of date.' });
    const read = n === 1 || missed.includes(n) ? 0 : 2700 + n * 300;
    const request = chat({ messages });
    return { url: `https://${host}/v1/chat/completions`, request, response: cached(3000 + n * 300, read) };
  });
}
const offencesOf = (items) => gate(sessionOf(items).turns(), { allowed: [] }).offences.length;

test('the turns that add a system message miss, and only those', () => {
  const items = log([3, 5], [3, 5]);
  const [finding] = analyse(items).findings;
  expect(finding).toMatchObject({ cause: 'system-hoisted', turns: [3, 5], cure: expect.stringContaining('user role') });
  expect(finding.message).toContain('2 of 2 add a message with the system role, against 0 of 3 hits');
  expect(offencesOf(items)).toBe(1);
});

test('one such miss is named, but fails no check', () => {
  expect(analyse(log([3], [3])).findings).toMatchObject([{ cause: 'system-hoisted', isAdvisory: true }]);
  expect(offencesOf(log([3], [3]))).toBe(0);
});

test.each([
  ['most turns with one hit', log([2, 3, 4, 5], [3])],
  ['the other turns miss too', log([3, 5], [2, 3, 4, 5, 6])],
  ["the maker's own API renders it in place", log([3, 5], [3, 5], 'api.openai.com')],
])('it is not blamed where %s', (_, items) => {
  expect(analyse(items).findings.map(({ cause }) => cause)).toEqual(['unexplained']);
});

test('a message with clear_at counts too', () => {
  const messages = [];
  const items = [1, 2, 3, 4].map((n) => {
    messages.push(...history(n).slice(-2));
    if (n === 3) messages.push({ role: 'system', content: 'Be brief.', clear_at: 'next_user_message' });
    const request = { ...claude({ model: 'claude-opus-4-8', ...MARK }), messages: [...messages] };
    const response = n % 2 ? billed(0, 3000 + n * 300) : billed(2700 + n * 300, 300);
    return { url: 'https://gateway.example.com/v1/messages', request, response };
  });
  expect(analyse(items).findings).toMatchObject([{ cause: 'system-hoisted', turns: [3] }]);
});
