import { HOUR, MARKED_CACHE, type Provider, type Rules } from './provider';

const CLAUDE: Rules = {
  ...MARKED_CACHE,
  provider: 'anthropic',
  longTtl: HOUR,
  invalidates: {
    speed: 'system',
    format: 'system',
    citations: 'system',
    images: 'messages',
    toolChoice: 'messages',
    parallelTools: 'messages',
    thinking: 'messages',
    effort: 'messages',
    taskBudget: 'messages',
  },
  defaultEffort: 'high',
  tokenizer: 'claude',
  mostBreakpoints: 4,
  cachesServerTools: true,
};

const SYSTEM_MESSAGES: Partial<Rules> = { takesSystemMessages: true, toolSubset: 'message' };
const SINCE_5: Partial<Rules> = { ...SYSTEM_MESSAGES, minimum: 512, thinksByDefault: true };
const BOUND: Partial<Rules> = { ...SINCE_5, bindsThinking: true, takesEffortMessages: true };

/** By tier, newest first: the first version that each row applies to, and what differs from the above. */
const TIERS: Record<string, [since: number, rules: Partial<Rules>][]> = {
  opus: [
    [5.5, { ...BOUND, defaultEffort: 'medium' }],
    [5, { ...SINCE_5, takesEffortMessages: true }],
    [4.8, SYSTEM_MESSAGES],
    [4.7, { minimum: 2048 }],
    [4.5, { minimum: 4096 }],
    [0, { dropsReasoning: true }],
  ],
  sonnet: [
    [5.6, { ...BOUND, defaultEffort: 'medium' }],
    [5.5, BOUND],
    [5, { thinksByDefault: true }],
    [4.6, {}],
    [0, { dropsReasoning: true }],
  ],
  haiku: [
    [5.5, { ...BOUND, defaultEffort: 'medium', thinksByDefault: false }],
    [4.5, { minimum: 4096, dropsReasoning: true }],
    [0, { minimum: 2048, dropsReasoning: true }],
  ],
  fable: [
    [5.1, BOUND],
    [0, SINCE_5],
  ],
  mythos: [
    [5.1, BOUND],
    [0, SINCE_5],
  ],
};

export const anthropic: Provider = {
  id: 'anthropic',
  name: 'Anthropic',
  hosts: /(^|\.)anthropic\.com$/,
  models: /claude/,
  home: 'api.anthropic.com',
  rules({ model, host, api }) {
    const isCompatibilityEndpoint = host === 'api.anthropic.com' && api === 'openai-chat';
    return isCompatibilityEndpoint ? { ...rulesOfModel(model), bypassesCache: true } : rulesOfModel(model);
  },
  // Mythos is listed at no price of its own.
  alias: (model) => model.replace(/^claude-mythos-(?=5)/, 'claude-fable-'),
  usage: {
    input: ['input_tokens'],
    read: ['cache_read_input_tokens'],
    written: ['cache_creation_input_tokens'],
    writtenLong: ['cache_creation.ephemeral_1h_input_tokens'],
    besideInput: ['cache_read_input_tokens', 'cache_creation_input_tokens'],
    output: ['output_tokens'],
  },
};

function rulesOfModel(model: string): Rules {
  if (model.includes('mythos-preview')) return { ...CLAUDE, minimum: 2048 };
  const claude = parseClaude(model);
  if (!claude) return CLAUDE;
  const { tier, version } = claude;
  const own = TIERS[tier]?.find(([since]) => version >= since)?.[1];
  return { ...CLAUDE, tokenizer: version >= 4.7 ? 'claude-4.7' : 'claude', defersTools: version >= 4.5, ...own };
}

export function parseClaude(model: string): { tier: string; version: number } | undefined {
  const name = /claude-(?:([a-z]+)-(\d)(?:[-.](\d)(?!\d))?|(\d)(?:[-.](\d))?-([a-z]+))/.exec(model);
  if (!name) return undefined;
  return { tier: name[1] ?? name[6] ?? '', version: Number(`${name[2] ?? name[4]}.${name[3] ?? name[5] ?? 0}`) };
}
