import fc from 'fast-check';
import { expect, test } from 'vitest';
import { assistant, claude, conversation, MARK, prose, sessionOf, START, text, user } from '../builder';

const LIFETIME_MS = 300_000;

/** A pause in seconds, and a history as a choice between two texts at each place, some of them marked. */
const request = fc.record({
  pause: fc.constantFrom(1, 100, 250, 400),
  choices: fc.array(fc.boolean(), { minLength: 1, maxLength: 6 }),
  marks: fc.uniqueArray(fc.nat(5), { maxLength: 3 }),
});

/** The rules of a marked cache, written out for each entry: the block that each request reads up to. */
function plainReads(requests) {
  const used = new Map();
  return requests.map(({ time, choices, marks }) => {
    const keyOf = (index) => choices.slice(0, index + 1).join();
    const points = [-1, ...marks.filter((index) => index < choices.length)];
    const places = [-1, ...choices.keys()].filter((index) => index <= Math.max(...points));
    const live = places.filter((index) => time - used.get(keyOf(index)) <= LIFETIME_MS);
    for (const index of [...live, ...points]) used.set(keyOf(index), time);
    return live.at(-1);
  });
}

test('branches that renew, share and outlive each other read what the plain rules say', () => {
  fc.assert(
    fc.property(fc.array(request, { minLength: 4, maxLength: 16 }), (steps) => {
      let time = START;
      const requests = steps.map((step) => ({ ...step, time: (time += step.pause * 1000 + 1) }));
      const turns = sessionOf(
        requests.map(({ time, choices, marks }) => {
          const messages = choices.map((choice, i) =>
            (i % 2 ? assistant : user)({ ...text(prose(`${choice} ${i}`, 2)), ...(marks.includes(i) && MARK) }),
          );
          return { time, request: { ...claude(), messages } };
        }),
      ).turns();
      const expected = plainReads(requests).map((index, i) => {
        const { cache, prompt } = turns[i];
        return index === undefined ? 0 : cache.sizes.upTo(prompt.tools.length + prompt.system.length + index);
      });
      expect(turns.map(({ cache }) => cache.matched)).toEqual(expected);
    }),
    { seed: 1, numRuns: 150 },
  );
});

test('a breakpoint under the minimum is not read, though a later one of its request was stored', () => {
  const ask = (topic) => claude({ system: 'Be brief.', messages: [user(prose(topic, 200))] });
  const [first, second] = sessionOf([ask('refunds'), ask('parcels')]).turns();
  expect([first.cache.cached > 0, second.cache.matched]).toEqual([true, 0]);
});

test('requests that repeat their messages as the same objects share one history', () => {
  const { messages } = conversation(4).at(-1);
  const [earlier, later] = sessionOf(
    [3, 7].map((length) => ({ ...claude(), messages: messages.slice(0, length) })),
  ).turns();
  expect(later.prompt.messages.take(earlier.prompt.messages.length)).toBe(earlier.prompt.messages);
});
