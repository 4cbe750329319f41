// Requests that look like one conversation and are not.
import { expect, test } from 'vitest';
import { analyse, assistant, chat, claude, conversation, history, marked, prose, RULES, tool, user } from '../builder';

const parentsOf = (log) => {
  const { turns, findings } = analyse(log);
  return [turns.map(({ parent }) => parent), findings.map(({ turns }) => turns)];
};
const trailed = (n) => ({
  ...claude(),
  messages: [...marked(history(n)), user(`<system-reminder>${n}</system-reminder>`)],
});

test('a rerun with a trailing reminder continues itself, and not the faulty run', () => {
  const faulty = conversation(3, (n) => ({ system: `Time: 09:00:0${n}\n${RULES}` }));
  expect(parentsOf([...faulty, ...[1, 2, 3].map(trailed)])).toEqual([[null, 1, 2, null, 4, 5], [[2, 3]]]);
});

test('separate questions that are asked again later are no retries', () => {
  const run = ['boot', 'coat'].map((topic) => claude({ messages: history(1, topic) }));
  expect(parentsOf([...run, { request: run[0], after: 900 }, run[1]])).toEqual([[null, null, null, null], []]);
});

test('agents on two APIs with one opening question stay apart', () => {
  const other = (n) =>
    chat({
      model: 'claude-sonnet-4-6',
      system: prose('audit', 150),
      messages: history(n),
      tools: claude().tools.map((one) => ({ type: 'function', function: one })),
    });
  expect(parentsOf([claude(), other(2)])).toEqual([[null, null], []]);
});

test('a survey of models switches none, though its logger appends each reply', () => {
  const ask = (model, i) => chat({ model, messages: [...history(1), ...(i ? [assistant(`${model} says so.`)] : [])] });
  expect(parentsOf(['gpt-4.1', 'gpt-4o', 'grok-4.7'].map(ask))).toEqual([[null, null, null], []]);
});

test.each([
  [
    'by a transfer call',
    `${RULES}\nHandle refunds.`,
    [
      assistant({ type: 'tool_use', id: 'c', name: 'transfer_to_refunds', input: {} }),
      user({ type: 'tool_result', tool_use_id: 'c', content: 'Done.' }),
    ],
  ],
  ['by the program', `Handle refunds.\n${prose('refund', 150)}`, history(3).slice(3)],
])('a hand-off %s is no fault', (_, system, added) => {
  const taken = [...history(2), ...added];
  const specialist = (messages) => claude({ system, tools: [tool('pay_back')], messages });
  const log = [...conversation(2), specialist(taken), specialist([...taken, assistant('Paid.'), user('Thanks.')])];
  expect(parentsOf(log)).toEqual([[null, 1, null, 3], []]);
});

test('retrieved text that fills most of the system prompt is no hand-off', () => {
  const log = conversation(2, (n) => ({ system: `You are a guide.\n${prose(['boot', 'coat'][n - 1], 150)}` }));
  expect(parentsOf(log)).toEqual([[null, 1], [[2]]]);
});

test('a question that was asked before, and has lost its reminder, still shows its parent', () => {
  const request = (n) => {
    const messages = Array.from({ length: n }, (_, i) => [assistant(`Step ${i}.`), user('Go on.')])
      .flat()
      .slice(1);
    return chat({ messages: messages.with(-1, user(`Go on.\n\n<system-reminder>${n}</system-reminder>`)) });
  };
  expect(parentsOf([1, 2, 3, 4].map(request))).toEqual([[null, 1, 2, 3], []]);
});

test.each([
  ['its own system prompt', { system: 'You take notes.', tools: undefined }],
  ["the chat's system prompt and tools", {}],
])('a side call with %s that quotes the chat is not its parent', (_, own) => {
  const notes = (n) => {
    const said = history(n + 1)
      .slice(-3, -1)
      .map(({ content }) => content[0].text);
    return claude({ ...own, messages: [user(`List the lasting facts.\n${said.join('\n')}`)] });
  };
  const [first, second, third] = conversation(3, (n) => ({ messages: history(n) }));
  const withContext = { ...first, messages: marked([user(`Context: none.\n${history(1)[0].content[0].text}`)]) };
  expect(parentsOf([withContext, notes(1), second, notes(2), third])[0]).toEqual([null, null, 1, null, 3]);
});
