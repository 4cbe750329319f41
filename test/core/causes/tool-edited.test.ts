import { expect, test } from 'vitest';
import { analyse, assistant, claude, conversation, history, last, tool, TOOLS, user } from '../builder';

test('names the tool and the words', () => {
  const turn = last(
    conversation(2, (n) => ({
      tools: [tool('refund', { description: n === 1 ? 'Refunds an order.' : 'Refunds a parcel.' })],
    })),
  );
  expect(turn).toMatchObject({ cause: 'tool-edited', mismatch: { path: 'tools[0].description', offset: 9 } });
  expect(turn.message).toBe('The description of tool refund changed: “an order.” became “a parcel.”.');
});

test('a deferred tool loses only what follows the place where it was loaded', () => {
  const search = [
    assistant({ type: 'tool_use', id: 't1', name: 'find_order', input: {} }),
    user({ type: 'tool_result', tool_use_id: 't1', content: [{ type: 'tool_reference', tool_name: 'late' }] }),
  ];
  const request = (messages, description) =>
    claude({ messages, tools: [...TOOLS, tool('late', { defer_loading: true, description })] });
  const [first] = history(1);
  const { turns } = analyse([
    request([first], 'Old words.'),
    request([first, ...search], 'Old words.'),
    request([first, ...search, ...history(2).slice(1)], 'New words.'),
  ]);
  expect(turns[2]).toMatchObject({
    parent: 2,
    cause: 'tool-edited',
    mismatch: { layer: 'messages', path: 'tools[3].description' },
  });
  expect(turns[2].message).toContain('it is loaded on demand');
  expect(turns[2].tokens.predictedRead).toBe(turns[0].tokens.prompt);
});
