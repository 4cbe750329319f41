import { expect, test } from 'vitest';
import { savingOf } from '../../../src/core/whatif/whatif';
import { chat, claude, conversation, history, prose, tool, TOOLS, user } from '../builder';
import { replayed } from '../whatif/figures';

const paced = (requests, pause) => requests.map((request, i) => ({ request, after: pause(i) }));
const switching = (from, to) => conversation(8, (n) => ({ model: n <= 2 ? from : to }));
const summary = (model, count) => [
  ...conversation(count, () => ({ model: 'gpt-4o' }), chat),
  chat({
    model,
    system: 'You write summaries.',
    messages: [...history(count + 1).slice(0, -1), user('Summarise this.')],
  }),
];
const late = (lines) =>
  conversation(
    30,
    (n) => ({
      model: 'gpt-4o',
      tools: [...TOOLS, ...(n === 30 ? [tool('deploy', { description: prose('deploy', lines) })] : [])],
    }),
    chat,
  );
const unmarked = conversation(4, () => ({ mark: {} }), claude);

test.each([
  [
    /^Stay on one model/,
    switching('claude-sonnet-4-6', 'claude-opus-4-8'),
    switching('claude-opus-4-8', 'claude-haiku-5-5'),
  ],
  [/^Send the conversation's own model/, summary('gpt-4o', 12), summary('gpt-4o-mini', 12)],
  [/^Send the same tools/, late(2), late(200)],
  [/^Mark the end/, paced(unmarked, () => 10), paced(unmarked, () => 900)],
  [
    /^Ask for the lifetime of 1 h/,
    paced(conversation(5), () => 600),
    paced(conversation(8), (i) => (i === 1 ? 600 : 10)),
  ],
])('%s is advised only where the replay shows a saving', (usual, paying, losing) => {
  const outcome = (log) => {
    const result = replayed(log);
    const [{ id, cure }] = result.findings;
    return [usual.test(cure), savingOf(result, id).savedUsd > 0];
  };
  expect(outcome(paying)).toEqual([true, true]);
  expect(outcome(losing)).toEqual([false, false]);
});
