import { expect, test } from 'vitest';
import { analyse, cached, last } from '../builder';
import { asks, causesOf, llama, ollama, says } from '../engine-builder';

const FIRST = [asks('parcel')];
const SECOND = [...FIRST, says('answer'), asks('refund')];
const title = llama([asks('title')], { system: 'Write a title.', prompt: 30, read: 3 });

test('a side call takes the only slot', () => {
  const report = analyse([llama(FIRST, { prompt: 1800, read: 0 }), title, llama(SECOND, { prompt: 1830, read: 3 })]);
  expect(causesOf(report)).toEqual(['first', 'first', 'evicted']);
  expect(report.findings).toMatchObject([
    { message: expect.stringContaining('served turn 2 after turn 1'), cure: expect.stringContaining('--cache-ram') },
  ]);
});

test('it also takes the system prompt that a new conversation could have read', () => {
  const turn = last([llama(FIRST, { prompt: 1800, read: 0 }), title, llama([asks('mail')], { prompt: 1800, read: 3 })]);
  expect(turn).toMatchObject({ verdict: 'first', cause: 'evicted' });
});

test('a call to another server evicts nothing', () => {
  const elsewhere = { ...title, url: 'http://127.0.0.1:8081/v1/chat/completions' };
  const turn = last([llama(FIRST, { prompt: 1800, read: 0 }), elsewhere, llama(SECOND, { prompt: 1830, read: 0 })]);
  expect(turn.cause).toBe('unexplained');
});

test('vLLM leaves out a read of zero, which counts once it has reported one', () => {
  const vllm = (exchange, prompt, read) => {
    const { usage } = cached(prompt, read, read ? {} : { prompt_tokens_details: null });
    return { ...exchange, response: { usage, prompt_logprobs: null } };
  };
  const [first, second] = [FIRST, SECOND].map((messages) => llama(messages, { prompt: 0, read: 0 }));
  const causeAfter = (read) =>
    causesOf(analyse([vllm(first, 1800, read), vllm(title, 30, 0), vllm(second, 1830, 0)]))[2];
  expect([causeAfter(1792), causeAfter(0)]).toEqual(['evicted', 'hit']);
});

test.each([
  ['evicted', 400, 6, {}],
  ['evicted', 5, 0, { keep_alive: 0 }],
  ['evicted', 5, 0, { keep_alive: '0s' }],
  ['hit', 400, 0.1, {}],
  ['hit', 5, 0, { keep_alive: '30m' }],
])('Ollama: %s after %i s and a load of %d s, with %o', (cause, after, loadSeconds, fields) => {
  const second = { ...ollama(SECOND, { prompt: 1830, loadSeconds, ...fields }), after };
  expect(causesOf(analyse([ollama(FIRST, { prompt: 1800, ...fields }), second]))[1]).toBe(cause);
});

test('Ollama loads the model again for another context', () => {
  const [small, large] = [4096, 8192].map((num_ctx) => ({ options: { num_ctx } }));
  const turn = last([ollama(FIRST, { prompt: 1800, ...small }), ollama(SECOND, { prompt: 1830, ...large })]);
  expect(turn).toMatchObject({ cause: 'params-changed', tokens: { lost: 1814 } });
});

test.each([
  ['evicted', 4],
  ['hit', 0.2],
])('where Ollama reports no read, a turn after a side call is %s if its prefill takes %d s', (cause, seconds) => {
  const side = ollama([asks('title')], { system: 'Write a title.', prompt: 30 });
  const turns = [ollama(FIRST, { prompt: 1800 }), side, ollama(SECOND, { prompt: 1830, seconds })];
  expect(causesOf(analyse(turns))[2]).toBe(cause);
});
