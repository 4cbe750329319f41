import { expect, test } from 'vitest';
import { conversation, last, tool, TOOLS } from '../builder';

test('the same tools in another order', () => {
  const turn = last(conversation(2, (n) => ({ tools: n === 1 ? TOOLS : TOOLS.toReversed() })));
  expect(turn).toMatchObject({ cause: 'tools-reordered', hiddenCauses: [] });
  expect(turn.mismatch.path).toBe('tools[0]');
});

test('an added tool is listed beside the order, since sorting does not cure it', () => {
  const turn = last(conversation(2, (n) => ({ tools: n === 1 ? TOOLS : [...TOOLS.toReversed(), tool('late')] })));
  expect(turn).toMatchObject({ cause: 'tools-reordered', hiddenCauses: ['tool-set-changed'] });
});
