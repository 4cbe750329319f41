import { describe, expect, test } from 'vitest';
import {
  analyse,
  assistant,
  cached,
  chat,
  claude,
  conversation,
  history,
  last,
  marked,
  prose,
  responses,
  sent,
  user,
} from '../builder';

const REMINDER = '<system-reminder>Plan mode is on.</system-reminder>';
const newest = (n, change) => ({ messages: history(n).with(-1, change(history(n).at(-1).content[0].text)) });

test.each([
  ['a block of its own', (question) => user(question, REMINDER)],
  ['a block before the question', (question) => user(REMINDER, question)],
  ['the end of the question', (question) => user(`${question}\n\n${REMINDER}`)],
  ['untagged context before the question', (question) => user(`Context: the shop closes early today.\n${question}`)],
])('a reminder as %s', (_, change) => {
  const { turns, findings } = analyse(conversation(3, (n) => newest(n, change)));
  expect(turns.map(({ parent }) => parent)).toEqual([null, 1, 2]);
  expect(findings).toMatchObject([{ cause: 'reminder-dropped', turns: [2, 3] }]);
});

test('one that comes after the breakpoint is a mismatch but no miss', () => {
  const request = (n) => ({ ...claude(), messages: [...marked(history(n)), user(REMINDER)] });
  expect(last([request(1), request(2)])).toMatchObject({
    verdict: 'hit',
    cause: null,
    mismatch: { path: 'messages[1].content[0]' },
  });
});

test('a note on the newest tool result is a reminder, but pruned output is not', () => {
  const withResult = (content) => [
    ...history(1),
    assistant({ type: 'tool_use', id: 'c1', name: 'refund', input: {} }),
    user({ type: 'tool_result', tool_use_id: 'c1', content }),
  ];
  const next = claude({ messages: [...withResult('Done.'), assistant('It is done.'), user('Thanks.')] });
  const cause = (end) => last([claude({ messages: withResult(`Done.\n${end}`) }), next]).cause;
  expect([cause('[7 steps left]'), cause(prose('log', 20))]).toEqual(['reminder-dropped', 'history-rewritten']);
});

describe('a trailing reminder', () => {
  const status = (n) => `<system-reminder>\n${prose(`status ${n}`, 30)}\n</system-reminder>`;
  const verdicts = (requests) => {
    const { turns, findings } = analyse(requests);
    return [...turns.map(({ verdict }) => verdict), ...findings.map(({ title }) => title)].join();
  };
  const steps = (n, step) => Array.from({ length: n }, (_, i) => step(`c${i}`)).flat();
  const appended = (model) =>
    conversation(3, (n) => ({ model, ...newest(n, (question) => user(`${question}\n\n${status(n)}`)) }), chat);

  test('costs only itself on an automatic cache, at the end of a question or of a tool result', () => {
    expect(verdicts(appended('gpt-4.1'))).toBe('first,hit,hit');
    const step = (id) => [
      { role: 'assistant', tool_calls: [{ id, type: 'function', function: { name: 'find', arguments: '{}' } }] },
      { role: 'tool', tool_call_id: id, content: prose(id, 40) },
    ];
    const request = (n) => {
      const messages = [...history(1), ...steps(n, step)];
      const result = messages.at(-1);
      return chat({ messages: messages.with(-1, { ...result, content: `${result.content}\n\n${status(n)}` }) });
    };
    expect(verdicts([1, 2, 3].map(request))).toBe('first,hit,hit');
  });

  test('is not blamed for a miss that it did not cause', () => {
    const bills = [cached(3000, 0), cached(3300, 0)].map((response) => ({ response }));
    expect(last(sent(appended('gpt-4.1').slice(0, 2), ...bills))).toMatchObject({
      cause: 'unexplained',
      hiddenCauses: [],
    });
  });

  test('on DeepSeek loses the second request, and then a turn each time', () => {
    const { turns, findings } = analyse(appended('deepseek-flash'));
    expect(findings).toMatchObject([{ cause: 'reminder-dropped', turns: [2, 3] }]);
    expect(turns[1].tokens.predictedRead).toBe(0);
    const healthy = conversation(3, () => ({ model: 'deepseek-flash' }), chat);
    expect(turns[2].tokens.predictedRead).toBe(analyse(healthy).turns[1].tokens.predictedRead);
    expect(verdicts(healthy)).toBe('first,hit,hit');
  });

  test('on GPT-5.6 needs a mark on the last real part', () => {
    const request = (mark) => (n) => {
      const { input, ...rest } = responses({ messages: history(n) });
      const part = { type: 'input_text', text: input.at(-1).content, ...mark };
      return { ...rest, input: [...input.with(-1, user(part)), user(status(n))] };
    };
    expect(verdicts([1, 2].map(request({ prompt_cache_breakpoint: { mode: 'explicit' } })))).toBe('first,hit');
    expect(verdicts([1, 2].map(request({})))).toBe('first,miss,Reminder sent but not stored');
  });

  test.each([
    ['claude-opus-5-5', ',Reminder taken from under thinking'],
    ['claude-sonnet-4-5', ',Reminder makes the model lose its reasoning'],
    ['claude-sonnet-4-6', ''],
  ])('in a tool loop with thinking on %s', (model, title) => {
    const step = (id) => [
      assistant({ type: 'thinking', thinking: id, signature: id }, { type: 'tool_use', id, name: 'refund', input: {} }),
      user({ type: 'tool_result', tool_use_id: id, content: 'Done.' }),
    ];
    const request = (n) => ({
      ...claude({ model }),
      messages: [...marked([...history(1), ...steps(n, step)]), user(REMINDER)],
    });
    expect(verdicts([1, 2].map(request))).toBe(`first,hit${title}`);
  });

  test('as a user message after a tool result drops the reasoning items before GPT-5.6', () => {
    const step = (id) => [
      { type: 'reasoning', encrypted_content: id },
      { type: 'function_call', call_id: id, name: 'refund', arguments: '{}' },
      { type: 'function_call_output', call_id: id, output: 'Done.' },
    ];
    const request = (n) => responses({ model: 'gpt-5.4', input: [...history(1), ...steps(n, step), user(REMINDER)] });
    expect(verdicts([1, 2].map(request))).toBe('first,hit,Reminder makes the model lose its reasoning');
  });
});

test.each([chat, claude])('the same long document with each newest question is lost each time', (request) => {
  const log = conversation(3, (n) => newest(n, (question) => user(`${prose('handbook', 400)}\n${question}`)), request);
  const { findings } = analyse(log);
  expect(findings).toMatchObject([{ cause: 'reminder-dropped', turns: [2, 3], cure: expect.stringContaining('once') }]);
  expect(findings[0].lost).toBeGreaterThan(2 * 4000);
});

test('a long reminder that is the same each time is stored once', () => {
  const skills = `<system-reminder>${prose('skill', 60)}</system-reminder>`;
  const { findings } = analyse(conversation(3, (n) => ({ messages: [...history(n), user(skills)] })));
  expect(findings).toMatchObject([{ cure: expect.stringContaining('where it was first sent') }]);
});
