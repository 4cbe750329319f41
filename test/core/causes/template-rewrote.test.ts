import { expect, test } from 'vitest';
import { Session } from '../../../src/core/session';
import { readSession } from '../../../src/logs/session';

const LOCATION = { file: 'chat.jinja', line: 10 };
const MISMATCH = { offset: 400, layer: 'messages', path: 'messages[2]', before: '<think>', after: '<tool_call>' };
const REWRITE = { ...MISMATCH, kind: 'strips-reasoning', line: 10, location: LOCATION, switch: null, isFirst: true };
const RENDERING = {
  predictedRead: 361,
  doubt: null,
  isConfirmed: false,
  mismatch: MISMATCH,
  rewrite: REWRITE,
  hidesChanges: true,
};

/** Turn 3 of the example is a miss, of a request that only grew. */
async function thirdTurnWith(rendering, change = (exchange) => exchange) {
  const logged = (await readSession(['examples/local-model/log.jsonl'], {})).turns();
  const session = new Session();
  for (const { n, call } of logged.slice(0, 3)) session.add(n === 3 ? change(call.exchange) : call.exchange);
  session.setRenderings(new Map([[session.turns()[2].call, { ...RENDERING, ...rendering }]]));
  return { turn: session.turns()[2], findings: session.findings() };
}

function withSystem(content) {
  return (exchange) => {
    const [, ...rest] = exchange.request.messages;
    return { ...exchange, request: { ...exchange.request, messages: [{ role: 'system', content }, ...rest] } };
  };
}

test('a rewrite is the cause, with its line, its message and the predicted read', async () => {
  const { turn, findings } = await thirdTurnWith({});
  expect(findings).toMatchObject([{ cause: 'template-rewrote', templateLine: LOCATION, turns: [3] }]);
  expect(findings[0].message).toMatch(/^Line 10 .* at messages\[2\]/);
  expect(turn.mismatch.path).toBe('messages[2]');
  expect(turn.cache.predictedRead).toBe(361);
});

test('the template’s own switch is the advice, where it has one', async () => {
  const { findings } = await thirdTurnWith({ rewrite: { ...REWRITE, switch: { keep_thoughts: true } } });
  expect(findings[0].cure).toContain('"chat_template_kwargs": {"keep_thoughts":true}');
});

test('a rendering in doubt names no line', async () => {
  const { findings } = await thirdTurnWith({ doubt: 'The engine read more.' });
  expect(findings.map(({ templateLine }) => templateLine)).toEqual([undefined]);
});

test('a rewrite behind a change of the request is hidden', async () => {
  const rendering = { hidesChanges: false, rewrite: { ...REWRITE, isFirst: false } };
  const { turn } = await thirdTurnWith(rendering, withSystem('You help the staff of a bakery.'));
  expect(turn.faults.map(({ cause }) => cause)).toEqual(['system-changed', 'template-rewrote']);
  expect(turn.mismatch.layer).toBe('system');
});

test('a change that the template does not show is no fault', async () => {
  const { turn } = await thirdTurnWith({}, withSystem('You help the staff of a bakery.'));
  expect(turn.faults.map(({ cause }) => cause)).toEqual(['template-rewrote']);
});

test('a template that the engine confirms, and that rewrote nothing, is not suspected', async () => {
  const { turn } = await thirdTurnWith({ isConfirmed: true, mismatch: null, rewrite: null });
  expect(turn.faults.map(({ cause }) => cause)).toEqual(['unexplained']);
});
