import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { mapOf } from '../../../src/core/view/map';
import { mapAnswers } from '../../../src/core/view/map-answers';
import { addPieces, NO_PIECE, piecesUpTo } from '../../../src/core/view/map-pieces';
import { isNote, missFrom, notesOf, rowsOf, shownTurns } from '../../../src/core/view/map-rows';
import { mapReportOf } from '../../../src/core/view/map-report';
import { scopeTo } from '../../../src/core/view/scope';
import { reportAnswers } from '../../../webview/report/answers';
import { assistant, claude, conversation, history, prose, RULES, sent, sessionOf, tool, TOOLS, user } from '../builder';

const NO_FILTER = { text: '', found: [], isOnlyMisses: false };

function mapFor(items) {
  const session = sessionOf(items);
  const findings = session.findings();
  const scope = scopeTo(null, session.turns(), findings);
  return { view: mapOf(session.turns(), scope), answers: mapAnswers(session, scope) };
}

/** Each row as the numbers of its turns, and each line as its words. */
function linesOf(view, filter = {}, isOpen = false) {
  const turns = shownTurns(view, { ...NO_FILTER, ...filter });
  return rowsOf(turns, notesOf(view, turns), () => isOpen).map((row) =>
    isNote(row) ? [row.title, row.detail, row.misses.length].join('|') : row.turns.map(({ n }) => n).join(),
  );
}

/** The name of the part that holds a token. */
function partAt({ parts, turns: [{ head }] }, token) {
  let end = 0;
  for (const [part, tokens] of head) {
    end += tokens;
    if (token < end) return parts[part].name;
  }
}

const demo = mapFor(
  readFileSync('examples/demo.jsonl', 'utf8')
    .trim()
    .split('\n')
    .map((line) => {
      const { request, headers } = JSON.parse(line);
      return { request, headers };
    }),
);

test('a run of misses has one line, which names the tool, and a subagent folds into one row', () => {
  expect(linesOf(demo.view).slice(3, 11)).toEqual([
    '4',
    '5,6',
    '7',
    'Tool added|get_voucher|1',
    '8',
    '9',
    expect.stringMatching(/^Clock.*\|\|7$/),
    '10',
  ]);
  expect(linesOf(demo.view, {}, true).slice(4, 6)).toEqual(['5', '6']);
});

test('the filter takes a label, a cause or text inside a prompt', () => {
  const numbers = (filter) => shownTurns(demo.view, { ...NO_FILTER, ...filter }).map(({ n }) => n);
  expect(numbers({ text: 'GET_PARCEL' })).toEqual([4, 15]);
  expect(numbers({ text: 'tool added' })).toEqual([8]);
  expect(numbers({ text: 'get_parcel', isOnlyMisses: true })).toEqual([15]);
  expect(numbers({ text: '# Shipping', found: demo.answers.find('# Shipping') })).toContain(1);
});

test('the steps between misses wrap around', () => {
  const step = (from, direction) => missFrom(demo.view.turns, from, direction).n;
  expect([step(null, 'next'), step(8, 'next'), step(16, 'next')]).toEqual([8, 10, 8]);
  expect([step(null, 'previous'), step(10, 'previous'), step(8, 'previous')]).toEqual([16, 8, 16]);
});

test('a pause that outlasts the cache has the line, in place of its finding', () => {
  const { view } = mapFor(sent(conversation(3), {}, { after: 310 }, { after: 5100 }));
  expect(linesOf(view)).toEqual([
    '1',
    'Idle for 5 min 10 s|the cache lasts 5 min|1',
    '2',
    'Idle for 1 h 25 min|the cache lasts 5 min|1',
    '3',
  ]);
});

test('conversations that ran together are listed one after the other', () => {
  const chat = (topic, n) => claude({ messages: [user(`About ${topic}`), ...history(n, topic).slice(1)] });
  const { view } = mapFor([chat('tea', 1), chat('rice', 1), chat('tea', 2), chat('rice', 2)]);
  expect(linesOf(view)).toEqual(['About tea||0', '1', '3', 'About rice||0', '2', '4']);
});

test('the flag lies in the section that changed, however dense the sections before it are', () => {
  const system = (n) => `# 规则\n${'每个订单都要检查两次。'.repeat(200)}\n# Status\nOpen: ${n * 7}\n# Rest\n${RULES}`;
  const { answers } = mapFor(conversation(2, (n) => ({ system: system(n) })));
  const layouts = answers.layouts([2]);
  expect(partAt(layouts, layouts.turns[0].mismatch)).toBe('Status');
  expect(answers.detail({ turn: 2 }).change).toMatchObject({
    place: 'System prompt › Status',
    left: 'Open: ',
    before: '7',
    after: '14',
  });
});

test('an added tool is not drawn as lost, and the flag is at its start', () => {
  const { view, answers } = mapFor(conversation(2, (n) => ({ tools: n === 1 ? TOOLS : [tool('audit'), ...TOOLS] })));
  const layouts = answers.layouts([2]);
  const [{ lostSpans, mismatch }] = layouts.turns;
  expect(lostSpans.reduce((sum, [start, end]) => sum + end - start, 0)).toBe(view.turns[1].lost);
  expect(lostSpans[0]).toEqual([0, mismatch]);
  expect([partAt(layouts, mismatch + 1), partAt(layouts, lostSpans[1][0] + 1)]).toEqual(['audit', 'find_order']);
});

test('each piece of a layout has its text', () => {
  const { parts, turns } = demo.answers.layouts([2]);
  const names = [...turns[0].head, ...turns[0].messages].map(([part]) => parts[part].name);
  const texts = demo.answers.texts(2).map((piece) => piece?.text);
  expect(texts).toHaveLength(names.length);
  expect(texts[names.indexOf('Shipping')]).toMatch(/^#+ Shipping/);
  expect(texts[names.indexOf('User messages')]).toContain('A-1042');
});

test('stored lists share their start, and come back whole', () => {
  const nodes = [];
  const [a, b, c] = [0, 1, 2].map((part) => [part, 10, null]);
  const first = addPieces(nodes, [a, b], NO_PIECE);
  const longer = addPieces(nodes, [a, b, c], first);
  expect(nodes).toHaveLength(3);
  const edited = addPieces(nodes, [c, b, c], longer);
  expect([first, longer, edited].map((last) => piecesUpTo(nodes, last))).toEqual([
    [a, b],
    [a, b, c],
    [c, b, c],
  ]);
});

test('a report has the layouts and texts of the open log, also as thinking is dropped and history is edited', () => {
  const thought = (n) => ({ type: 'thinking', thinking: prose(`thought ${n}`, 5), signature: 'c2ln' });
  const call = (n) => ({ type: 'tool_use', id: `call_${n}`, name: 'find_order', input: { n } });
  const result = (n) => ({ type: 'tool_result', tool_use_id: `call_${n}`, content: `Order ${n}` });
  const messages = [1, 2, 3].flatMap((n) => [
    user(`Where is order ${n}?`),
    assistant(thought(n), call(n)),
    user(result(n)),
    assistant('On its way.'),
  ]);
  const histories = [1, 3, 5, 7, 9].map((length) => messages.slice(0, length));
  histories.push(messages.slice(0, 11).with(4, user('And order two?')));
  const session = sessionOf(histories.map((messages) => claude({ model: 'claude-sonnet-4-5', messages })));
  const scope = scopeTo(null, session.turns(), session.findings());
  const report = mapReportOf(session, scope, { title: '', hasText: true, places: {} });
  const [live, stored] = [mapAnswers(session, scope), reportAnswers(report, report.scopes[0])];
  const numbers = [1, 2, 3, 4, 5, 6];
  expect(stored.layouts(numbers)).toEqual(live.layouts(numbers));
  expect(numbers.map(stored.texts)).toEqual(numbers.map(live.texts));
});

test('a failed request, which has no bar, has no breakpoints', () => {
  const { answers } = mapFor([{ request: claude(), status: 529 }, claude()]);
  expect(answers.layouts([1, 2]).turns.map(({ breakpoints }) => breakpoints.length)).toEqual([0, 2]);
});
