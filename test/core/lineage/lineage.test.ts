import { expect, test } from 'vitest';
import { Session } from '../../../src/core/session';
import {
  analyse,
  assistant,
  claude,
  conversation,
  exchanges,
  history,
  last,
  prose,
  responses,
  RULES,
  TOOLS,
  user,
} from '../builder';

const parents = (items) => analyse(items).turns.map(({ parent }) => parent);

test('interleaved conversations find their own parents, even with a clock at offset 0', () => {
  const turn = (n, topic, i) => claude({ system: `09:1${i} ${RULES}`, messages: history(n, topic) });
  const order = [
    [1, 'parcel'],
    [1, 'refund'],
    [2, 'refund'],
    [2, 'parcel'],
    [3, 'refund'],
  ];
  expect(parents(order.map(([n, topic], i) => turn(n, topic, i)))).toEqual([null, null, 2, 1, 3]);
});

test('tells the main thread, a subagent, a fork and a side call apart', () => {
  const [one, two, three] = conversation(3);
  const helper = (n) =>
    claude({ system: prose('helper', 150), tools: TOOLS.slice(0, 1), messages: history(n, 'errand') });
  const title = claude({ model: 'claude-haiku-4-5', system: 'Give it a title.', tools: [], messages: history(1) });
  const aside = claude({ messages: [...history(2), assistant('Noted.'), user('By the way, why?')] });
  const { turns, findings, conversations } = analyse([title, one, helper(1), helper(2), two, aside, three]);
  expect(turns.map(({ thread, parent }) => [thread, parent])).toEqual([
    ['side', null],
    ['main', null],
    ['subagent', null],
    ['subagent', 3],
    ['main', 2],
    ['fork', 5],
    ['main', 5],
  ]);
  expect([findings.length, conversations.length]).toEqual([0, 1]);
});

test('a second run of the same script is a conversation of its own', () => {
  expect(parents([...conversation(3), ...conversation(3)])).toEqual([null, 1, 2, null, 4, 5]);
  const windowed = conversation(5, (n) => ({ messages: history(n).slice(-5) }));
  expect(parents([...windowed, ...windowed]).slice(5)).toEqual([null, 6, 7, 8, 9]);
});

test('separate questions after shared examples continue nothing', () => {
  const ask = (question) => claude({ messages: [...history(3).slice(0, -1), user(question)] });
  expect(parents([ask('Is red a colour?'), ask('Do cats bark at night?')])).toEqual([null, null]);
});

test('a shared "continue" does not tie two conversations together', () => {
  const going = (topic) => [...history(2, topic).slice(0, 2), user('continue')];
  expect(
    parents([
      claude({ messages: going('parcel') }),
      claude({ messages: [...going('refund'), assistant('More.'), user('Thanks.')] }),
    ]),
  ).toEqual([null, null]);
});

test('a refused request is never a parent', () => {
  const [one, two, three] = conversation(3);
  const { turns } = analyse([one, { request: two, status: 529 }, two, three]);
  expect(turns.map(({ verdict, parent }) => [verdict, parent])).toEqual([
    ['first', null],
    ['failed', 1],
    ['hit', 1],
    ['hit', 3],
  ]);
});

test('a summary in place of the history is a reset, and the next turn a hit', () => {
  const summary = user('This session goes on from an earlier conversation. Summary: they need a summary of the order.');
  const requests = [[summary], [summary, ...history(2).slice(1)]].map((messages) => claude({ messages }));
  const { turns, findings } = analyse([...conversation(3), ...requests]);
  expect(turns.slice(3).map(({ verdict, parent }) => [verdict, parent])).toEqual([
    ['reset', 3],
    ['hit', 4],
  ]);
  expect(findings).toEqual([]);
});

const say = (role, content) => ({ role, content });
const delta = (id, previous, words, reply) => ({
  request: responses({ input: [say('user', words)], previous_response_id: previous }),
  response: {
    id,
    output: reply && [
      {
        type: 'message',
        id: `m${id}`,
        role: 'assistant',
        content: [{ type: 'output_text', text: reply, annotations: [] }],
      },
    ],
  },
});
const whole = (firstReply) =>
  responses({
    input: [
      say('user', 'One'),
      say('assistant', firstReply),
      say('user', prose('two', 20)),
      say('assistant', 'B'),
      say('user', 'Three'),
    ],
  });

test('deltas are rebuilt from stored responses, so a whole history can be compared with them', () => {
  const deltas = [delta('r1', undefined, 'One', 'A'), delta('r2', 'r1', prose('two', 20), 'B')];
  expect(last([...deltas, whole('A')])).toMatchObject({ parent: 2, verdict: 'hit', mismatch: null });
  expect(last([...deltas, whole('Z')])).toMatchObject({
    parent: 2,
    verdict: 'miss',
    mismatch: { path: 'input[1].content' },
  });
});

test('a reply that was not captured is said to be missing, and is no mismatch later', () => {
  const { turns } = analyse([delta('r1', undefined, 'One'), delta('r2', 'r1', prose('two', 20)), whole('A')]);
  expect(turns[1].notes.join()).toContain('was not captured');
  expect(turns[2]).toMatchObject({ parent: 2, verdict: 'hit', mismatch: null });
});

test('a message thread inherits tools and system prompt', () => {
  const next = {
    model: 'claude-sonnet-4-6',
    thread: { type: 'continue', previous_message_id: 'm1' },
    messages: claude().messages,
  };
  const { turns } = analyse([
    { request: claude({ thread: { type: 'create' } }), response: { id: 'm1', content: [] } },
    next,
  ]);
  expect(turns[1]).toMatchObject({ parent: 1, verdict: 'hit', mismatch: null, epoch: turns[0].epoch });
});

test('a question that resembles a worked example does not continue the question before', () => {
  const ask = (word) =>
    claude({
      messages: [user('Put into French: good morning'), assistant('Bonjour'), user(`Put into French: good ${word}`)],
    });
  expect(parents([ask('night'), ask('luck')])).toEqual([null, null]);
});

const call = (step, id) => ({ type: 'tool_use', id, name: 'find_order', input: { id: `${step}` } });
const step = (n, id) => [
  assistant(call(n, id)),
  user({ type: 'tool_result', tool_use_id: id, content: prose(`step ${n}`, 20) }),
];

test('call ids that are made up for each request do not hide the parent', () => {
  const request = (n) =>
    claude({ messages: [user('Go.'), ...[1, 2, 3].slice(0, n).flatMap((k) => step(k, `call_${n}${k}`))] });
  const { turns } = analyse([0, 1, 2, 3].map(request));
  expect(turns.map(({ parent }) => parent)).toEqual([null, 1, 2, 3]);
  expect(turns[3]).toMatchObject({ verdict: 'miss', cause: 'history-rewritten' });
});

test('a pruned Gemini result, which has no id, does not hide the parent', () => {
  const steps = (n) =>
    [1, 2, 3].slice(0, n).flatMap((k) => [
      { role: 'model', parts: [{ functionCall: { name: 'read', args: { page: k } } }] },
      {
        role: 'user',
        parts: [{ functionResponse: { name: 'read', response: { text: k < n ? '' : prose('page', 20) } } }],
      },
    ]);
  expect(
    parents([0, 1, 2, 3].map((n) => ({ contents: [{ role: 'user', parts: [{ text: 'Go.' }] }, ...steps(n)] }))),
  ).toEqual([null, 1, 2, 3]);
});

test('a summary appended to the system prompt is a reset', () => {
  const system = `${RULES}\nSummary of the conversation so far: the parcel is late.`;
  const after = [5, 6].map((n) => claude({ system, messages: history(n).slice(6) }));
  const { turns, findings } = analyse([...conversation(4), ...after]);
  expect(turns.slice(4).map(({ verdict }) => verdict)).toEqual(['reset', 'hit']);
  expect(findings).toEqual([]);
});

test('a summary that is rewritten for every request is a reset once, and then a miss', () => {
  const rolling = (n) =>
    claude({ messages: [user(`Summary: ${prose('abcdefg'[n], 3)}`), assistant('Noted.'), ...history(n).slice(-5)] });
  const { turns } = analyse([...conversation(3), ...[4, 5, 6].map(rolling)]);
  expect(turns.slice(3).map(({ verdict }) => verdict)).toEqual(['reset', 'miss', 'miss']);
});

test('a new conversation that asks for a summary is no reset', () => {
  const asking = claude({ messages: [user('Look at my order history and give me a short summary.')] });
  expect(last([...conversation(2), asking])).toMatchObject({ verdict: 'first', parent: null });
});

test('deltas whose responses were not logged are no separate questions', () => {
  const bare = [delta('', undefined, 'One'), delta('', 'r1', 'Two')].map(({ request }) => request);
  expect(analyse(bare).findings).toEqual([]);
});

test.each([
  ['gpt-4.1', { verdict: 'hit', mismatch: null }],
  ['gpt-5.6-terra', { verdict: 'miss', cause: 'history-rewritten' }],
])('a scratchpad that grows in one message continues its parent on %s', (model, result) => {
  const step = (n) => responses({ model, messages: [user(prose('scratch', 20 * n))] });
  expect(last([step(1), step(2), step(3)])).toMatchObject({ parent: 2, ...result });
});

test('a chat whose tools are reordered goes on from its own turn, and not from a like chat that has ended', () => {
  const filler = prose('data', 20);
  const chat = (title, toolsOf) =>
    conversation(4, (n) => ({
      tools: toolsOf(n),
      messages: Array.from({ length: 2 * n - 1 }, (_, i) =>
        i % 2 ? assistant(`ok ${i}`) : user(i ? `${title} step ${i} ${filler}` : title),
      ),
    }));
  const log = [...chat('Beta', () => TOOLS).slice(0, 3), ...chat('Delta', (n) => (n % 2 ? TOOLS.toReversed() : TOOLS))];
  expect(analyse(log).turns.map(({ parent }) => parent)).toEqual([null, 1, 2, null, 4, 5, 6]);
});

test('a continuation that is logged after the full history was resent gives what it gives in order', () => {
  const [first, second] = [prose('first', 30), prose('second', 90)].map((content) => ({ role: 'user', content }));
  const replied = (content) => ({ role: 'assistant', content });
  const request = (more) => ({ model: 'gpt-4.1', instructions: RULES, ...more });
  const [a, b, c] = exchanges([
    { request: request({ input: [first] }), response: { id: 'a' } },
    { request: request({ input: [second], previous_response_id: 'a' }), response: { id: 'b' } },
    request({ input: [first, replied('One'), second, replied('Two'), { role: 'user', content: 'And now?' }] }),
  ]);
  const followed = new Session();
  for (const exchange of [a, c, b]) {
    followed.add(exchange);
    followed.turns();
  }
  expect(followed.turns().map(({ verdict }) => verdict)).toEqual(['first', 'hit', 'hit']);
});
