import fc from 'fast-check';
import { expect, test } from 'vitest';
import { inputCost } from '../../src/core/cache/cost';
import { Layout } from '../../src/core/parts/layout';
import { isNeverCalled } from '../../src/core/parts/part';
import { rankParts } from '../../src/core/parts/ranking';
import { sectionsOf } from '../../src/core/parts/sections';
import { partTextsOf } from '../../src/core/parts/text';
import { assistant, billed, chat, claude, conversation, history, prose, sessionOf, TOOLS, user } from './builder';

const SYSTEM = `You run a shop.\n\n# Returns\n${prose('returns', 40)}\n\n## Shipping\n${prose('shipping', 120)}`;
const named = (ranking, name, kind) =>
  ranking.parts.find((part) => part.name === name && (!kind || part.kind === kind));
const sum = (figures) => figures.reduce((total, figure) => total + figure, 0);
const turnsOf = (items) => sessionOf(items).turns();

const call = { type: 'tool_use', id: 'call_1', name: 'find_order', input: { id: '7' } };
const result = { type: 'tool_result', tool_use_id: 'call_1', content: prose('order', 60) };
const withCall = [
  claude({ system: SYSTEM }),
  claude({ system: SYSTEM, messages: [...history(1), assistant(call), user(result)] }),
];

test.each([
  ['Markdown', 'Hello.\n# One\na\n\nRules:\nb\n## Two\nc', [null, 'One', 'Two']],
  ['a comment in a code block', '# One\n```sh\n# not a heading\n```\n', ['One']],
  ['tags', '<role>\na\n</role>\n<rules>\n<example>\nb\n</example>\n</rules>', ['role', 'rules']],
  ['labels, with CRLF', 'Hi.\r\n\r\nRules:\r\n- Be brief:\r\n\r\n【返品】\r\nx', [null, 'Rules', '返品']],
  ['no heading', 'Just this.', [null]],
])('a system prompt is cut at its headings: %s', (_name, text, headings) => {
  const sections = sectionsOf(text);
  expect(sections.map(({ heading }) => heading)).toEqual(headings);
  expect(sections.map((section) => section.text).join('')).toBe(text);
});

test('the parts add up to the input cost, whatever was read, written and lost', () => {
  const turn = fc.record({
    hasClock: fc.boolean(),
    read: fc.nat(6000),
    written: fc.nat(3000),
    plain: fc.integer({ min: 1, max: 500 }),
  });
  const property = fc.property(fc.array(turn, { minLength: 1, maxLength: 6 }), fc.boolean(), (plans, isBilled) => {
    const requests = conversation(plans.length, (n) => ({
      system: `${plans[n - 1].hasClock ? `Time: 09:0${n}\n` : ''}${SYSTEM}`,
    }));
    const turns = turnsOf(
      requests.map((request, i) => ({
        request,
        response: isBilled ? billed(plans[i].read, plans[i].written, plans[i].plain) : undefined,
      })),
    );
    expect(rankParts(turns).usd).toBeCloseTo(sum(turns.map(({ split, price }) => inputCost(split, price))), 9);
    for (const one of turns)
      expect(sum(new Layout(one).between(0, Infinity).map(({ tokens }) => tokens))).toBeCloseTo(one.split.prompt, 6);
  });
  fc.assert(property, { seed: 24, numRuns: 40 });
});

test('the provider’s preamble is no part of the first tool', () => {
  const ranking = rankParts(turnsOf(conversation(2)));
  const [first, second] = TOOLS.map(({ name }) => named(ranking, name).tokens);
  expect(Math.abs(first - second)).toBeLessThan(10);
  expect(named(ranking, 'Provider’s tool preamble').tokens).toBeGreaterThan(400);
});

test('sections are ranked by cost, and only the one with the clock has changed', () => {
  const turns = turnsOf(conversation(3, (n) => ({ system: `Time: 09:0${n}\n${SYSTEM}` })));
  const sections = rankParts(turns).parts.filter(({ kind }) => kind === 'section');
  expect(sections.map(({ name, hasChanged, turnsRead }) => [name, hasChanged, turnsRead])).toEqual([
    ['Shipping', false, 0],
    ['Returns', false, 0],
    ['Opening lines', true, 0],
  ]);
  expect(sections[0].fills.lost).toBeCloseTo(2 * sections[0].tokens, -1);
});

test('results are grouped by their tool, and the other tools were never called', () => {
  const turns = turnsOf(withCall);
  const ranking = rankParts(turns);
  expect(named(ranking, 'find_order', 'result')).toMatchObject({ turns: 1, turnsRead: 0 });
  expect(
    ranking.parts
      .filter(isNeverCalled)
      .map(({ name }) => name)
      .sort(),
  ).toEqual(['refund', 'send_mail']);
  expect(partTextsOf(turns[1])('results:find_order').text).toContain(result.content);
  expect(partTextsOf(turns[1])('preamble')).toBeNull();
});

test('a log with no reply calls no tool unused', () => {
  expect(rankParts(turnsOf([claude()])).parts.filter(isNeverCalled)).toEqual([]);
});

test('thinking that the provider drops costs nothing', () => {
  const thinking = { type: 'thinking', thinking: prose('thought', 50), signature: 'c2ln' };
  const messages = [user('Where is it?'), assistant(thinking, 'On its way.'), user('Thanks.')];
  const tokens = (model) => named(rankParts(turnsOf([claude({ model, messages })])), 'Thinking')?.tokens ?? 0;
  expect(tokens('claude-sonnet-4-5')).toBe(0);
  expect(tokens('claude-opus-4-6')).toBeGreaterThan(500);
});

test('on an engine the system prompt comes first, so a read that ends in it leaves the tools unread', () => {
  const response = {
    usage: { prompt_tokens: 4000, completion_tokens: 1 },
    timings: { cache_n: 1000, prompt_n: 3000, prompt_ms: 900 },
  };
  const tools = [{ type: 'function', function: { name: 'find_order', description: 'Finds an order.' } }];
  const ranking = rankParts(turnsOf([{ request: chat({ model: 'qwen3', system: SYSTEM, tools }), response }]));
  expect(named(ranking, 'Opening lines').turnsRead).toBe(1);
  expect(named(ranking, 'find_order').turnsRead).toBe(0);
});

test('with no price there are shares and no dollars', () => {
  const ranking = rankParts(turnsOf(conversation(2, () => ({ model: 'own-model' }))));
  expect(ranking.usd).toBeNull();
  expect(sum(ranking.parts.map(({ share }) => share))).toBeCloseTo(1);
});
