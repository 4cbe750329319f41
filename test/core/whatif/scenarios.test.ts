import { describe, expect, test } from 'vitest';
import {
  assistant,
  billed,
  claude,
  conversation,
  history,
  MARK,
  marked,
  prose,
  responses,
  RULES,
  text,
  tool,
  TOOLS,
  user,
} from '../builder';
import { ALL_WRITTEN, ALL_WRITTEN_USD, call, HEALTHY_USD, replayed, result, sonnet, withBills } from './figures';

describe('sort-tools', () => {
  const rotated = (items, turn) => [...items.slice(turn), ...items.slice(0, turn)];
  const keys = (turn) => Object.fromEntries(rotated(['a', 'b', 'c'], turn).map((key) => [key, { type: 'string' }]));
  test.each([
    ['tools', (turn) => ({ tools: rotated(TOOLS, turn) })],
    ['keys', (turn) => ({ tools: [tool('find', { input_schema: { type: 'object', properties: keys(turn) } })] })],
    ['lines', (turn) => ({ system: `${rotated(['- oak', '- elm', '- ash'], turn).join('\n')}\n${RULES}` })],
    ['blocks', (turn) => ({ system: rotated([RULES, 'Be brief.', 'Be kind.'], turn).map(text) })],
  ])('%s in one order read the whole earlier prompt', (_, change) => {
    const { scenario, findings } = replayed(withBills(conversation(3, change), ALL_WRITTEN));
    expect(scenario('sort-tools')).toMatchObject({
      usd: expect.closeTo(HEALTHY_USD, 6),
      savedUsd: expect.closeTo(ALL_WRITTEN_USD - HEALTHY_USD, 6),
      savedTokens: 6300,
      misses: 0,
      cures: findings.map(({ id }) => id),
    });
  });
});

describe('stable-tools', () => {
  test('a tool that a mode takes away stays in the list, and a parameter hides it for nothing', () => {
    const requests = conversation(3, (turn) => ({ tools: turn === 2 ? TOOLS.slice(0, 2) : TOOLS }), responses);
    const usage = (input, read) => ({
      usage: { input_tokens: input, input_tokens_details: { cached_tokens: read, cache_write_tokens: input - read } },
    });
    const bills = [usage(2200, 0), usage(2420, 0), usage(2700, 2200)];
    const { scenario } = replayed(requests.map((request, i) => ({ request, response: bills[i] })));
    // With its 30 tokens back the second prompt has 2,450. GPT-5.6 Terra writes at $2.50 and reads at $0.20.
    expect(scenario('stable-tools').usd).toBeCloseTo((2700 * 2.5 + (2200 + 2450) * 0.2) / 1e6, 5);
    expect(scenario('stable-tools')).toMatchObject({ misses: 0, addedTokens: 0 });
  });

  test('a late tool is paid for from the first turn, and so are the reminders that withhold it', () => {
    const late = tool('deploy', { description: prose('deploy', 40) });
    const faulty = conversation(3, (turn) => ({ tools: turn < 3 ? TOOLS : [...TOOLS, late] }));
    const stable = replayed(faulty).scenario('stable-tools');
    const { baseline } = replayed(conversation(3, () => ({ tools: [...TOOLS, late] })));
    // Two reminders of about 20 tokens are written, and the first is read twice.
    expect(stable.usd).toBeCloseTo(baseline.usd + sonnet({ written: 40, read: 40 }), 4);
    expect(stable.addedTokens).toBeGreaterThan(30);
  });
});

describe('defer-tools', () => {
  const manual = tool('mcp__docs__manual', { description: prose('manual', 400) });
  const turns = (count, callAt) =>
    conversation(count, (turn) => ({
      tools: [...TOOLS, manual],
      messages: history(turn).toSpliced(
        2 * callAt - 1,
        turn > callAt ? 2 : 0,
        ...(turn > callAt ? [assistant(call('one', manual.name)), user(result('one'))] : []),
      ),
    }));
  const sizeOf = (requests) => replayed(requests).baseline.written;
  const size = sizeOf([claude({ tools: [...TOOLS, manual] })]) - sizeOf([claude()]);

  test('a tool that is never called gives way to a search tool of about 90 tokens', () => {
    const { scenario } = replayed(turns(4, 9));
    const less = size - 90;
    expect(scenario('defer-tools').savedUsd).toBeCloseTo(sonnet({ written: less, read: 3 * less }), 3);
    expect(scenario('defer-tools')).toMatchObject({ requests: 4, addedTokens: 0 });
  });

  test('a first call costs one more request, and the definition is written into the history', () => {
    const log = turns(6, 5);
    const { scenario, baseline } = replayed(log);
    const fifth = replayed(log.slice(0, 5)).baseline.written;
    // The definition is written once either way, and read on one turn in place of five. The fifth prompt is read once
    // more. The search tool has 90 tokens, the search and its result 75, and the reply that asks for it 40.
    const read = baseline.read - 4 * size + (fifth - size) + 6 * 90 + 75;
    const expected = sonnet({ read, written: baseline.written + 90 + 75, output: 40 });
    expect(scenario('defer-tools').usd / expected).toBeCloseTo(1, 2);
    expect(scenario('defer-tools')).toMatchObject({ requests: 7, misses: 0 });
  });

  test('does not apply to a model without tool search', () => {
    expect(replayed(turns(4, 9).map((request) => ({ ...request, model: 'claude-sonnet-4-0' }))).ids).toEqual([
      'longer-ttl',
    ]);
  });
});

test('safe-fork: the summary call reads the conversation, and pays plain input for its task', () => {
  const fork = {
    model: 'claude-sonnet-4-6',
    system: 'You summarise conversations.',
    messages: [...history(2), assistant('That is all.'), user('Summarise the above.')],
  };
  const { baseline, scenario } = replayed(
    withBills(
      [...conversation(2), fork],
      [
        [0, 3000],
        [3000, 300],
        [0, 0, 640],
      ],
    ),
  );
  const before = sonnet({ written: 3300, read: 3000 });
  expect(baseline.usd).toBeCloseTo(before + sonnet({ plain: 640 }), 9);
  // The last reply, the question and the instructions in their tags come to about 45 tokens.
  expect(scenario('safe-fork').usd).toBeCloseTo(before + sonnet({ read: 3300, plain: 45 }), 4);
  expect(scenario('safe-fork')).toMatchObject({ misses: 0, read: 6300 });
});

describe('place-breakpoints', () => {
  test('a conversation with no breakpoint', () => {
    const bills = [3000, 3300, 3600].map((plain) => [0, 0, plain]);
    const { baseline, scenario } = replayed(
      withBills(
        conversation(3, () => ({ mark: {} })),
        bills,
      ),
    );
    expect(baseline.usd).toBeCloseTo(sonnet({ plain: 9900 }), 9);
    expect(scenario('place-breakpoints').usd).toBeCloseTo(HEALTHY_USD, 9);
  });

  test('separate questions mark only what they share', () => {
    const asked = (more) => ['boot', 'coat', 'lamp'].map((topic) => ({ ...claude(more), messages: history(1, topic) }));
    const { scenario } = replayed(asked({ mark: {} }));
    expect(scenario('place-breakpoints').usd).toBeCloseTo(replayed(asked({})).baseline.usd, 9);
  });

  test("a side call that marks too early reads the entry before the client's closing note", () => {
    const noted = (request) => ({
      ...request,
      messages: [...request.messages, { role: 'system', content: 'Be brief.' }],
    });
    const side = [
      ...marked(history(1)),
      assistant(...history(2)[1].content),
      user(...history(2)[2].content, 'Sum it up.'),
    ];
    const log = [claude(), claude({ messages: history(2) }), { ...claude(), messages: side }].map(noted);
    const { scenario } = replayed(
      withBills(log, [
        [0, 3000, 10],
        [3000, 300, 10],
        [3000, 0, 320],
      ]),
    );
    // Each request now also writes its note of 10 tokens, and the side call its 10 own.
    expect(scenario('place-breakpoints').usd).toBeCloseTo(sonnet({ written: 3340, read: 6300 }), 4);
  });

  test('a turn of many blocks keeps the entry before it in reach', () => {
    const pages = user(...Array.from({ length: 25 }, (_, i) => prose(`page ${'x'.repeat(i)}`, 1)));
    const log = [claude(), claude({ messages: [...history(1), assistant('Send them.'), pages] })];
    const { scenario } = replayed(
      withBills(log, [
        [0, 3000],
        [2700, 800],
      ]),
    );
    expect(scenario('place-breakpoints').usd).toBeCloseTo(sonnet({ written: 3500, read: 3000 }), 4);
  });
});

describe('longer-ttl', () => {
  const paused = (after) => conversation(3).map((request) => ({ request, after }));
  const hourUsd = sonnet({ hour: 3600, read: 6300 });

  test('pays where the pauses are longer than five minutes', () => {
    const { scenario } = replayed(withBills(paused(600), ALL_WRITTEN));
    expect(scenario('longer-ttl').savedUsd).toBeCloseTo(ALL_WRITTEN_USD - hourUsd, 9);
  });

  test('is listed where it loses, and left out of all', () => {
    const { scenario, ids } = replayed(
      withBills(paused(10), [
        [0, 3000],
        [3000, 300],
        [3300, 300],
      ]),
    );
    expect(ids).toEqual(['longer-ttl']);
    expect(scenario('longer-ttl').savedUsd).toBeCloseTo(HEALTHY_USD - hourUsd, 9);
    expect(scenario('longer-ttl').summary).toBe('would have cost $0.008 more');
  });

  test('is not offered to a session that has it', () => {
    const mark = { cache_control: { type: 'ephemeral', ttl: '1h' } };
    expect(replayed(conversation(3, () => ({ mark }))).ids).toEqual([]);
  });

  test('cures no pause of over an hour', () => {
    const { scenario, savings } = replayed(withBills(paused(4000), ALL_WRITTEN));
    expect(scenario('longer-ttl')).toMatchObject({ usd: expect.closeTo(sonnet({ hour: 9900 }), 9), cures: [] });
    expect(savings).toEqual([]);
  });

  test('applies to OpenAI only after an expiry', () => {
    const log = (after) => conversation(3, undefined, responses).map((request) => ({ request, after }));
    expect(replayed(log(10)).ids).toEqual([]);
    expect(replayed(log(2400)).scenario('longer-ttl').misses).toBe(0);
  });
});

describe('stay-on-model', () => {
  const bills = [
    [0, 3000],
    [0, 3300],
    [3300, 300],
  ];

  test('the later turns and their replies are priced on the first model', () => {
    const requests = conversation(3, (turn) => (turn > 1 ? { model: 'cheap-claude-sonnet-4-5' } : {}));
    const log = requests.map((request, i) => ({ request, response: billed(...bills[i], 0, { output_tokens: 1000 }) }));
    const { baseline, scenario } = replayed(log, { 'cheap-claude-sonnet-4-5': { input: 1, read: 0.1, output: 5 } });
    const switched = sonnet({ written: 3000, output: 1000 }) + (3600 * 1.25 + 3300 * 0.1 + 2000 * 5) / 1e6;
    expect(baseline.usd).toBeCloseTo(switched, 9);
    expect(scenario('stay-on-model').usd).toBeCloseTo(HEALTHY_USD + sonnet({ output: 3000 }), 9);
    expect(scenario('stay-on-model').savedUsd).toBeLessThan(0);
  });

  test('takes back what the client changed because of the switch', () => {
    const thought = { type: 'thinking', thinking: 'Let me see.', signature: 'abc' };
    const request = (turn, isSwitched) =>
      claude({
        model: isSwitched ? 'claude-sonnet-5' : 'claude-sonnet-4-6',
        system: [{ ...text(`${RULES}\nYou are ${isSwitched ? 'the newer' : 'an older'} model.`), ...MARK }],
        messages: history(turn).with(1, assistant(isSwitched ? thought.thinking : thought, 'Go on.')),
      });
    const { scenario } = replayed([request(2, false), request(3, true), request(4, true)]);
    const { baseline } = replayed([request(2, false), request(3, false), request(4, false)]);
    expect(scenario('stay-on-model').misses).toBe(0);
    expect(scenario('stay-on-model').usd / baseline.usd).toBeCloseTo(1, 2);
  });
});
