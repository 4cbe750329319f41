import { expect, test } from 'vitest';
import { analyse, assistant, claude, conversation, history, last, MARK, prose, text, user } from '../builder';

test('an old message is replaced', () => {
  const turn = last(conversation(4, (n) => ({ messages: n < 4 ? history(n) : history(4).with(2, user('[cleared]')) })));
  expect(turn).toMatchObject({
    parent: 3,
    cause: 'history-rewritten',
    mismatch: { path: 'messages[2].content[0].text', offset: 0 },
  });
});

const thinking = { type: 'thinking', thinking: 'Look it up.', signature: 's' };
const loop = [
  ...history(1),
  assistant(thinking, { type: 'tool_use', id: 't1', name: 'find_order', input: {} }),
  user({ type: 'tool_result', tool_use_id: 't1', content: prose('order', 30) }),
];
const toolLoopThenQuestion = (more) =>
  [history(1), loop, [...loop, ...history(2).slice(1)]].map((messages) => claude({ messages, ...more }));

test('older models drop thinking at a new user turn, with no difference in the text', () => {
  expect(last(toolLoopThenQuestion({ model: 'claude-sonnet-4-5' }))).toMatchObject({
    verdict: 'miss',
    cause: 'history-rewritten',
    mismatch: null,
  });
});

test('newer models keep it, and so do older ones that are told to', () => {
  const context_management = { edits: [{ type: 'clear_thinking_20251015', keep: 'all' }] };
  expect(last(toolLoopThenQuestion({})).verdict).toBe('hit');
  expect(last(toolLoopThenQuestion({ model: 'claude-sonnet-4-5', context_management })).verdict).toBe('hit');
});

const round = (ids, order = ids) => [
  ...history(1),
  assistant(...ids.map((id) => ({ type: 'tool_use', id, name: 'refund', input: {} }))),
  user(...order.map((id) => ({ type: 'tool_result', tool_use_id: id, content: prose('log', 20) }))),
];
const findingsAfter = (before, after) =>
  analyse([claude({ messages: before }), claude({ messages: [...after, assistant('Done.'), user('Thanks.')] })])
    .findings;

test.each([[['b', 'a', 'c']], [['c', 'b', 'a']], [['b', 'c', 'a']]])(
  'results in the order %j were not removed',
  (order) => {
    expect(findingsAfter(round(['a', 'b', 'c'], order), round(['a', 'b', 'c']))).toMatchObject([
      { title: 'Tool results in another order', cure: expect.stringContaining('order of the calls') },
    ]);
  },
);

test('a new call id is one fault, and no value for a reminder', () => {
  expect(findingsAfter(round(['call_1a2b3c']), round(['call_9f8e7d']))).toMatchObject([
    { title: 'Tool call ids change', cure: expect.stringContaining('replay the same id') },
  ]);
});

test('text ahead of the history should go after it', () => {
  const log = conversation(3, (n) => ({ messages: [user(prose(['boot', 'coat', 'lamp'][n - 1], 9)), ...history(n)] }));
  expect(analyse(log).findings).toMatchObject([{ turns: [2, 3], cure: expect.stringContaining('after the history') }]);
});

const NOTE = user('Answer in the voice of the shopkeeper, and keep it short.');

test.each([
  ['four messages from the end', (messages) => messages.toSpliced(-4, 0, NOTE)],
  ['two messages from the end', (messages) => messages.toSpliced(-2, 0, NOTE)],
  ['with a reply, before the question', (messages) => messages.toSpliced(-1, 0, NOTE, assistant('Understood.'))],
])('an instruction that stands %s moves, and nothing is trimmed', (_, withNote) => {
  const { findings } = analyse(conversation(4, (n) => ({ messages: withNote(history(n + 2)) })));
  expect(findings).toMatchObject([{ title: 'Instruction moves through the history', turns: [2, 3, 4] }]);
});

test.each([
  ['comes again further on', 2],
  ['is gone', -1],
])('a blank block that carries a marker leaves, and %s', (_, place) => {
  const withBlank = (messages, at) =>
    messages.map((one, i) => (i === at ? { ...one, content: [...one.content, { ...text(' '), ...MARK }] } : one));
  const { findings } = analyse([0, place].map((at, i) => claude({ messages: withBlank(history(i + 3), at) })));
  expect(findings).toMatchObject([
    { title: 'Blank block comes and goes', cure: expect.stringContaining('real block') },
  ]);
});
