import { describe, expect, test } from 'vitest';
import { judge, runsNeeded, showsFinding } from '../../../src/core/compare/judge';
import {
  assistant,
  billed,
  chat,
  claude,
  conversation,
  history,
  prose,
  RULES,
  sessionOf,
  text,
  TOOLS,
  user,
} from '../builder';

const run = (items, failure?) => ({ session: sessionOf(items), failure });
const findingOf = (items) => sessionOf(items).findings()[0];

/** Judges the costliest finding of `before`. */
const verdict = (before, after, more = {}) =>
  judge({ finding: findingOf(before), baselines: [run(before)], edited: [run(after)], isControlled: false, ...more });
const loss = (kind) => ({ loss: { kind, message: 'Something is lost.' } });

const inSystem = (line, count = 4) => conversation(count, (n) => ({ system: `${line(n)}\n${RULES}` }));
const tagged = (line) => `<system-reminder>${line}</system-reminder>`;
/** Each question keeps what `note` gave when it was asked. */
const stored = (note, { system = RULES, count = 4, topic = 'parcel' } = {}) =>
  conversation(count, (n) => ({
    system,
    messages: history(n, topic).map((message, i) => {
      const added = i % 2 ? undefined : note(i / 2 + 1);
      return added === undefined ? message : user(...message.content, added);
    }),
  }));

// Requests are ten seconds apart.
const time = (n) => `Wed, 30 Dec 2026 09:00:${n}0 GMT`;
const clock = (n) => `Current time: ${time(n)}`;
const clocked = inSystem(clock);

describe('a clock', () => {
  const pointing = `Current time: (see the latest time reminder)\n${RULES}`;

  test.each([
    ['as it was', stored(clock)],
    ['in a reminder', stored((n) => tagged(clock(n)))],
    ['under another label', stored((n) => `Now: ${time(n)}`)],
    [
      'behind a pointer',
      stored((n) => `<system-reminder name="time">${time(n)}</system-reminder>`, { system: pointing }),
    ],
    ['a second later', stored((n) => clock(n).replace('0 GMT', '1 GMT'))],
  ])('that joins each question %s is proven', (_how, after) => {
    expect(verdict(clocked, after)).toMatchObject({
      state: 'proven',
      missing: [],
      before: { misses: 3 },
      after: { misses: 0, turns: { length: 4 } },
      saving: expect.toSatisfy((saving) => saving > 0.5),
    });
  });

  test.each([
    ['is deleted', conversation(4)],
    ['is deleted behind its pointer', stored(() => undefined, { system: pointing })],
    ['is frozen', inSystem(() => clock(1))],
    ['is frozen in a reminder', stored(() => tagged(clock(1)))],
    ['is read one question early', stored((n) => clock(n - 1))],
    ['is sent only once', stored((n) => (n === 1 ? clock(n) : undefined))],
    ['is cut to its date', inSystem(() => 'Current time: Wed Dec 30 2026')],
  ])('that %s loses text', (_how, after) => {
    expect(verdict(clocked, after)).toMatchObject({
      state: 'loses-text',
      missing: [expect.stringContaining('‹clock›')],
    });
  });

  test.each([
    ['time-of-day', ['proven-with-loss', 'loses-text', 'loses-text', 'loses-text']],
    ['updates', ['loses-text', 'proven-with-loss', 'loses-text', 'loses-text']],
    ['text', ['loses-text', 'loses-text', 'proven-with-loss', 'loses-text']],
    ['history', ['loses-text', 'loses-text', 'loses-text', 'loses-text']],
  ])('with the stated loss of %s may lose that alone', (kind, states) => {
    const dated = inSystem(() => 'Current time: Wed Dec 30 2026');
    const alsoRule = conversation(4, () => ({ system: RULES.replace(/.*\n/, '') }));
    const edits = [dated, inSystem(() => clock(1)), conversation(4), alsoRule];
    expect(edits.map((after) => verdict(clocked, after, loss(kind)).state)).toEqual(states);
  });

  test('that moves to the first message, or gets another label in its place, is not gone', () => {
    const first = conversation(4, (n) => ({ messages: [user(clock(n)), ...history(n)] }));
    const renamed = inSystem((n) => `Now: ${time(n)}`);
    expect([first, renamed].map((after) => verdict(clocked, after).state)).toEqual(['still-misses', 'still-misses']);
  });

  test('may leave a sentence that names a fixed time, while another clock stays', () => {
    const head = (now, n) => `We open at 8:00, and it is now ${now}.\nStock counted: ${time(n)}`;
    const before = inSystem((n) => head(time(n), n));
    const after = stored((n) => tagged(time(n))).map((request, i) => ({
      ...request,
      system: before[i].system.map((block) => ({
        ...block,
        text: block.text.replace(time(i + 1), '(see the latest time reminder)'),
      })),
    }));
    expect(verdict(before, after)).toMatchObject({
      missing: [],
      after: { misses: 0 },
      otherFindings: [{ isNew: false }],
    });
    expect(verdict(before, after).state).toBe('costs-more');
  });

  test('that only did not tick is not proven', () => {
    const minutes = (minute) => inSystem((n) => `Time: 9:0${minute(n)}\nAnswer in English.`);
    const [ticking, still] = [minutes((n) => Number(n > 2)), minutes(() => 0)];
    expect(verdict(ticking, still)).toMatchObject({ state: 'not-proven', missing: [] });
  });
});

describe('in a tool loop', () => {
  // A question, its tool step, and the same again.
  const loop = (system, note) =>
    conversation(4, (n) => {
      const notes = (step) => [note(step)].filter((one) => one !== undefined);
      const call = (id) => assistant({ type: 'tool_use', id, name: 'refund', input: {} });
      const result = (id) => ({ type: 'tool_result', tool_use_id: id, content: 'Done.' });
      const steps = [
        [user('I need cash.', ...notes(1))],
        [call('a'), user(result('a'), ...notes(2))],
        [assistant('Here it is.'), user('More, please.', ...notes(3))],
        [call('b'), user(result('b'), ...notes(4))],
      ];
      return { system: `${system(n)}\n${RULES}`, messages: steps.slice(0, n).flat() };
    });
  const balance = (n) => [250, 150, 150, 50][n - 1];
  const onQuestions = (line) => (n) => (n % 2 ? tagged(line(n)) : undefined);
  const none = () => undefined;
  const empty = () => '';

  test('a clock may wait for the next question', () => {
    expect(verdict(loop(clock, none), loop(empty, onQuestions(clock))).state).toBe('proven');
  });

  test.each([
    ['a number', (n) => `Balance: ${balance(n)} euros`],
    ['a number beside a clock', (n) => `Balance as of ${time(n)}: ${balance(n)} euros`],
    ['a word', (n) => `The account is ${['full', 'low', 'low', 'empty'][n - 1]}.`],
    ['a tick', (n) => `[${n > 1 ? 'x' : ' '}] first payout\n[${n > 3 ? 'x' : ' '}] second payout`],
    ['an appointment', (n) => `Next visit: ${['14', '16', '16', '11'][n - 1]}:15`],
  ])('%s may not', (_what, line) => {
    const before = loop(line, none);
    expect(verdict(before, loop(empty, onQuestions(line))).state).toBe('loses-text');
    expect(
      verdict(
        before,
        loop(empty, (n) => tagged(line(n))),
      ).state,
    ).toBe('proven');
  });
});

describe('a state', () => {
  const modes = ['read only', 'refunds allowed', 'refunds allowed', 'read only'];
  const before = inSystem((n) => `The mode is ${modes[n - 1]}, so act on it.`);
  const system = `The mode is (see the latest mode reminder), so act on it.\n${RULES}`;
  const named = (value) => `<system-reminder name="mode">${value}</system-reminder>`;

  test('need not be repeated while it holds, but must be said again when it comes back', () => {
    const saidOn = (...turns) => stored((n) => (turns.includes(n) ? named(modes[n - 1]) : undefined), { system });
    expect(verdict(before, saidOn(1, 2, 4)).state).toBe('proven');
    expect(verdict(before, saidOn(1, 2)).missing).toEqual(['The mode is read only, so act on it. (no longer current)']);
  });

  test('that ends must be taken back', () => {
    const alert = 'The warehouse is flooded.';
    const ending = inSystem((n) => (n === 2 ? alert : ''));
    const told = (end) => stored((n) => [undefined, named(alert), end][n - 1]);
    expect(verdict(ending, told(named(''))).state).toBe('proven');
    expect(verdict(ending, told(undefined)).state).toBe('loses-text');
  });

  test('may come in a late system message', () => {
    const late = conversation(4, (n) => ({
      model: 'claude-opus-4-8',
      messages: history(n).flatMap((message, i) =>
        i % 2 ? message : [message, { role: 'system', content: [text(`The mode is ${modes[i / 2]}, so act on it.`)] }],
      ),
    }));
    expect(
      verdict(
        before.map((request) => ({ ...request, model: 'claude-opus-4-8' })),
        late,
      ).state,
    ).toBe('proven');
  });

  test('that is fixed once for each conversation must still be there at its start', () => {
    const facts = (n) =>
      ['Facts:', '- Likes tea', '- Has a dog', '- Lives by the sea', '- Sings'].slice(0, n + 1).join('\n');
    const stateOf = (after) => verdict(inSystem(facts), after, loss('updates')).state;
    expect([stateOf(inSystem(() => facts(1))), stateOf(conversation(4))]).toEqual(['proven-with-loss', 'loses-text']);
  });
});

test('a value that varies from run to run may differ, but not stand still or be replaced', () => {
  const load =
    (...values) =>
    (n) =>
      `Load: ${values[n - 1]}%`;
  const before = inSystem(load(12, 40, 33, 71));
  expect(verdict(before, stored(load(15, 33, 80, 9))).state).toBe('proven');
  expect(verdict(before, stored(load(15, 15, 15, 15))).state).toBe('loses-text');
  const limited = (most) => `Refund at most ${most} items.\n${RULES}`;
  const withLimit = conversation(4, (n) => ({ system: `${clock(n)}\n${limited(3)}` }));
  expect(verdict(withLimit, stored(clock, { system: limited(30) })).state).toBe('loses-text');
});

test('the choices of a tool may move into the text, and must keep up there', () => {
  const tickets = (n) => ['alpha', 'bravo', 'cobra', 'delta'].slice(n - 1, n + 1);
  const closing = (ticket) => ({ tools: [{ name: 'close', input_schema: { properties: { ticket } } }] });
  const before = conversation(3, (n) => closing({ enum: tickets(n) }));
  const listing = (note) => stored(note, { count: 3 }).map((request) => ({ ...request, ...closing({}) }));
  expect(
    verdict(
      before,
      listing((n) => `Open: ${tickets(n).join(', ')}`),
    ).state,
  ).toBe('proven');
  expect(
    verdict(
      before,
      listing(() => `Open: ${tickets(1).join(', ')}`),
    ).missing,
  ).toContain('Tool close: ticket = delta');
});

test('standing rules stay in the system prompt', () => {
  const rules = prose('tone', 4);
  const before = inSystem((n) => `${clock(n)}\n\n${rules}\n`);
  const after = stored((n) => `${clock(n)}\n${rules}`);
  expect(verdict(before, after).message).toContain('no longer in the system prompt');
});

test('a side call may quote what the conversation has gained', () => {
  const title = (line) =>
    claude({ system: 'Write a title.', tools: [], messages: [user(`User: Hello there.\n${line}Bot: Good day.`)] });
  expect(verdict([...clocked, title('')], [...stored(clock), title(`${clock(1)}\n`)]).state).toBe('proven');
});

test('one conversation gets no text of another', () => {
  const memory = (who, n) => [`${who} likes tea.`, `${who} has a dog.`, `${who} sings.`].slice(0, n).join('\n');
  const chatOf = (who) =>
    conversation(3, (n) => ({ system: `${RULES}\n${memory(who, n)}`, messages: history(n, who) }));
  const edited = (who, more = '') => stored((n) => memory(who, n) + more, { count: 3, topic: who });
  const before = [...chatOf('Ana'), ...chatOf('Ben')];
  expect(verdict(before, [...edited('Ana'), ...edited('Ben')]).state).toBe('proven');
  expect(verdict(before, [...edited('Ana'), ...edited('Ben', '\nAna has a dog.')])).toMatchObject({
    state: 'loses-text',
    message: expect.stringContaining('from another: “Ana has a dog.”'),
  });
});

test.each([
  [{ max_tokens: 50 }, 'max_tokens was 500, and is 50'],
  [{ model: 'claude-haiku-3-5' }, 'model was'],
  [{ tool_choice: { type: 'none' } }, 'tool_choice was not set'],
  [{ tools: TOOLS.slice(1) }, 'Tool find_order'],
  [{ tools: [...TOOLS, { name: 'erase' }] }, 'now offers erase'],
])('an edit that also sets %j is not proven', (change, words) => {
  const after = stored(clock).map((request) => ({ ...request, ...change }));
  expect(verdict(clocked, after)).toMatchObject({ state: 'loses-text', message: expect.stringContaining(words) });
});

test('a program that fails, is refused, stops early or strays has crashed', () => {
  const good = stored(clock);
  const refused = { request: good[3], status: 400, response: { error: { message: 'Not so.' } } };
  const stray = claude({ messages: [user('Write a poem.')] });
  const runs = [
    run(good, 'It exited with 1.'),
    run(good.with(3, refused)),
    run(good.slice(0, 3)),
    run([...good, stray]),
    run([]),
  ];
  expect(runs.map((edited) => verdict(clocked, good, { edited: [edited] }))).toMatchObject(
    [/exited with 1/, /refuses request 4: Not so/, /only 3 of the 4/, /request 5 is none/, /only 0 of the 4/].map(
      (words) => ({
        state: 'crashed',
        message: expect.stringMatching(words),
      }),
    ),
  );
});

test('an edit with no effect says so, and a billed capture is estimated like its replay', () => {
  const paid = clocked.map((request) => ({ request, response: billed(0, 90_000) }));
  expect(verdict(paid, clocked)).toMatchObject({ state: 'still-misses', hasNoEffect: true, saving: 0 });
  expect(verdict(clocked, stored(clock)).hasNoEffect).toBe(false);
});

test('another fault is listed and does not veto, unless the cost rises', () => {
  const unmarked = (change) => conversation(4, (n) => ({ ...change(n), mark: {} }));
  const trimming = (n) => ({ messages: history(n).slice(-5) });
  expect(verdict(unmarked(trimming), conversation(4, trimming))).toMatchObject({
    state: 'proven',
    otherFindings: [{ cause: 'history-trimmed', isNew: false }],
  });
  const ticking = (n) => ({ system: `${clock(n)}\n${RULES}` });
  const before = unmarked(ticking);
  const finding = sessionOf(before)
    .findings()
    .find(({ cause }) => cause === 'no-breakpoint');
  expect(verdict(before, clocked, { finding }).state).toBe('costs-more');
});

test('only a scripted conversation that is too short may cost a little more', () => {
  const chat = (note, system) =>
    [1, 2, 3].map((n) => {
      const turns = [1, 2, 3].slice(0, n).flatMap((i) => [
        { role: 'user', content: `Question ${i}?${note(i)}` },
        { role: 'assistant', content: 'Noted.' },
      ]);
      const messages = [{ role: 'system', content: `${prose('shop', 200)}\n${system(n)}` }, ...turns.slice(0, -1)];
      return { url: 'https://api.openai.com/v1/chat/completions', request: { model: 'gpt-5.2', messages } };
    });
  const before = chat(() => '', clock);
  const after = chat(
    (n) => `\n\n${tagged(clock(n))}`,
    () => '',
  );
  expect(verdict(before, after)).toMatchObject({ state: 'costs-more' });
  expect(verdict(before, after, { isScripted: true })).toMatchObject({
    state: 'proven',
    isTooShort: true,
    message: expect.stringContaining('too short to show a saving'),
  });
});

test('a control that lacks the finding proves nothing', () => {
  const healthy = run(conversation(4));
  expect([showsFinding(findingOf(clocked), run(clocked)), showsFinding(findingOf(clocked), healthy)]).toEqual([
    true,
    false,
  ]);
  expect(verdict(clocked, stored(clock), { baselines: [healthy], isControlled: true }).state).toBe('not-proven');
});

test('a window may trim in steps, and keep less only if it says so', () => {
  const window = (start) => conversation(12, (n) => ({ messages: history(n).slice(Math.max(0, start(2 * n - 1))) }));
  const sliding = window((length) => length - 7);
  const inSteps = (least) => window((length) => Math.floor((length - least) / 8) * 8);
  expect(verdict(sliding, inSteps(7)).state).toBe('proven');
  expect(verdict(sliding, inSteps(3)).state).toBe('loses-text');
  expect(verdict(sliding, inSteps(3), loss('history')).state).toBe('proven-with-loss');
  expect(
    verdict(
      sliding,
      window((length) => length - 19),
    ).state,
  ).toBe('still-misses');
});

describe('a random fault', () => {
  const [a, b, c] = TOOLS;
  const ordered = (...orders) => conversation(orders.length, (n) => ({ tools: orders[n - 1] }));
  const [usual, swapped, turned] = [
    [c, b, a],
    [b, c, a],
    [c, a, b],
  ];
  const holding = (order) => ordered(...Array(6).fill(order));
  const often = ordered(usual, swapped, turned, usual, swapped, turned);
  const once = ordered(usual, usual, usual, swapped, swapped, swapped);
  const times = (count, items) => Array.from({ length: count }, () => run(items));
  const asNeeded = (before, after) => {
    const edited = times(runsNeeded(findingOf(before), run(before), false), after);
    return [edited.length, verdict(before, after, { edited }).state];
  };

  test('that was frequent is proven against the capture in two runs', () => {
    expect(asNeeded(often, holding(usual))).toEqual([2, 'proven']);
    expect(verdict(often, often, { edited: [run(holding(usual)), run(once)] }).state).toBe('still-misses');
  });

  test('that was rare is proven by an order that the capture never had, and not by one that it had', () => {
    expect(asNeeded(once, holding(TOOLS))).toEqual([3, 'proven']);
    expect(asNeeded(once, holding(turned))).toEqual([3, 'proven']);
    expect(asNeeded(once, holding(usual))).toEqual([3, 'not-proven']);
  });

  test('that was rare is proven by four controls that all show it', () => {
    const stateWith = (baselines) =>
      verdict(once, once, { baselines, edited: times(4, holding(usual)), isControlled: true }).state;
    expect(runsNeeded(findingOf(once), run(once), true)).toBe(4);
    expect(stateWith(times(4, once))).toBe('proven');
    expect(stateWith([run(holding(usual)), ...times(3, once)])).toBe('not-proven');
  });

  test('such as a cache key must be gone from every path', () => {
    const keyed = (key) => conversation(6, (n) => ({ prompt_cache_key: key(n) }), chat);
    const before = keyed((n) => `request-${n}`);
    expect(
      asNeeded(
        before,
        keyed(() => 'ana'),
      ),
    ).toEqual([2, 'proven']);
    expect(
      asNeeded(
        before,
        keyed((n) => (n === 4 ? 'request-4' : 'ana')),
      ),
    ).toEqual([2, 'still-misses']);
  });

  test('needs one run where it is not random', () => {
    expect(runsNeeded(findingOf(clocked), run(clocked), true)).toBe(1);
  });
});

test('notes that are read only once are lost, though the history happens to mention them', () => {
  const note = (n) => `Bed ${['one', 'two', 'three', 'four'][n - 1]} has beans.`;
  const said = (n) => [1, 2, 3, 4].slice(0, n).flatMap((i) => [user(note(i)), assistant(prose(`reply ${i}`, 20))]);
  const withNotes = (count) =>
    conversation(4, (n) => ({
      system: `## Notes\n${[1, 2, 3, 4].slice(0, count(n)).map(note).join('\n')}\n\n${RULES}`,
      messages: said(n).slice(0, -1),
    }));
  expect(
    verdict(
      withNotes((n) => n),
      withNotes(() => 1),
    ),
  ).toMatchObject({ state: 'loses-text' });
});
