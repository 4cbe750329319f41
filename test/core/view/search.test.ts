import { expect, test } from 'vitest';
import { blocksWith } from '../../../src/core/view/diff-view';
import { pairOf } from '../../../src/core/view/pair';
import { describeSighting, excerptAround, sightingsOf } from '../../../src/core/view/search';
import { assistant, conversation, RULES, sessionOf, user } from '../builder';

const SAID = ['Hello', 'Hi', 'Use code SAVE(10)+', 'Done', 'Was save(10)+ used?', 'Yes', 'Bye'];
const session = sessionOf(
  conversation(4, (n) => ({
    system: `${RULES}\nStep ${n}${n === 2 || n === 3 ? '\nPlan\n  first.' : ''}`,
    messages: SAID.slice(0, 2 * n - 1).map((words, i) => (i % 2 ? assistant : user)(words)),
  })),
);
const found = (text) => sightingsOf(text, session.turns()).map((one) => `${one.turn.n} ${describeSighting(one)}`);

test('a text is found where it comes and goes, and not on each turn that sends it again', () => {
  expect(found('plan first')).toEqual(['2 first appears in system text', '4 disappears from system text']);
  expect(found('find_order')).toEqual(['1 first appears in the tool find_order']);
  expect(found('no such words')).toEqual([]);
});

test('signs are taken literally, and a further message with the text counts', () => {
  expect(found('save(10)+')).toEqual(['2 first appears in a user message', '3 appears again in a user message']);
  expect(found('.*')).toEqual([]);
});

test('the excerpt shows the match, however deep in its block', () => {
  const [{ block }] = sightingsOf('plan first', session.turns());
  expect(excerptAround('plan first', block)).toMatch(/^….*Step 2 Plan first\.$/);
});

test('in a diff, the block that brings a text comes before those that repeat it', () => {
  expect(blocksWith(pairOf(session, 3), 'save(10)+')).toEqual([8, 6]);
});
