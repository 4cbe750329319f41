import { expect, test } from 'vitest';
import { analyse, billed, cached, chat, claude, last } from '../builder';

const LLAMA_ID = 'aB3'.repeat(10) + 'xy';
const VLLM = { ...cached(2000, 0), prompt_logprobs: null };

test.each([
  ['llama.cpp', 'https://llm.example.com', 'gpt-4.1', { timings: { cache_n: 0, prompt_n: 2000 } }],
  ['llama.cpp', 'http://localhost:8080', 'gpt-4.1', { id: `chatcmpl-${LLAMA_ID}` }],
  ['ollama', 'http://localhost:11434', 'gpt-4.1', {}],
  ['ollama', 'http://localhost:9000', 'shop', { system_fingerprint: 'fp_ollama' }],
  ['vllm', 'http://10.0.0.5:8000', 'shop', VLLM],
  ['vllm', 'http://gpu1:8000', 'shop', { system_fingerprint: 'vllm-0.21.0-1a2b3c4d' }],
  ['sglang', 'http://llm.internal', 'shop', { choices: [{ matched_stop: null }] }],
  ['other', 'http://localhost:1234', 'qwen3-8b', {}],
  [null, 'http://localhost:4000', 'gpt-4.1', { id: `chatcmpl-${LLAMA_ID.slice(3)}`, ...cached(2000, 0) }],
  [null, 'http://localhost:4000', 'test-model', cached(2000, 0)],
  [null, 'http://localhost:11434', 'gpt-oss:120b-cloud', { system_fingerprint: 'fp_ollama' }],
  [null, 'https://api.together.xyz', 'Qwen/Qwen3-8B', VLLM],
  [null, 'https://openrouter.ai', 'qwen/qwen3-8b', VLLM],
])('the engine is %s at %s for %s', (engine, host, model, response) => {
  expect(last([{ url: `${host}/v1/chat/completions`, request: chat({ model }), response }]).engine).toBe(engine);
});

test('a Claude name has a price at a gateway on loopback, and none at an engine', () => {
  const url = 'http://127.0.0.1:8080/v1/messages';
  const cost = (id) => last([{ url, request: claude(), response: { id, ...billed(0, 2000) } }]).cost.usd;
  expect(cost('msg_01')).toBeGreaterThan(0);
  expect(cost(`chatcmpl-${LLAMA_ID}`)).toBeNull();
});

test.each([
  ['/api/chat', { _debug_render_only: true }, {}],
  ['/api/chat', { messages: [] }, { done_reason: 'load' }],
  ['/api/chat', { messages: [], keep_alive: 0 }, { done_reason: 'unload' }],
  ['/apply-template', {}, {}],
  ['/tokenize', {}, {}],
  ['/v1/chat/completions/render', {}, {}],
])('a request to %s with %o gets no reply, and is no turn', (path, fields, response) => {
  expect(analyse([{ url: `http://localhost:11434${path}`, request: chat(fields), response }]).turns).toEqual([]);
});
