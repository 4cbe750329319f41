import { expect, test } from 'vitest';
import {
  analyse,
  assistant,
  billed,
  cached,
  chat,
  conversation,
  history,
  last,
  prose,
  responses,
  RULES,
  sent,
  user,
} from '../builder';

const bills = (...responses) => responses.map((response) => ({ response }));

test('the same read is not a miss before a fix and a hit after it', () => {
  const dialogue = [user('Hi.'), assistant('Hello.'), user('Thanks.')];
  for (let lines = 100; lines < 124; lines++) {
    const run = (time) =>
      analyse(
        [1, 3].map((n) =>
          chat({ system: `${prose('shop', lines)}\nTime: ${time(n)}`, messages: dialogue.slice(0, n) }),
        ),
      );
    const [faulty, fixed] = [run((n) => `09:00:0${n}`), run(() => '09:00:00')];
    expect([faulty.turns[1].verdict, fixed.turns[1].verdict]).toEqual(['hit', 'hit']);
    // The clock will cost once the history is longer, so it is still listed.
    expect(faulty.findings).toMatchObject([{ cause: 'dynamic-value', lost: 0, hidden: false }]);
  }
});

test('a few dozen lost tokens are no miss, and a few hundred are', () => {
  const verdict = (read) => last(sent(conversation(2), ...bills(billed(0, 3000), billed(read, 3300 - read)))).verdict;
  expect([verdict(2940), verdict(2700)]).toEqual(['hit', 'miss']);
});

test('a read after an idle hour is a hit, however coarse its steps', () => {
  const log = sent(conversation(2, undefined, responses), ...bills(cached(9000, 0), cached(9300, 8448)));
  expect(last(log.with(1, { ...log[1], after: 3900 })).verdict).toBe('hit');
});

test('a read that reaches into the history after a pause leaves the blame with the edit', () => {
  const messages = history(8).with(8, user('[cleared]'));
  const log = [
    { request: chat({ model: 'kimi-k3', system: 'Help.', messages: history(7) }), response: cached(9000, 0) },
    { request: chat({ model: 'kimi-k3', system: 'Help.', messages }), response: cached(9100, 5120), after: 3900 },
  ];
  expect(last(log)).toMatchObject({ cause: 'history-rewritten', hiddenCauses: [] });
});

test('a change that the bill shows to be ignored is no finding', () => {
  const log = conversation(2, (n) => ({ system: `Build ${n}\n${RULES}` }));
  expect(analyse(sent(log, ...bills(billed(0, 3000), billed(3000, 300)))).findings).toEqual([]);
});

test('a model with no cache loses nothing', () => {
  const url = 'https://api.groq.com/openai/v1/chat/completions';
  const { turns, findings } = analyse(
    conversation(2, () => ({ model: 'llama-3.3-70b-versatile' }), chat).map((request) => ({ request, url })),
  );
  expect(turns[1]).toMatchObject({ verdict: 'uncached', message: expect.stringContaining('no prompt cache') });
  expect(findings).toEqual([]);
});
