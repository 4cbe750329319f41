import { expect, test } from 'vitest';
import { claude, conversation, history, prose, responses, RULES, text, tool, TOOLS, user } from '../builder';
import { ALL_WRITTEN, ALL_WRITTEN_USD, clock, reminder, replayed, sonnet, withBills } from './figures';

const lifted = (notes) =>
  [notes]
    .flat()
    .map((note) => reminder(`[topic]\n${note}`))
    .join('\n');

/** The history with `noteOf(turn)` stored in each user turn that has one. */
const reminded = (turn, noteOf, wrap = lifted) =>
  history(turn).map((message, i) => {
    const note = message.role === 'user' && noteOf(i / 2 + 1);
    return note ? user(...message.content, wrap(note)) : message;
  });

function expectSameAsFixed(faulty, fixed) {
  const scenario = replayed(faulty).scenario('move-to-reminder');
  const { baseline } = replayed(fixed);
  expect(scenario.misses).toBe(baseline.misses);
  expect(Math.abs(scenario.usd / baseline.usd - 1)).toBeLessThan(0.01);
  return scenario;
}

test('a clock leaves the system prompt, and each stored reminder is paid for', () => {
  const requests = conversation(3, (turn) => ({ system: `${clock(turn)}\n${RULES}` }));
  const { baseline, scenario, findings } = replayed(withBills(requests, ALL_WRITTEN));
  const moved = scenario('move-to-reminder');
  // The sentence is about 22 tokens, and 41 in its tags. The prompts grow by 19, 60 and 101.
  const expected = sonnet({ written: 3701, read: 3019 + 3360 });
  expect(baseline).toMatchObject({ usd: expect.closeTo(ALL_WRITTEN_USD, 9), misses: 2 });
  expect(moved.usd).toBeCloseTo(expected, 4);
  expect(moved.savedUsd).toBeCloseTo(ALL_WRITTEN_USD - expected, 4);
  expect(Math.abs(moved.addedTokens - 3 * 41)).toBeLessThan(15);
  expect(moved).toMatchObject({ misses: 0, cures: [findings[0].id] });
});

test('only the sentence moves out of a long line', () => {
  const line = prose('desk', 40).replaceAll('\n', ' ');
  expectSameAsFixed(
    conversation(4, (turn) => ({ system: `${RULES}\n${line} ${clock(turn)}. ${line}` })),
    conversation(4, (turn) => ({
      system: `${RULES}\n${line} ${line}`,
      messages: reminded(turn, (n) => `${clock(n)}.`),
    })),
  );
});

test('a section is sent only when it has changed', () => {
  const status = (turn) => prose(turn < 4 ? 'clean' : 'dirty', 10);
  expectSameAsFixed(
    conversation(6, (turn) => ({ system: `${RULES}\n# Status\n${status(turn)}` })),
    conversation(6, (turn) => ({
      messages: reminded(turn, (n) => (n === 1 || n === 4) && `# Status\n${status(n)}`),
    })),
  );
});

test('a system block that holds only the clock hands its breakpoint to the block before it', () => {
  const mark = { cache_control: { type: 'ephemeral' } };
  const ask = (turn) => history(1, ['boot', 'coat', 'lamp'][turn - 1]);
  const { hitRate } = expectSameAsFixed(
    conversation(3, (turn) => ({ system: [text(RULES), { ...text(clock(turn)), ...mark }], messages: ask(turn) })),
    conversation(3, (turn) => ({ messages: [user(...ask(turn)[0].content, lifted(clock(turn)))] })),
  );
  expect(hitRate).toBeGreaterThan(0.5);
});

test('a clock in the instructions of a Responses request', () => {
  expectSameAsFixed(
    conversation(4, (turn) => ({ instructions: `${clock(turn)}\n${RULES}` }), responses),
    conversation(4, (turn) => ({ messages: reminded(turn, clock) }), responses),
  );
});

test('an id in a tool description', () => {
  const folder = (turn) => `Output goes to run-${turn}f3a9c27.`;
  const tools = (turn) => [...TOOLS, tool('test', { description: `Runs the tests. ${folder(turn)}` })];
  expectSameAsFixed(
    conversation(4, (turn) => ({ tools: tools(turn) })),
    conversation(4, (turn) => ({ tools: tools(1), messages: reminded(turn, folder) })),
  );
});

test('a reminder that was dropped is stored', () => {
  const note = (turn) => `Open tasks: ${['sort', 'pack', 'ship', 'bill'][turn - 1]}.`;
  expectSameAsFixed(
    conversation(4, (turn) => ({ messages: reminded(turn, (n) => n === turn && note(n)) })),
    conversation(4, (turn) => ({ messages: reminded(turn, note) })),
  );
});

test('a clock in the first message stays as it was first sent', () => {
  const opening = (turn, messages) => [user(`${clock(turn)}\n${prose('brief', 30)}`), ...messages.slice(1)];
  expectSameAsFixed(
    conversation(4, (turn) => ({ messages: opening(turn, history(turn)) })),
    conversation(4, (turn) => ({ messages: opening(1, reminded(turn, clock, reminder)) })),
  );
});

test('reminders keep their places in a history that is trimmed', () => {
  const window = (turn, messages) => (turn < 5 ? messages : [...messages.slice(0, 2), ...messages.slice(4)]);
  const { misses } = expectSameAsFixed(
    conversation(7, (turn) => ({ system: `${clock(turn)}\n${RULES}`, messages: window(turn, history(turn)) })),
    conversation(7, (turn) => ({ messages: window(turn, reminded(turn, clock)) })),
  );
  expect(misses).toBe(1);
});

test('a clock that comes only later is a value too, and a section beside it is not repeated', () => {
  const memory = (turn) => prose(turn < 3 ? 'old' : 'new', 10);
  const time = (turn) => (turn > 1 ? clock(turn) : '');
  const notes = (n) => [time(n), (n === 1 || n === 3) && `# Memory\n${memory(n)}`].filter(Boolean);
  expectSameAsFixed(
    conversation(6, (turn) => ({ system: `${RULES}\n${time(turn)}\n# Memory\n${memory(turn)}` })),
    conversation(6, (turn) => ({ messages: reminded(turn, notes) })),
  );
});

test('a section stays in the history though the note that it followed is never stored', () => {
  const status = (turn) => prose(turn < 5 ? 'clean' : 'dirty', 10);
  const noted = (request) => ({ ...request, messages: [...request.messages, user(reminder('Be brief.'))] });
  const { addedTokens } = replayed(
    conversation(6, (turn) => ({ system: `${RULES}\n${status(turn)}` })).map(noted),
  ).scenario('move-to-reminder');
  // Two sections of ten lines, and not one for each of the six turns.
  expect(addedTokens).toBeGreaterThan(2 * 110);
  expect(addedTokens).toBeLessThan(3 * 110);
});

test('another agent in the log is left as it is', () => {
  const other = claude({ system: prose('audit', 150), tools: [], messages: history(1, 'ledger') });
  const faulty = conversation(3, (turn) => ({ system: `${clock(turn)}\n${RULES}` }));
  const [alone, mixed] = [faulty, [...faulty, other]].map((log) => replayed(log).scenario('move-to-reminder'));
  expect(mixed.savedUsd).toBeCloseTo(alone.savedUsd, 9);
});
