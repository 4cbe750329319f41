import { PREFIX_CACHE, type Provider } from './provider';

/** Google publishes no steps. Bills show that reads grow in blocks, so a sound prefix is read short by up to one. */
const SLACK: [RegExp, number][] = [
  // Gemini 4 bills the last 2,050 tokens of a request again, unless the next one adds as many.
  [/gemini-[4-9]/, 2176],
  [/gemini-3.*flash/, 8192],
  [/gemini-3/, 4096],
  [/gemini-2\.5-pro/, 2048],
];

export const google: Provider = {
  id: 'google',
  name: 'Google',
  hosts: /^(generativelanguage|cloudcode-pa)\.googleapis\.com$/,
  models: /gemini/,
  home: 'generativelanguage.googleapis.com',
  rules: ({ model }) => ({
    ...PREFIX_CACHE,
    provider: 'google',
    minimum: model.includes('gemini-2.5') ? 2048 : 4096,
    slack: SLACK.find(([name]) => name.test(model))?.[1] ?? 1024,
    tokenizer: 'gemini',
    toolSubset: 'parameter',
  }),
  usage: {
    places: ['usageMetadata', 'usage_metadata'],
    input: ['promptTokenCount', 'total_input_tokens'],
    read: ['cachedContentTokenCount', 'total_cached_tokens'],
    output: ['candidatesTokenCount', 'total_output_tokens'],
    besideOutput: ['thoughtsTokenCount', 'total_thought_tokens'],
  },
};
