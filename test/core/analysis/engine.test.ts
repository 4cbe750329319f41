import { expect, test } from 'vitest';
import { analyse, last, prose, RULES, sessionOf } from '../builder';
import { asks, causesOf, llama, ollama, says } from '../engine-builder';

const FIRST = [asks('parcel')];
const after = (messages, reply = says('answer'), topic = 'refund') => [...messages, reply, asks(topic)];
const SECOND = after(FIRST);
const tools = ['find', 'refund', 'mail'].map((name) => ({
  type: 'function',
  function: { name, description: prose(name, 8) },
}));
const withClock = (minute) => `${RULES}\nThe time is 2027-03-04T08:${minute}:00Z`;

test('a full hit is the prompt and the reply, less one token', () => {
  const turn = last([llama(FIRST, { prompt: 1800, read: 0 }), llama(SECOND, { prompt: 1830, read: 1814 })]);
  expect(turn).toMatchObject({ verdict: 'hit', tokens: { predictedRead: 1814 }, cost: { wastedSeconds: 0 } });
});

test('a clock that ends the system prompt loses the tools, and costs the time that they took', () => {
  const report = analyse([
    llama(FIRST, { prompt: 2200, read: 0, tools, system: withClock(10) }),
    llama(SECOND, { prompt: 2230, read: 1790, tools, system: withClock(11) }),
  ]);
  const { cause, tokens, cost } = report.turns[1];
  expect([cause, tokens.lost]).toEqual(['dynamic-value', 424]);
  expect(Math.abs(tokens.predictedRead - 1790)).toBeLessThan(50);
  for (const { wastedSeconds } of [cost, report.findings[0], report.totals]) expect(wastedSeconds).toBeCloseTo(4.24);
});

test('changed tools leave the system prompt cached, and a changed system prompt is the first fault', () => {
  const first = llama(FIRST, { prompt: 2200, read: 0, tools, system: withClock(10) });
  const second = (minute) =>
    llama(SECOND, { prompt: 2230, read: 1790, tools: tools.toReversed(), system: withClock(minute) });
  expect(last([first, second(10)]).tokens.predictedRead).toBeGreaterThan(1700);
  expect(last([first, second(11)])).toMatchObject({
    cause: 'dynamic-value',
    hiddenCauses: ['tools-reordered'],
    mismatch: { layer: 'system' },
  });
});

test('sizes still count the tools first', () => {
  const [{ cache }] = sessionOf([llama(FIRST, { prompt: 2200, read: 0, tools })]).turns();
  expect(cache.sizes.upTo(0)).toBeLessThan(200);
  expect(cache.sizes.upTo(3) - cache.sizes.upTo(2)).toBeGreaterThan(1700);
});

test('a trailing reminder is a hit where it loses only itself, and a miss on a recurrent model', () => {
  const reminder = { role: 'user', content: '<system-reminder>Plan mode is on.</system-reminder>' };
  const second = (read) =>
    last([
      llama([...FIRST, reminder], { prompt: 1820, read: 0 }),
      llama([...SECOND, reminder], { prompt: 1850, read }),
    ]);
  expect(second(1800).verdict).toBe('hit');
  expect(second(1304)).toMatchObject({ cause: 'reminder-dropped', message: expect.stringContaining('checkpoint') });
});

test('no edit may send a trailing reminder to an engine', () => {
  const [finding] = sessionOf([
    llama(FIRST, { prompt: 1800, read: 0, system: withClock(10) }),
    llama(SECOND, { prompt: 1830, read: 1700, system: withClock(11) }),
  ]).findings();
  expect(finding.evidence.reminder.trailingHarm).toContain('recurrent');
});

test('a long reply that comes back otherwise is lost, but reasoning that is left out is not', () => {
  const second = (reply, retold, prompt) =>
    last([
      llama(FIRST, { prompt: 1800, read: 0, output: 400, reply }),
      llama(after(FIRST, retold), { prompt, read: 1800 }),
    ]);
  expect(second(says('answer', 33), says('summary', 33), 2215).cause).toBe('reply-altered');
  expect(second(says('answer', 1, { reasoning_content: prose('plan', 32) }), says('answer'), 1830).verdict).toBe('hit');
});

test.each([
  ['Template strips earlier reasoning', { reasoning_content: 'Look it up.' }, 1800],
  ['Template strips earlier reasoning', { reasoning_content: 'Look it up.' }, 1284],
  ['Template rewrites the history', {}, 1796],
  ['Unexplained miss', {}, 0],
])('%s: a tool loop with %o is read up to %i once the user speaks', (title, reasoning, read) => {
  const call = { id: 'a', type: 'function', function: { name: 'find', arguments: '{}' } };
  const result = { role: 'tool', tool_call_id: 'a', content: prose('order', 25) };
  const loop = [...FIRST, { role: 'assistant', tool_calls: [call], ...reasoning }, result];
  const { findings } = analyse([
    llama(FIRST, { prompt: 1800, read: 0 }),
    llama(loop, { prompt: 2130, read: 1814 }),
    llama(after(loop), { prompt: 2150, read }),
  ]);
  expect(findings).toMatchObject([{ title, turns: [3] }]);
});

test.each([
  ['template-rewrote', 'tools that move', { prompt: 2230, read: 1795 }],
  ['template-rewrote', 'a prompt that shrinks', { prompt: 900, read: 0 }],
  ['params-changed', 'a switch of the template', { prompt: 2230, read: 0, chat_template_kwargs: { effort: 'high' } }],
  ['caching-off', 'cache_prompt', { prompt: 2230, read: 0, cache_prompt: false }],
])('%s: %s', (cause, _, second) => {
  expect(last([llama(FIRST, { prompt: 2200, read: 0, tools }), llama(SECOND, { tools, ...second })]).cause).toBe(cause);
});

test('a late system message is hoisted', () => {
  const second = [...SECOND, { role: 'system', content: 'Plan mode is on.' }];
  const turn = last([llama(FIRST, { prompt: 1800, read: 0 }), llama(second, { prompt: 1840, read: 1600 })]);
  expect(turn.cause).toBe('system-hoisted');
});

/** Each turn adds about 500 tokens. */
function onOllama(counts, fields, reply = says('answer')) {
  const messages = [];
  return analyse(
    counts.map((prompt, i) => {
      messages.push(...(i ? [reply] : []), asks(`topic ${'abcd'[i]}`, 40));
      return ollama([...messages], { prompt, system: prose('shop', 50), ...fields });
    }),
  );
}

test.each([[{ options: { num_ctx: 2048 } }], [{}]])('Ollama drops old messages to fit its context: %o', (fields) => {
  const report = onOllama([1150, 1700, 1705, 1700], fields);
  expect(causesOf(report)).toEqual(['first', 'hit', 'history-trimmed', 'history-trimmed']);
  expect(report.findings).toMatchObject([{ cure: expect.stringContaining('num_ctx') }]);
  expect(report.findings[0].wastedSeconds).toBeGreaterThan(2);
  expect(report.totals.hitRate).toBeLessThan(0.45);
});

test('a count that stalls is no trim where the context has room, or reasoning was stripped', () => {
  expect(onOllama([1150, 1700, 1705], { options: { num_ctx: 8192 } }).findings).toEqual([]);
  expect(onOllama([1150, 1700, 1705], {}, says('answer', 1, { thinking: prose('plan', 40) })).findings).toEqual([]);
});
