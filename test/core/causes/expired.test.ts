import { expect, test } from 'vitest';
import { analyse, billed, conversation, last, TOOLS } from '../builder';

const spaced = (seconds, change) =>
  conversation(seconds.length + 1, change).map((request, i) => ({ request, after: seconds[i - 1] }));

test('says how long against which lifetime', () => {
  expect(last(spaced([420]))).toMatchObject({
    cause: 'expired',
    message: '7 min passed since turn 1 began, and the cache lasts 5 min.',
  });
});

test('each read renews the entry', () => {
  expect(analyse(spaced([290, 290, 290])).findings).toEqual([]);
});

test('the one-hour lifetime', () => {
  const hour = () => ({ mark: { cache_control: { type: 'ephemeral', ttl: '1h' } } });
  expect(analyse(spaced([3500, 3700], hour)).turns.map(({ cause }) => cause)).toEqual([null, null, 'expired']);
});

test('a bill that shows a hit overrules the clock', () => {
  const [first, second] = conversation(2);
  expect(
    last([
      { request: first, response: billed(0, 3000) },
      { request: second, after: 520, response: billed(3000, 300) },
    ]).verdict,
  ).toBe('hit');
});

test('a change that would have lost everything anyway is the cause, with the expiry behind it', () => {
  const turn = last(spaced([420], (n) => ({ tools: TOOLS.slice(0, n) })));
  expect(turn).toMatchObject({ cause: 'tool-set-changed', hiddenCauses: ['expired'] });
});

test("a marked request whose model is not named follows Claude's rules", () => {
  const [one, two] = conversation(2, () => ({ model: undefined, anthropic_version: 'bedrock-2023-05-31' }));
  expect(last([one, { request: two, after: 420 }])).toMatchObject({ verdict: 'miss', cause: 'expired' });
});

test.each([
  ['kimi-k3', {}, 'expired'],
  ['kimi-k3', { cache_control: { type: 'ephemeral', ttl: '1h' } }, null],
  ['qwen3.7-plus', {}, 'expired'],
  ['MiniMax-M2.7', {}, 'expired'],
  ['MiniMax-M3', {}, null],
  ['deepseek-flash', {}, null],
])('seven minutes on %s with %j', (model, rest, cause) => {
  expect(last(spaced([420], () => ({ model, ...rest }))).cause).toBe(cause);
});
