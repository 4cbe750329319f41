import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Session } from '../../../src/core/session';
import { diffView } from '../../../src/core/view/diff-view';
import { pairOf } from '../../../src/core/view/pair';
import { reportOf } from '../../../src/core/view/report';
import {
  analyse,
  assistant,
  billed,
  claude,
  exchanges,
  history,
  last,
  responses,
  RULES,
  sessionOf,
  tool,
  TOOLS,
  user,
} from '../builder';

const check = (property, numRuns = 60) => fc.assert(property, { seed: 7, numRuns });
const words = fc.oneof(
  fc.string({ unit: 'grapheme', minLength: 1, maxLength: 40 }),
  fc.constantFrom('continue', 'OK', 'Time: 09:15'),
);

test('appending never gives a mismatch', () => {
  const step = fc.tuple(
    fc.array(words, { minLength: 1, maxLength: 3 }),
    fc.array(words, { minLength: 1, maxLength: 3 }),
  );
  check(
    fc.property(
      fc.array(step, { minLength: 1, maxLength: 6 }),
      fc.constantFrom(claude, responses),
      (steps, request) => {
        const messages = history(1);
        const requests = [request({ messages })];
        for (const [said, asked] of steps) {
          messages.push(assistant(...said), user(...asked));
          requests.push(request({ messages }));
        }
        const { turns } = analyse(requests);
        expect(turns.slice(1).map(({ parent, verdict, mismatch }) => [parent, verdict, mismatch])).toEqual(
          steps.map((_, i) => [i + 1, 'hit', null]),
        );
      },
    ),
  );
});

test('one planted edit is found at its exact place', () => {
  const places = [
    ...[0, 1, 2].map((i) => [`tools[${i}].description`, (request) => [request.tools[i], 'description']]),
    ['system[0].text', (request) => [request.system[0], 'text']],
    ...[0, 1, 2, 3, 4].map((i) => [
      `messages[${i}].content[0].text`,
      (request) => [request.messages[i].content[0], 'text'],
    ]),
  ];
  check(
    fc.property(
      fc.constantFrom(...places),
      fc.nat(),
      fc.constantFrom('§', '😀', '\t', '語'),
      fc.nat(3),
      ([path, find], at, inserted, cut) => {
        const requests = [1, 2, 3, 4].map((n) => structuredClone(claude({ messages: history(n) })));
        const [owner, key] = find(requests[3]);
        const offset = at % owner[key].length;
        owner[key] = owner[key].slice(0, offset) + inserted + owner[key].slice(offset + cut);
        expect(last(requests)).toMatchObject({ parent: 3, verdict: 'miss', mismatch: { path, offset } });
      },
    ),
    150,
  );
});

test('a log followed live, in any order and with rows logged twice, gives the same result as one opened whole', () => {
  const turn = fc.record({
    topic: fc.constantFrom('parcel', 'refund'),
    fault: fc.nat(6),
    after: fc.constantFrom(0, 1, 30, 400),
    read: fc.option(fc.nat(4000)),
    arrival: fc.nat(5),
  });
  check(
    fc.property(fc.array(turn, { minLength: 2, maxLength: 14 }), (steps) => {
      const depth = { parcel: 0, refund: 0 };
      const all = exchanges(
        steps.map(({ topic, fault, after, read }, i) => {
          const messages = history(++depth[topic], topic);
          const faults = [
            { system: `${RULES}\nStep ${i}` },
            { tools: [...TOOLS, tool('late')] },
            { messages: messages.slice(-3) },
            { model: 'gpt-4.1' },
          ];
          return {
            id: `t${i}`,
            request: claude({ messages, ...faults[fault] }),
            after: after + 0.001,
            response: read === null ? undefined : billed(read, 900),
          };
        }),
      );
      const [whole, live] = [new Session(), new Session()];
      for (const exchange of all) whole.add(exchange);
      for (const exchange of all.toSorted(
        (a, b) => a.source.line + steps[a.source.line - 1].arrival - b.source.line - steps[b.source.line - 1].arrival,
      )) {
        for (const version of [{ ...exchange, response: undefined }, exchange]) {
          live.add(version);
          live.turns();
        }
      }
      expect(reportOf(live.turns(), [])).toEqual(reportOf(whole.turns(), []));
    }),
  );
});

test('damaged requests and responses never crash the analysis or the diff', () => {
  const bodies = [
    claude({ messages: history(2) }),
    responses({ messages: history(2), previous_response_id: 'r' }),
    {
      model: 'gpt-4o',
      messages: [
        { role: 'assistant', tool_calls: [{ id: 'c', function: { name: 'f', arguments: '{}' } }] },
        { role: 'tool', content: 'x' },
      ],
    },
    {
      contents: [{ role: 'model', parts: [{ functionCall: { name: 'f', args: {} } }] }],
      tools: [{ functionDeclarations: [{ name: 'f' }] }],
      systemInstruction: { parts: [] },
    },
    {
      messages: [{ role: 'user', content: [{ text: 'a' }, { cachePoint: {} }] }],
      toolConfig: { tools: [{ toolSpec: { name: 'f' } }] },
    },
  ];
  const damage = (value, steps, junk) => {
    const keys = typeof value === 'object' && value !== null ? Object.keys(value) : [];
    if (!steps.length || !keys.length) return junk;
    const key = keys[steps[0] % keys.length];
    return Object.assign(Array.isArray(value) ? [...value] : { ...value }, {
      [key]: damage(value[key], steps.slice(1), junk),
    });
  };
  const harm = fc.tuple(fc.array(fc.nat(20), { minLength: 1, maxLength: 5 }), fc.jsonValue({ maxDepth: 2 }));
  check(
    fc.property(fc.constantFrom(...bodies), harm, harm, (body, toRequest, toResponse) => {
      const response = damage(
        { id: 'r', ...billed(5, 5), content: [], output: [], choices: [], candidates: [] },
        ...toResponse,
      );
      const session = sessionOf([body, { request: damage(body, ...toRequest), response }, body]);
      const turns = session.turns();
      for (const { tokens } of reportOf(turns, []).turns)
        expect(Number.isFinite(tokens.prompt + tokens.predictedRead + tokens.lost)).toBe(true);
      for (const { n } of turns) expect(diffView(pairOf(session, n, 1)).layers).toHaveLength(3);
    }),
    400,
  );
});
