import { describe, expect, test } from 'vitest';
import { analyse, billed, cached, chat, claude, conversation, last, RULES, sent, START } from '../builder';

const turnOf = (response, model = 'gpt-4.1', rest = {}) => last([{ request: chat({ model }), response, ...rest }]);
const usage = (more) => ({ usage: { prompt_tokens: 5000, completion_tokens: 10, ...more } });

test.each([
  ['DeepSeek', usage({ prompt_cache_hit_tokens: 4096 })],
  ['Kimi', usage({ cached_tokens: 4096 })],
  ['Kimi, streamed', { choices: [usage({ cached_tokens: 4096 })] }],
  ['Groq, streamed', { x_groq: usage({ prompt_tokens_details: { cached_tokens: 4096 } }) }],
  ['Mistral', usage({ num_cached_tokens: 4096 })],
  ['Mistral, misspelt', usage({ prompt_token_details: { cached_tokens: 4096 } })],
  ['llama.cpp', { timings: { cache_n: 4096, prompt_n: 904, predicted_n: 10 } }],
  ['llama.cpp, with usage', { ...usage(), timings: { cache_n: 4096, prompt_n: 904 } }],
  ['Ollama', { prompt_eval_count: 5000, prompt_eval_cached_count: 4096, eval_count: 10 }],
  ['Gemini Interactions', { usage: { total_input_tokens: 5000, total_cached_tokens: 4096, total_output_tokens: 10 } }],
  [
    "Google's Python SDK",
    { usage_metadata: { prompt_token_count: 5000, cached_content_token_count: 4096, candidates_token_count: 10 } },
  ],
  [
    'an SDK in camel case',
    { usage: { promptTokens: 5000, completionTokens: 10, promptTokensDetails: { cachedTokens: 4096 } } },
  ],
  [
    'LangChain',
    { usage_metadata: { input_tokens: 5000, output_tokens: 10, input_token_details: { cache_read: 4096 } } },
  ],
  [
    'a gateway that fills one spelling with zero',
    usage({ prompt_tokens_details: { cached_tokens: 0 }, cache_read_input_tokens: 4096 }),
  ],
])('the usage of %s', (_, response) => {
  expect(turnOf(response)).toMatchObject({ basis: 'billed', tokens: { prompt: 5000, read: 4096, output: 10 } });
});

test('a count that a server does not give is unknown', () => {
  const response = { usage: { input_tokens: 5000, input_tokens_details: { cached_tokens: 0 } } };
  const ollama = turnOf(response, 'qwen3:8b', { url: 'http://localhost:11434/v1/chat/completions' });
  expect([ollama.tokens.read, turnOf({ prompt_eval_count: 5000 }).tokens.read]).toEqual([null, null]);
});

test('reasoning is counted once, wherever the provider puts it', () => {
  const output = (completion_tokens, total_tokens) =>
    turnOf(usage({ completion_tokens, total_tokens, completion_tokens_details: { reasoning_tokens: 200 } })).tokens
      .output;
  expect([output(300, 5500), output(500, 5500)]).toEqual([500, 500]);
});

describe('dollars', () => {
  const usd = (...args) => turnOf(...args).cost.usd;
  const MILLION = cached(100_000, 0);

  test('are those of the model that answered', () => {
    expect(usd({ ...MILLION, model: 'gpt-4.1-mini-2025-04-14' })).toBeCloseTo(0.04);
    expect(usd({ ...MILLION, model: 'house-model' })).toBeNull();
    expect(
      usd(MILLION, 'claude-opus-5-5', {
        url: 'https://api.deepseek.com/anthropic/v1/messages',
        time: Date.UTC(2026, 11, 30, 12),
      }),
    ).toBeCloseTo(0.066);
  });

  test.each([
    ['claude-sonnet-4-6', 'https://api.z.ai/api/anthropic/v1/messages'],
    ['deepseek-v4-pro', 'https://dashscope.aliyuncs.com/compatible-mode/v1/chat/completions'],
    ['gpt-oss-120b', 'http://127.0.0.1:8000/v1/chat/completions'],
  ])("are not the maker's for %s at %s", (model, url) => {
    expect(usd(MILLION, model, { url })).toBeNull();
  });

  test.each([
    ['gemini-4-neon', 0.3],
    ['kimi-k3.1-pro', 0.2],
    ['glm-5.4', 0.14],
    ['MiniMax-M4', 0.08],
    ['mistral-small-latest', 0.015],
    ['openrouter/anthropic/claude-opus-5.6', 0.4],
  ])('are known for %s', (model, expected) => {
    expect(usd(MILLION, model)).toBeCloseTo(expected, 4);
  });

  test('follow a stated charge, and so does the waste', () => {
    expect(usd(usage({ cost_in_usd_ticks: 2e8 }))).toBeCloseTo(0.02);
    expect(usd(usage({ cost: 0.001, is_byok: true, cost_details: { upstream_inference_cost: 0.02 } }))).toBeCloseTo(
      0.021,
      4,
    );
    const wasted = (more) =>
      last(sent(conversation(2), { response: billed(0, 3000) }, { response: billed(0, 4000, 0, more) })).cost.wastedUsd;
    expect(wasted({ cost: 0.03 })).toBeCloseTo(2 * wasted(), 6);
  });

  test('of a read are unknown where no price is listed for it', () => {
    const log = conversation(3, (n) => ({ model: 'gpt-5.2-pro', system: `Step ${Math.min(n, 2)}\n${RULES}` }), chat);
    const { turns } = analyse(
      sent(log, ...[cached(3000, 0), cached(3300, 0), cached(3600, 3200)].map((response) => ({ response }))),
    );
    expect(turns.map(({ cost }) => [cost.usd !== null, cost.wastedUsd])).toEqual([
      [true, 0],
      [true, null],
      [false, 0],
    ]);
  });

  test("are halved at DeepSeek outside a working day's peak hours", () => {
    const at = (day, hour) => usd(MILLION, 'deepseek-flash', { time: Date.UTC(2026, 11, day, hour) });
    expect([at(30, 7), at(30, 12), at(26, 7)].map((one) => one.toFixed(3))).toEqual(['0.030', '0.015', '0.015']);
  });

  test("include Kimi's long write and a compaction's pass", () => {
    const written = usage({
      completion_tokens: 0,
      prompt_tokens_details: { cached_tokens: 0, cache_write_tokens: 5000 },
    });
    const request = chat({ model: 'kimi-k3', prompt_cache_options: { ttl: '1h' } });
    expect(last([{ request, response: written, time: START }]).cost.usd).toBeCloseTo(0.03, 6);
    const pass = (type, input) => ({ type, ...billed(0, 0, input).usage });
    const response = billed(0, 0, 1000, { iterations: [pass('compaction', 99_000), pass('message', 1000)] });
    expect(last([{ request: claude(), response }]).cost.usd).toBeCloseTo(0.3, 6);
  });
});
