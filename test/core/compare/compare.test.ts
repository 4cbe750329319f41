import { expect, test } from 'vitest';
import { compareRuns } from '../../../src/core/compare/compare';
import {
  analyse,
  assistant,
  billed,
  chat,
  claude,
  conversation,
  history,
  RULES,
  sent,
  sessionOf,
  text,
  tool,
  TOOLS,
  user,
} from '../builder';

const compare = (...runs) => compareRuns(runs.map((items, i) => ({ file: `${i}.jsonl`, session: sessionOf(items) })));
const withSystem = (line, count = 3) => conversation(count, (n) => ({ system: `${line(n)}\n${RULES}` }));
const reminder = (line) => `<system-reminder>\n[topic]\n${line}\n</system-reminder>`;
const lifted = (line, system = RULES) =>
  conversation(3, (n) => ({
    system,
    messages: history(n).map((message, i) => (i % 2 ? message : user(...message.content, reminder(line(i / 2 + 1))))),
  }));

const clock = (hour) => (n) => `Current time: ${hour}:0${n}`;
const clocked = withSystem(clock(9));
const memory = (n) =>
  ['The user likes tea.', 'The user lives by the sea.', 'The user has a dog.'].slice(0, n).join('\n');

test('a clock that moved into a reminder is cured, and nothing is missing', () => {
  const result = compare(clocked, lifted(clock(14)));
  expect(result).toMatchObject({ cured: ['dynamic-value'], remaining: [], introduced: [], missing: [], passed: true });
  expect(result.runs.map(({ totals }) => totals.misses)).toEqual([2, 0]);
});

test('a sentence that points to its reminder still counts, also against a run that has none', () => {
  const rule = (n) => `Never promise delivery before 2026-12-0${n}, whatever the customer says.`;
  const pointing = `Never promise delivery before (see the latest [topic] reminder), whatever the customer says.\n${RULES}`;
  expect(compare(withSystem(rule), lifted(rule, pointing))).toMatchObject({ missing: [], passed: true });
  expect(compare(lifted(rule, pointing), lifted(rule)).missing).toEqual([]);
});

test('a deleted clock is missing, with its value masked', () => {
  const missing = ['Current time: ‹clock›'];
  expect(compare(clocked, conversation(3))).toMatchObject({ cured: ['dynamic-value'], missing, passed: false });
  const otherChat = conversation(3, (n) => ({ messages: history(n, 'refund') }));
  expect(compare(clocked, otherChat)).toMatchObject({ missing, unreached: [1, 2, 3] });
});

test('a clock that did not tick proves nothing', () => {
  const still = withSystem(() => clock(14)(1));
  expect(compare(clocked, still)).toMatchObject({ remaining: ['dynamic-value'], faults: [{ status: 'unproven' }] });
});

test('the time of an event that did not happen again proves nothing', () => {
  const saved = (second) => `Last saved at 09:00:0${second}`;
  const once = withSystem((n) => saved(Math.min(n, 2)));
  expect(
    compare(
      once,
      withSystem(() => saved(2)),
    ).remaining,
  ).toEqual(['dynamic-value']);
});

test('a section that stayed empty proves nothing', () => {
  const [growing, empty] = [withSystem((n) => memory(n - 1)), withSystem(() => memory(0))];
  expect(compare(growing, empty)).toMatchObject({ cured: [], remaining: ['system-changed'] });
});

test('a section must reach each request that had it', () => {
  expect(compare(withSystem(memory), lifted(memory))).toMatchObject({ cured: ['system-changed'], passed: true });
  const late = lifted((n) => memory(Math.max(1, n - 1)));
  expect(compare(withSystem(memory), late).missing).toEqual(['The user lives by the sea.', 'The user has a dog.']);
});

test('a rule is missing even where another differs from it only in a number', () => {
  const rules = (numbers) => withSystem(() => numbers.map((n) => `Refund at most ${n} items.`).join('\n'));
  expect(compare(rules([2, 12]), rules([2])).missing).toEqual(['Refund at most 12 items.']);
});

test('a sorted listing is the same text', () => {
  const shuffled = withSystem((n) => `Depots: ${n % 2 ? 'Oslo, Bern, Rome' : 'Rome, Oslo, Bern'}`);
  expect(
    compare(
      shuffled,
      withSystem(() => 'Depots: Bern, Oslo, Rome'),
    ),
  ).toMatchObject({ missing: [] });
});

test('a removed tool is missing, and a deferred one is not', () => {
  const offering = (tools) => conversation(2, () => ({ tools }));
  expect(compare(offering(TOOLS), offering(TOOLS.slice(1))).missing).toEqual(['Tool find_order']);
  const deferred = [tool('find_order', { defer_loading: true }), ...TOOLS.slice(1)];
  expect(compare(offering(TOOLS), offering(deferred)).missing).toEqual([]);
});

test('a longer history is a cure, and a shorter one loses text', () => {
  const talk = (n) => history(n).map((m, i) => (i % 2 ? assistant(`Reply ${'abcdefgh'[i]}.`) : m));
  const window = (size) => conversation(4, (n) => ({ messages: talk(n).slice(-size) }));
  expect(compare(window(5), window(9))).toMatchObject({
    cured: ['history-trimmed'],
    notes: [expect.stringContaining('never cut')],
    passed: true,
  });
  expect(compare(window(5), window(3)).missing).toContain('Reply b.');
  expect(compare(window(9), window(5))).toMatchObject({ introduced: ['history-trimmed'], passed: false });
});

test('a history that is cut in steps is cured, and a larger window that slides is not', () => {
  const cutting = (start) => conversation(14, (n) => ({ messages: history(n).slice(Math.max(0, start(2 * n - 1))) }));
  const sliding = cutting((length) => length - 5);
  const stepped = cutting((length) => Math.floor((length - 5) / 12) * 12);
  expect(compare(sliding, stepped)).toMatchObject({
    cured: ['history-trimmed'],
    runs: [{}, { totals: { misses: 0 } }],
    passed: true,
  });
  expect(
    compare(
      sliding,
      cutting((length) => length - 23),
    ).remaining,
  ).toEqual(['history-trimmed']);
});

test('a log that was read only in part proves no cure', () => {
  const [before, after] = [clocked, lifted(clock(14))].map((items) => ({ file: 'log', session: sessionOf(items) }));
  after.session.skip({ file: 'log', line: 4, reason: 'cut short', isHole: true });
  expect(compareRuns([before, after])).toMatchObject({ cured: [], remaining: ['dynamic-value'], passed: false });
});

test('a run that stops early proves nothing, and lacks the later questions', () => {
  const late = conversation(4, (n) => ({ messages: history(n).slice(-5) }));
  const result = compare(late, conversation(2));
  expect(result).toMatchObject({ remaining: ['history-trimmed'], unreached: [3, 4], passed: false });
  expect(result.missing[0]).toContain('parcel third');
});

test('a billed run is estimated like an unbilled one, and only a real provider has a first byte', () => {
  const bill = (read) => ({ response: billed(read, 9000), firstByteMs: 700 });
  const paid = sent(conversation(2), bill(0), bill(9000));
  const { runs, notes } = compare(paid, sent(conversation(2), { firstByteMs: 25 }, { firstByteMs: 25 }));
  expect(runs[0].totals).toEqual(runs[1].totals);
  expect(runs.map(({ firstByteMs }) => firstByteMs)).toEqual([700, null]);
  expect(notes[0]).toContain('estimated alike');
  expect(compare(paid, paid, paid).runs.map(({ totals }) => totals.read)).toEqual([9000, 9000, 9000]);
});

test('counts tool searches and failed calls', () => {
  const call = (id, name) => ({ type: 'tool_use', id, name, input: {} });
  const result = (id, is_error) => ({ type: 'tool_result', tool_use_id: id, content: 'Done.', is_error });
  const loop = [assistant(call('a', 'tool_search'), call('b', 'refund')), user(result('a', false), result('b', true))];
  const run = conversation(2, (n) => ({ messages: [...history(1), ...(n > 1 ? loop : [])] }));
  expect(compare(run, run).runs[0]).toMatchObject({ toolSearches: 1, failedToolCalls: 1 });
});

const seconds = (n) => `Current time: 09:00:${n}0`;
const stamp = (year) => (n) => `Now: ${year}-12-30T09:00:${n}0`;
const onlyFirst = conversation(3, (n) => ({
  messages: [user(...history(1)[0].content, seconds(1)), ...history(n).slice(1)],
}));

test.each([
  ['stands still in the prefix', withSystem(seconds), withSystem(() => seconds(1))],
  ['stands still in a reminder', withSystem(seconds), lifted(() => seconds(1))],
  ['stops after a while', withSystem(seconds), lifted((n) => seconds(Math.min(n, 2)))],
  ['is sent only with the first question', withSystem(seconds), onlyFirst],
  ['shows another year', withSystem(stamp(2026)), lifted(stamp(2020))],
])('a clock that %s is missing, and no fix', (_how, before, after) => {
  expect(compare(before, after)).toMatchObject({
    missing: [expect.stringMatching(/‹clock› \(no longer current\)$/)],
    passed: false,
  });
  expect(analyse([...before, ...after]).findings[0].fixed).toBeNull();
});

test.each([
  ['runs', withSystem(seconds), lifted(seconds)],
  ['had no time to tick', clocked, lifted(() => clock(14)(1))],
  ['is the time of an event', withSystem((n) => seconds(Math.min(n, 2))), lifted((n) => seconds(Math.min(n, 2) + 3))],
])('a moved clock that %s is not missing', (_how, before, after) => {
  expect(compare(before, after)).toMatchObject({ missing: [], passed: true });
});

const from = (time, requests) =>
  requests.map((request) => ({ request, launch: { command: ['agent'], cwd: '/', time } }));
const replayed = (times, requests) => Array.from({ length: times }, (_, i) => from(i + 2, requests)).flat();
const [find, refund, mail] = TOOLS;
const ordered = (...orders) => conversation(3, (n) => ({ tools: orders[n % orders.length] }));
const listing = (n) => `Depots: ${n % 2 ? 'Oslo, Bern, Rome' : 'Rome, Oslo, Bern'}`;

const unsorted = ordered([refund, find, mail], [mail, find, refund]);
const bullets = (...names) => withSystem((n) => `Depots:\n- ${names[n % names.length].split(' ').join('\n- ')}`);
const schema = (...orders) =>
  conversation(3, (n) => {
    const properties = Object.fromEntries([...orders[n % orders.length]].map((key) => [key, { type: 'string' }]));
    return { tools: [tool('refund', { input_schema: { type: 'object', properties } })] };
  });
const switched = conversation(3, (n) => (n === 2 ? { model: 'claude-opus-4-1' } : {}));
const unlocked = conversation(3, (n) => ({ tools: n < 3 ? [find] : TOOLS }));
const [U, C] = ['unproven', 'cured'];

test.each([
  ['tools hold an order that they had before', unsorted, ordered([mail, find, refund]), [U, U, C]],
  ['tools hold a sorted order that they had before', ordered(TOOLS, [mail, find, refund]), ordered(TOOLS), [U, U, C]],
  ['tools hold a new order', unsorted, ordered([find, mail, refund]), [U, C, C]],
  ['tools have a new and sorted order', unsorted, ordered(TOOLS), [C, C, C]],
  ['a listing holds', withSystem(listing), withSystem(() => listing(1)), [U, U, C]],
  ['lines hold a new order', bullets('b a c', 'c b a'), bullets('a b c'), [U, C, C]],
  ['keys hold', schema('bac', 'cba'), schema('bac'), [U, U, C]],
  ['keys hold a new order', schema('bac', 'cba'), schema('abc'), [U, C, C]],
  ['the model holds', switched, conversation(3), [U, U, C]],
  ['late tools come on time', unlocked, conversation(3), [U, U, U]],
  ['the history is whole', conversation(4, (n) => ({ messages: history(n).slice(-5) })), conversation(4), [C, C, C]],
])('after 1, 3 and 8 replays: %s', (_what, before, after, statuses) => {
  const statusAfter = (times) => compare(from(1, before), replayed(times, after)).faults[0].status;
  expect([1, 3, 8].map(statusAfter)).toEqual(statuses);
});

test('a fallback that a replay gives no reason for is not cured', () => {
  const failure = { request: conversation(3)[1], status: 529, response: { error: { type: 'overloaded_error' } } };
  const before = from(1, switched).toSpliced(1, 0, failure);
  expect(compare(before, replayed(8, conversation(3))).cured).toEqual([]);
});

test('an unsorted order is cured and fixed once it has held too long for chance', () => {
  const holding = (count) =>
    from(
      2,
      conversation(count, () => ({ tools: [mail, find, refund] })),
    );
  const outcome = (count) => [
    compare(from(1, unsorted), holding(count)).passed,
    analyse([...from(1, unsorted), ...holding(count)]).findings[0].fixed !== null,
  ];
  expect([outcome(3), outcome(15)]).toEqual([
    [false, false],
    [true, true],
  ]);
});

test('a clock that moved to the first message remains, however little it costs', () => {
  const brief = (n) => history(n).map((message, i) => (i % 2 ? message : user(`Question ${'abcde'[i]}?`)));
  const before = conversation(3, (n) => ({ system: `${seconds(n)}\n${RULES}`, messages: brief(n) }), chat);
  const after = conversation(3, (n) => ({ messages: [user(`Current time: 10:00:${n}0`), ...brief(n)] }), chat);
  const { faults, runs } = compare(before, after);
  expect([faults.map(({ status }) => status), runs[1].totals.misses]).toEqual([['remaining', 'introduced'], 0]);
  expect(analyse([...from(1, before), ...from(2, after)]).findings.map(({ fixed }) => fixed)).toEqual([null, null]);
});

test('a replay that leaves the recording proves nothing of the requests that it never sent', () => {
  const answered = (requests) => requests.map((request) => ({ request, response: { content: [text('Yes.')] } }));
  const whole = lifted(clock(14));
  const astray = whole.with(2, { ...whole[2], messages: whole[2].messages.with(-1, user('Write a poem.')) });
  expect(compare(answered(clocked), answered(whole)).passed).toBe(true);
  expect(compare(answered(clocked), answered(astray))).toMatchObject({ cured: [], unreached: [3], passed: false });
});

test('a parameter or a choice that a tool has lost is missing, unless the choice is now in the text', () => {
  const offering = (properties) => ({ tools: [tool('refund', { input_schema: { type: 'object', properties } })] });
  const before = conversation(3, () => offering({ id: {}, why: { enum: ['late', 'broken'] } }));
  const fewer = conversation(3, () => offering({ why: { enum: ['late'] } }));
  expect(compare(before, fewer).missing).toEqual(['Tool refund: id', 'Tool refund: why = broken']);
  const moved = lifted(() => 'Reasons: late, broken').map((request) => ({
    ...request,
    ...offering({ id: {}, why: {} }),
  }));
  expect(compare(before, moved).missing).toEqual([]);
});

test('a tool result that is cut short is missing, and another result is not', () => {
  const loop = (content) => [
    claude({
      messages: [
        ...history(1),
        assistant({ type: 'tool_use', id: 'a', name: 'refund', input: {} }),
        user({ type: 'tool_result', tool_use_id: 'a', content }),
      ],
    }),
  ];
  const start = 'The parcel left the depot on Monday, by van.';
  const whole = loop(`${start}\nA neighbour has signed for it.`);
  expect(compare(whole, loop(`${start} [cut]`)).missing).toEqual(['A neighbour has signed for it.']);
  expect(compare(whole, loop('The parcel is lost.')).missing).toEqual([]);
});

test('a number that was edited gets a note, and one that a replay keeps at zero is not stale', () => {
  const credits = (n) => `Credits left: ${n}`;
  expect(
    compare(
      withSystem(() => credits(50)),
      withSystem(() => credits(500)),
    ).notes,
  ).toContainEqual(expect.stringMatching(/another number in “Credits left: 50”/));
  const paid = withSystem(credits).map((request) => ({ request, response: billed(0, 9000) }));
  const zero = lifted(() => credits(0));
  expect(compare(paid, zero).missing).toEqual([]);
  expect(compare(withSystem(credits), zero).missing).toEqual(['Credits left: 1 (no longer current)']);
  expect(compare(withSystem(credits), lifted(credits)).notes).toEqual([]);
});

test('a number that stands still where it used to move is missing, and no fix', () => {
  const [before, after] = [withSystem((n) => `Questions left: ${9 - n}`), lifted(() => 'Questions left: 8')];
  expect(compare(before, after)).toMatchObject({ missing: ['Questions left: 7 (no longer current)'], passed: false });
  expect(analyse([...before, ...after]).findings[0].fixed).toBeNull();
});

test('a state that comes back must be said again', () => {
  const mode = (n) => `Current mode: ${n === 2 ? 'refunds allowed' : 'read only'}.`;
  const onlyOnce = lifted((n) => (n === 3 ? 'Thank you.' : mode(n)));
  expect(compare(withSystem(mode), lifted(mode))).toMatchObject({ missing: [], passed: true });
  expect(compare(withSystem(mode), onlyOnce).missing).toEqual(['Current mode: read only. (no longer current)']);
});

const toolLoop = (resultOf) =>
  conversation(3, (n) => ({
    messages: [
      user('Find my orders.'),
      ...['a', 'b']
        .slice(0, n - 1)
        .flatMap((id, i) => [
          assistant({ type: 'tool_use', id, name: 'find_order', input: { id } }),
          user({ type: 'tool_result', tool_use_id: id, ...resultOf(i < n - 2) }),
        ]),
    ],
  }));
const FOUND = { content: 'The parcel has left the depot.' };

test('a result that is now cleared from the start is missing, and another answer of the tool is not', () => {
  const clearing = toolLoop((isOld) => (isOld ? { content: '[cleared]' } : FOUND));
  expect(
    compare(
      clearing,
      toolLoop(() => ({ content: '[cleared]' })),
    ).missing,
  ).toEqual([FOUND.content]);
  expect(
    compare(
      clearing,
      toolLoop(() => ({ content: 'It has arrived.' })),
    ).missing,
  ).toEqual([]);
});

test('notes tell of new tool failures, another model, and a first run with no fault', () => {
  const failing = toolLoop(() => ({ content: 'Not defined.', is_error: true }));
  const { notes } = compare(
    toolLoop(() => FOUND),
    failing.map((request) => ({ ...request, model: 'claude-opus-4-1' })),
  );
  expect(notes.join(' ')).toMatch(/nothing to fix.*asks for claude-opus-4-1.*2 tool calls failed/);
});
