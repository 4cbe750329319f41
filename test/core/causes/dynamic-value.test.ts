import { expect, test } from 'vitest';
import {
  analyse,
  billed,
  claude,
  conversation,
  history,
  last,
  MARK,
  prose,
  RULES,
  text,
  tool,
  TOOLS,
  user,
} from '../builder';

const withLine = (...lines) => conversation(lines.length, (n) => ({ system: `${RULES}\n${lines[n - 1]}\nBe brief.` }));

test.each([
  ['clock', '2026-12-30T09:15:21.347Z', '2026-12-30T09:16:02.001Z'],
  ['clock', 'Wednesday, December 30, 2026 at 9:15 AM', 'Wednesday, December 30, 2026 at 10:02 AM'],
  ['clock', '2026年12月30日 17:15:10', '2026年12月30日 17:17:17'],
  ['clock', '1798620921347', '1798620962001'],
  ['date', 'Thursday, 31 December 2026', 'Friday, 1 January 2027'],
  ['id', '3f2b8c1e-7a44-4d09-9c1b-5e0d2a6f8b13', 'a91d04c7-2be3-4f68-8d57-c3e19b7a0f42'],
  ['id', 'x7Kq2mPz', '9bTn4wQa'],
  ['date', 'Donnerstag, 31. Dezember 2026', 'Freitag, 1. Januar 2027'],
  ['date', 'jeudi 31 décembre 2026', 'vendredi 1er janvier 2027'],
  ['date', 'miércoles, 30 de diciembre de 2026', 'jueves, 31 de diciembre de 2026'],
  ['date', 'среда, 30 декабря 2026', 'четверг, 31 декабря 2026'],
  ['date', '2026. 12. 30', '2026. 12. 31'],
  ['clock', '오전 11:59:21', '오후 12:00:03'],
  ['clock', '11am', '12pm'],
  ['id', 'k3j9x2', 'qpwmzr'],
  ['id', 'Q4xT9bLm_Z5jdHi-w', 'kqXzLmNpRtYwBvCdF'],
  ['counter', '59 seconds', '1 minute'],
  ['counter', '9', '10'],
  [
    'signed link',
    'https://files.example/a.png?Expires=1&Signature=ab',
    'https://files.example/a.png?Expires=2&Signature=zz',
  ],
])('names the whole %s %s', (kind, before, after) => {
  const [finding] = analyse(withLine(`Value: ${before}`, `Value: ${after}`)).findings;
  expect(finding.cause).toBe('dynamic-value');
  expect(finding.title.toLowerCase()).toBe(`${kind} in system prompt`);
  expect(finding.evidence.change).toMatchObject({ before, after, right: '\nBe brief.' });
  expect(finding.evidence.change.left).toMatch(/\nValue: $/);
});

test('finds a value in a tool description and in an old message', () => {
  const inTool = last(conversation(2, (n) => ({ tools: [tool('a', { description: `Session ${n}.` }), ...TOOLS] })));
  expect(inTool).toMatchObject({ cause: 'dynamic-value', mismatch: { path: 'tools[0].description', offset: 8 } });
  const stamped = (n) => [user(`Sent at 09:0${n}. ${prose('parcel', 20)}`), ...history(n).slice(1)];
  const inHistory = last(conversation(2, (n) => ({ messages: stamped(n) })));
  expect(inHistory).toMatchObject({
    parent: 1,
    cause: 'dynamic-value',
    mismatch: { path: 'messages[0].content[0].text' },
  });
});

test('repeats are one finding, and two values are two', () => {
  const { findings } = analyse(withLine(...[1, 2, 3].map((n) => `Time: 09:0${n}\nRequest: ${n}`)));
  expect(findings.map(({ title, turns, hidden }) => [title, turns, hidden])).toEqual([
    ['Clock in system prompt', [2, 3], false],
    ['Counter in system prompt', [2, 3], true],
  ]);
});

test('separate questions that could share their system prompt are first turns with a cause', () => {
  const ask = (n) => claude({ system: `Time: 09:0${n}\n${RULES}`, messages: history(1, `topic ${'abc'[n]}`) });
  expect(last([ask(1), ask(2)])).toMatchObject({ verdict: 'first', parent: null, cause: 'dynamic-value' });
});

test('a value after the shared, marked part costs separate questions nothing', () => {
  const system = (n) => [{ ...text(RULES), ...MARK }, text(`Time: 09:0${n}`)];
  const ask = (n) => claude({ system: system(n), messages: history(1, `topic ${'abc'[n]}`) });
  expect(analyse([ask(1), ask(2)]).findings).toEqual([]);
});

test('the sentence shows where two long values differ', () => {
  const link = (signature) => `https://files.example/reports/2026/the-last-quarter.png?Signature=${signature}`;
  expect(last(withLine(link('abc'), link('xyz'))).message).toMatch(/=abc” to “….*=xyz”/);
});

test('a clock in a marked document before separate questions', () => {
  const ask = (n) => ({
    ...claude({ system: [], tools: [] }),
    messages: [user({ ...text(`Read at 09:0${n}\n${RULES}`), ...MARK }, `Is rule ${'abc'[n]} fair?`)],
  });
  expect(last([ask(1), ask(2)])).toMatchObject({
    verdict: 'first',
    cause: 'dynamic-value',
    mismatch: { path: 'messages[0].content[0].text' },
  });
});

test("the loss is the parent's billed prompt, however the new text is estimated", () => {
  const [one, two] = withLine('Time: 09:01', 'Time: 09:02');
  const turn = last([
    { request: one, response: billed(0, 3000) },
    { request: two, response: billed(0, 3050) },
  ]);
  expect(turn.tokens.lost).toBe(3000);
  expect(turn.cost.wastedUsd).toBeCloseTo((3000 * (3.75 - 0.3)) / 1e6, 8);
});
