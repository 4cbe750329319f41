import { HOUR, MINUTE, PREFIX_CACHE, type Provider, type Rules } from './provider';

/** GPT-3.5, which Azure spells `gpt-35`, and GPT-4, but not `gpt-4o` or `gpt-4.1`. */
const MODEL_WITHOUT_CACHE = /gpt-(3\.?5|4(?![o.]))/;

const BEFORE_5_6: Rules = {
  ...PREFIX_CACHE,
  provider: 'openai',
  minimum: 1024,
  ttl: 30 * MINUTE,
  longestTtl: 24 * HOUR,
  step: 128,
  slack: 1024,
  invalidates: {
    cacheKey: 'tools',
    serviceTier: 'tools',
    parallelTools: 'tools',
    format: 'tools',
    effort: 'tools',
    verbosity: 'tools',
  },
  routingKey: 'prompt_cache_key',
  toolSubset: 'parameter',
};

const SINCE_5_6: Rules = {
  ...BEFORE_5_6,
  entries: 'messages',
  longestTtl: undefined,
  longTtl: 12 * HOUR,
  writeFees: [1.25, 2.5],
  step: 1,
  // The API reads to the token, but the Codex backend reads in steps of 1,024.
  slack: 1152,
  routingKey: undefined,
  defersTools: true,
};

export const openai: Provider = {
  id: 'openai',
  name: 'OpenAI',
  hosts: /(^|\.)(openai|chatgpt)\.com$/,
  models: /gpt-(\d|audio)|^o\d|codex/,
  home: 'api.openai.com',
  rules({ model, api }) {
    if (MODEL_WITHOUT_CACHE.test(model)) return { ...BEFORE_5_6, minimum: Infinity };
    const version = versionOf(model);
    const defaultEffort = version === 5.5 || version === 5.6 ? 'medium' : undefined;
    if (version >= 5.6) {
      // Chat Completions has neither the long lifetime nor `configuration_update`.
      if (api === 'openai-chat') return { ...SINCE_5_6, defaultEffort, longTtl: undefined };
      return { ...SINCE_5_6, defaultEffort, takesEffortMessages: version >= 6 };
    }
    return {
      ...BEFORE_5_6,
      defaultEffort,
      slack: version === 5.5 ? 2176 : BEFORE_5_6.slack,
      dropsReasoning: version >= 5 || /^o\d|codex/.test(model),
      defersTools: version >= 5.4,
    };
  },
  // The regional surcharge applies to the models released since 2026-03-05, which are GPT-5.4 and later.
  hasRegionalRate: (model) => versionOf(model) >= 5.4,
  usage: {
    input: ['prompt_tokens', 'input_tokens'],
    read: ['input_tokens_details.cached_tokens', 'prompt_tokens_details.cached_tokens', 'cached_input_tokens'],
    written: ['input_tokens_details.cache_write_tokens', 'prompt_tokens_details.cache_write_tokens'],
    writtenLong: ['input_tokens_details.cache_write_tokens_details.ttl_12h_tokens'],
    output: ['completion_tokens', 'output_tokens'],
  },
};

/** 5.4 for `gpt-5.4-mini`, and 0 for a model with no such number, such as `o3`. */
function versionOf(model: string): number {
  return Number(/gpt-(\d(?:\.\d)?)/.exec(model)?.[1] ?? 0);
}
