import { expect, test } from 'vitest';
import { promptText } from '../../../src/core/view/block-text';
import { blockChunks, diffView } from '../../../src/core/view/diff-view';
import { withInvisiblesShown } from '../../../src/core/view/labels';
import { costliestTurn, pairOf } from '../../../src/core/view/pair';
import { billed, conversation, history, prose, RULES, sessionOf, tool, TOOLS } from '../builder';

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
  const viewAfter = (later) => diffView(pairOf(sessionOf([first, later]), 2));
  expect(viewAfter(second).respelled.count).toBe(0);
  const messages = second.messages.with(0, { role: 'user', content: second.messages[0].content[0].text });
  expect(viewAfter({ ...second, messages })).toMatchObject({
    mismatch: null,
    respelled: { count: 1, blocks: [{ path: 'messages[0].content', how: expect.stringContaining('as a string') }] },
  });
});

const viewOf = (requests, turn, against?) => diffView(pairOf(sessionOf(requests), turn, against));
const timed = (requests, minutes) =>
  requests.map((request, i) => ({ request, time: Date.UTC(2026, 4, 1, 9, i * minutes) }));

test('two turns that are compared keep their times, and do not expire', () => {
  const view = viewOf(timed(conversation(3), 4), 3, 1);
  expect(view).toMatchObject({ verdict: 'hit', faults: [] });
  expect(view.notes).toEqual([expect.stringMatching(/right after turn 1\. They were really sent 8 min apart\.$/)]);
});

test('between two models, a short prompt is not the cause', () => {
  const short = { model: 'claude-haiku-4-5', tools: [], system: 'Name this chat.' };
  const view = viewOf(
    conversation(3, (n) => (n === 1 ? short : {})),
    3,
    1,
  );
  expect(view.faults[0].cause).toBe('model-changed');
  expect(view.faults.map(({ cause }) => cause)).not.toContain('below-minimum');
});

test('two turns of a transcript keep their billed sizes, and get a verdict only for what it shows', () => {
  const row = (id, follows, model, prompt) => ({
    request: { model },
    response: billed(0, prompt),
    missing: ['tools', 'system', 'messages'],
    id,
    follows,
  });
  const [opus, sonnet] = ['claude-opus-4-6', 'claude-sonnet-4-6'];
  const rows = [
    row('a', undefined, opus, 9000),
    row('b', 'a', opus, 9500),
    row('c', 'b', opus, 9900),
    row('d', 'c', sonnet, 9990),
  ];
  expect(viewOf(rows, 3, 1)).toMatchObject({ verdict: 'unknown', faults: [] });
  expect(viewOf(rows, 4, 1)).toMatchObject({
    faults: [{ cause: 'model-changed' }],
    bar: { lost: expect.closeTo(9000, -2), total: expect.closeTo(9990, -2) },
  });
});

test('the default is where the costliest finding cost the most, and not the first miss', () => {
  const session = sessionOf(
    conversation(5, (n) => ({
      system: `${RULES}\nTime: 09:${n < 4 ? 10 : 10 + n}`,
      messages: n === 1 ? [{ ...history(1)[0], content: 'Another question' }] : history(n),
    })),
  );
  expect(costliestTurn(session.turns(), session.findings())).toBe(5);
});

test.each([
  ['System prompt › Opening lines', (n) => ({ system: `Time: 09:1${n}\n\n# Rules\n${RULES}` })],
  ['System prompt › Status', (n) => ({ system: `# Rules\n${RULES}\n\n# Status\nStep ${n}` })],
  ['Tools › late › description', (n) => ({ tools: [...TOOLS, tool('late', { description: `Take ${n}` })] })],
  ['Request › model', (n) => ({ model: `claude-sonnet-4-${4 + n}` })],
])('the mismatch is placed at %s', (place, changes) => {
  expect(viewOf(conversation(2, changes), 2).place).toBe(place);
});

test('the provider’s preamble is no part of the first tool', () => {
  const [tools] = viewOf(conversation(2), 2).layers;
  expect(tools.preamble).toBeGreaterThan(400);
  expect(tools.blocks[0]).toMatchObject({ start: tools.preamble, tokens: expect.closeTo(tools.blocks[1].tokens, -2) });
});

test.each([
  ['🇩🇪🇫🇷', '🇩🇪🇫🇮', '🇫🇷', '🇫🇮'],
  ['👩‍👩‍👧', '👩‍👩‍👦', '👩‍👩‍👧', '👩‍👩‍👦'],
  ['👍🏻', '👍🏿', '👍🏻', '👍🏿'],
  ['🏴󠁧󠁢󠁳󠁣󠁴󠁿', '🏴󠁧󠁢󠁷󠁬󠁳󠁿', '🏴󠁧󠁢󠁳󠁣󠁴󠁿', '🏴󠁧󠁢󠁷󠁬󠁳󠁿'],
])('%s and %s are not cut apart', (before, after, ...changed) => {
  const view = viewOf(
    conversation(2, (n) => ({ system: `${RULES}\nMood:\n${n === 1 ? before : after}` })),
    2,
  );
  const change = view.layers[1].blocks[0].chunks.find((chunk) => 'before' in chunk);
  const firsts = [change.before, change.after].map((side) => withInvisiblesShown(side.find(({ first }) => first).text));
  expect(firsts).toEqual(changed);
  for (const whole of changed) expect(view.headline).toContain(whole);
});

test('a preview shows what a call and its result say, and not their ids', () => {
  const contents = [
    { role: 'user', parts: [{ text: 'Tide?' }] },
    { role: 'model', parts: [{ functionCall: { id: 'c1', name: 'tide', args: { port: 'Leith' } } }] },
    { role: 'user', parts: [{ functionResponse: { id: 'c1', name: 'tide', response: { level: 'high' } } }] },
  ];
  const { blocks } = viewOf([{ model: 'gemini-2.5-pro', contents }], 1).layers[2];
  expect(blocks.map(({ label, preview }) => `${label} ${preview}`)).toEqual([
    'User Tide?',
    'Tool call: tide {"port":"Leith"}',
    'Result: tide {"level":"high"}',
  ]);
});
