import { build } from 'esbuild';
import { expect, test } from 'vitest';
import { modelKey, providerOf, rulesFor } from '../../../src/core/providers';

test.each([
  ['claude-sonnet-4-6', undefined, 'anthropic'],
  ['anthropic/claude-opus-5.5', 'https://openrouter.ai/api/v1', 'anthropic'],
  ['anthropic:claude-haiku-4-5', undefined, 'anthropic'],
  ['us.anthropic.claude-sonnet-4-5-20250929-v1:0', undefined, 'anthropic'],
  ['us.amazon.nova-pro-v1:0', undefined, 'bedrock'],
  ['ft:gpt-4o:acme:claude-style:x', undefined, 'openai'],
  ['openai/ft:gpt-4.1-mini:acme:7b:x', undefined, 'openai'],
  ['openai:o3', undefined, 'openai'],
  ['claude-sonnet-4-6', 'https://api.deepseek.com/anthropic', 'deepseek'],
  ['deepseek-chat', 'http://127.0.0.1:4000/v1', 'deepseek'],
  ['deepseek-v4-pro', 'https://dashscope.aliyuncs.com/compatible-mode/v1', 'qwen'],
  ['deepseek-r1:7b', 'http://localhost:11434', 'local'],
  ['ollama/glm-5.3', undefined, 'local'],
  ['mistral:7b', 'http://[::1]:8000/v1', 'local'],
  ['groq/openai/gpt-oss-120b', undefined, 'groq'],
  ['ep-20261201-abcde', 'https://ark.cn-beijing.volces.com/api/v3', 'doubao'],
  ['MiniMax-M3', undefined, 'minimax'],
  [undefined, 'https://api.anthropic.com', 'anthropic'],
  [undefined, 'api.z.ai/api/coding/paas/v4', 'glm'],
  [undefined, 'http://localhost:4000', undefined],
  [undefined, 'https://openrouter.ai/api/v1', undefined],
  ['deepseek-ai/DeepSeek-V4.1-Flash', 'https://api.together.xyz/v1', undefined],
  ['home-made', 'https://api.deepseek.com.example.org', undefined],
])('%s at %s is served by %s', (model, url, id) => {
  expect(providerOf({ model, url })?.id).toBe(id);
});

test.each([
  ['bindsThinking', ['claude-opus-5-5', 'claude-sonnet-5.6', 'claude-fable-5-1'], ['claude-fable-5', 'claude-opus-5']],
  ['dropsReasoning', ['claude-haiku-4-5', 'gpt-5.5', 'o4-mini'], ['claude-sonnet-4-6', 'gpt-5.6-sol', 'gpt-4.1']],
  ['readsWholeUnits', ['deepseek-chat'], ['kimi-k3']],
  ['defersTools', ['claude-sonnet-4-5', 'gpt-5.4'], ['claude-opus-4-1', 'gpt-5.2', 'gemini-3.5-flash']],
  ['longTtl', ['claude-sonnet-4-6', 'gpt-6-sol', 'kimi-k3'], ['gpt-4o', 'amazon.nova-pro-v1:0']],
])('%s', (ability, having, lacking) => {
  expect([...having, ...lacking].filter((model) => rulesFor({ model })[ability])).toEqual(having);
});

test('Qwen needs markers once it has one, and always on OpenRouter', () => {
  const model = 'qwen3.7-plus';
  expect(rulesFor({ model }).entries).toBe('anywhere');
  expect(rulesFor({ model }, { isMarked: true }).entries).toBe('marked');
  expect(rulesFor({ model: `openrouter/qwen/${model}` }).entries).toBe('marked');
});

test('a fine-tuned model has a cache of its own', () => {
  expect(modelKey('ft:gpt-4o:acme:claude-opus-5:x')).toBe('ft:gpt-4o:acme:claude-opus-5:x');
});

test('asking about a provider loads no library', async () => {
  const entryPoints = ['src/core/providers/index.ts'];
  const { metafile } = await build({ entryPoints, bundle: true, write: false, metafile: true });
  expect(Object.keys(metafile.inputs).filter((file) => !file.startsWith('src/core/'))).toEqual([]);
});
