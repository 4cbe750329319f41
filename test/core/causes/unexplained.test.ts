import { expect, test } from 'vitest';
import { analyse, assistant, billed, cached, chat, conversation, history, last, sent, text, user } from '../builder';

const withReads = (first, second) => conversation(2).map((request, i) => ({ request, response: [first, second][i] }));

test('an intact, fresh prefix that the bill shows as lost', () => {
  expect(last(withReads(billed(0, 3000), billed(0, 3300)))).toMatchObject({
    verdict: 'miss',
    cause: 'unexplained',
    tokens: { read: 0, predictedRead: 3000, lost: 3000 },
  });
});

test('a cache that was warm before the log began is no anomaly', () => {
  expect(analyse(withReads(billed(2700, 300), billed(3000, 300))).findings).toEqual([]);
});

test.each([
  ['gpt-4.1', 'https://api.openai.com', true],
  ['gpt-4.1', 'http://127.0.0.1:4000', false],
  ['qwen3:8b', 'http://localhost:11434', false],
])('another machine is blamed for %s at %s: %s', (model, host, isBlamed) => {
  const rest = (prompt) => ({ url: `${host}/v1/chat/completions`, response: cached(prompt, 0) });
  const turn = last(
    sent(
      conversation(2, () => ({ model }), chat),
      rest(3000),
      rest(3300),
    ),
  );
  expect([turn.cause, turn.message.includes('another machine')]).toEqual(['unexplained', isBlamed]);
});

/** Ten turns, of which `missed` read nothing. `change(turn)` gives what differs in each exchange. */
function tenTurns(missed, change) {
  return conversation(10, () => ({}), chat).map((request, i) => {
    const { response, ...rest } = change(i + 1, request);
    const read = i === 0 || missed.includes(i + 1) ? 0 : 2700 + i * 300;
    return { request, ...rest, response: { ...cached(3000 + i * 300, read), ...response } };
  });
}

const asBlocks = (request, count) => ({
  ...request,
  messages: request.messages.map((one, i) => (i < count ? { ...one, content: [text(one.content)] } : one)),
});
const MISSED = [4, 7, 9];
const missesUpTo = (n) => MISSED.filter((turn) => turn <= n).length;

test.each([
  [
    '3 of 3 send earlier content as a string in one request and as a list of blocks in the other, against 0 of 6 hits',
    (n, request) => ({ request: asBlocks(request, missesUpTo(n)) }),
  ],
  [
    '3 of 3 send another user-agent header than the request that wrote the cache, against 0 of 6 hits',
    (n) => ({ headers: { 'user-agent': `worker/${missesUpTo(n)}` } }),
  ],
  [
    '3 of 3 follow a pause of more than 5 min, against 1 of 6 hits',
    (n) => ({ after: MISSED.includes(n) || n === 2 ? 400 : 10 }),
  ],
])('the misses have something in common: %s', (counts, change) => {
  const { findings } = analyse(tenTurns(MISSED, change));
  expect(findings).toMatchObject([{ cause: 'unexplained', turns: MISSED, message: expect.stringContaining(counts) }]);
  expect(findings[0].message).not.toContain('another machine');
});

test('the first turn after the user speaks', () => {
  const messages = history(1);
  const log = [1, 2, 3, 4, 5, 6, 7].map((n) => {
    const isAsked = n === 4 || n === 7;
    const call = { id: `c${n}`, type: 'function', function: { name: 'find', arguments: '{}' } };
    if (isAsked) messages.push(assistant('Done.'), user(`And order ${n}?`));
    else if (n > 1)
      messages.push(
        { role: 'assistant', tool_calls: [call] },
        { role: 'tool', tool_call_id: call.id, content: 'Found.' },
      );
    return { request: chat({ messages }), response: cached(3000 + n * 300, n === 1 || isAsked ? 0 : 2700 + n * 300) };
  });
  expect(last(log).message).toContain('2 of 2 follow a user message, against 0 of 4 hits');
});

test('one provider behind a router', () => {
  const served = (n) => ({ response: { provider: n < 7 ? 'Quick' : 'Forgetful' } });
  const { findings } = analyse(tenTurns([7, 8, 9, 10], served));
  expect(findings.map(({ turns }) => turns)).toEqual([[8, 9, 10], [7]]);
  expect(findings[0].message).toContain('3 of 3 were served by Forgetful, against 0 of 5 hits');
});

test('what the hits have as often explains nothing', () => {
  const [finding] = analyse(tenTurns(MISSED, (n) => ({ headers: { 'user-agent': `worker/${n}` } }))).findings;
  expect(finding.message).toContain('another machine');
});

test('an endpoint that never reads is no bad luck', () => {
  const [finding] = analyse(tenTurns([2, 3, 4, 5, 6, 7, 8, 9, 10], () => ({}))).findings;
  expect(finding.message).toMatch(/None of the 9 requests .* seems to cache nothing/);
});
