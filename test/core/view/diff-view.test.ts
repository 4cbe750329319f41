import { expect, test } from 'vitest';
import { promptText } from '../../../src/core/view/blocks';
import { blockChunks, diffView } from '../../../src/core/view/diff-view';
import { pairOf } from '../../../src/core/view/pair';
import { conversation, history, prose, RULES, sessionOf, tool, TOOLS } from '../builder';

const statuses = (view) => view.layers.map(({ blocks }) => blocks.map(({ status }) => status).join(' '));

test('an inserted tool is one added block, and what follows is the same but lost', () => {
  const view = diffView(
    pairOf(sessionOf(conversation(2, (n) => ({ tools: n === 1 ? TOOLS : TOOLS.toSpliced(1, 0, tool('late')) }))), 2),
  );
  expect(statuses(view)).toEqual(['lost added lost lost', 'lost', 'lost new new']);
  expect(view.layers[0].blocks[1]).toMatchObject({ isFirst: true, label: 'late', start: view.bar.mismatch });
});

test('added tools are no part of the loss, however large they are', () => {
  const late = tool('late', { description: prose('late', 200) });
  const view = diffView(pairOf(sessionOf(conversation(2, (n) => ({ tools: n === 1 ? TOOLS : [...TOOLS, late] }))), 2));
  const added = view.layers[0].blocks[3];
  expect(statuses(view)).toEqual(['lost lost lost added', 'lost', 'lost new new']);
  expect(view.bar.lostSpans).toEqual([
    [0, added.start],
    [added.start + added.tokens, expect.closeTo(view.bar.lost + added.tokens, -1)],
  ]);
});

test('dropped messages are removed blocks, and the head is still read', () => {
  const view = diffView(pairOf(sessionOf(conversation(3, (n) => ({ messages: history(n).slice(-3) }))), 3));
  expect(statuses(view)).toEqual(['read read read', 'read', 'removed removed lost new new']);
  expect(view.bar.breakpoints).toEqual([view.bar.read, view.bar.total]);
});

test('any two turns can be compared, as if one had followed the other', () => {
  const session = sessionOf(conversation(3, (n) => ({ system: `${RULES}\nStep ${n}` })));
  const pair = pairOf(session, 3, 1);
  expect(diffView(pair)).toMatchObject({
    turn: 3,
    against: 1,
    isSupposed: true,
    verdict: 'miss',
    mismatch: { before: '1', after: '3' },
  });
  expect(blockChunks(pair, [0])[0]).toMatchObject([{ equal: expect.stringContaining('name: find_order') }]);
  expect(promptText(pair.later.prompt)).toContain('Step 3');
  expect(() => pairOf(session, 4)).toThrow('There is no turn 4');
});

test('a tool in another place has moved, and is neither added nor removed', () => {
  const view = diffView(
    pairOf(sessionOf(conversation(2, (n) => ({ tools: n === 1 ? TOOLS : [...TOOLS.slice(1), TOOLS[0]] }))), 2),
  );
  expect(statuses(view)[0]).toBe('left lost lost arrived');
  expect(view.layers[0].summary).toMatch(/^1 tool moved; /);
});

test('a log without messages shows no blocks and no breakpoints', () => {
  const row = (id, follows) => ({
    request: { model: 'claude-opus-4-6' },
    missing: ['tools', 'system', 'messages'],
    id,
    follows,
  });
  const view = diffView(pairOf(sessionOf([row('a'), row('b', 'a')]), 2));
  expect([statuses(view), view.bar.breakpoints]).toEqual([['', '', ''], []]);
});

test('what the comparison ignores is listed apart, but not a marker that moved', () => {
  const [first, second] = conversation(2);
  const viewOf = (later) => diffView(pairOf(sessionOf([first, later]), 2));
  expect(viewOf(second).respelled.count).toBe(0);
  const messages = second.messages.with(0, { role: 'user', content: second.messages[0].content[0].text });
  expect(viewOf({ ...second, messages })).toMatchObject({
    mismatch: null,
    respelled: { count: 1, blocks: [{ path: 'messages[0].content', how: expect.stringContaining('as a string') }] },
  });
});
