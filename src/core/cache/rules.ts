// Each provider's cache rules, as data. docs/accuracy.md lists the ones that no bill has confirmed.
import type { Call } from '../apis/call';
import type { PromptLayer } from '../exchange';
import { blocksOf, type ParamName, type Prompt } from '../prompt';

export const RULES_DATE = '2026-12-31';

export type Tokenizer = 'claude' | 'claude-4.7' | 'openai' | 'gemini';

export interface Rules {
  family: 'claude' | 'nova' | 'openai' | 'openai-steps' | 'gemini' | 'automatic' | 'unknown';
  /**
   * Where entries exist. `marked`: at breakpoints only. `messages`: also at the end of the newest message.
   * `anywhere`: at any token, so a prediction is an upper bound.
   */
  entries: 'marked' | 'messages' | 'anywhere';
  /** The shortest prefix that is cached, in tokens. */
  minimum: number;
  /** Seconds that an idle entry usually lives. */
  ttl: number;
  /** Seconds that it can live at most, where that is longer. */
  longestTtl?: number;
  /** Reads are whole multiples of this. */
  step: number;
  /** How far a healthy billed read can fall short of the previous prompt. */
  slack: number;
  /** The first layer that a changed parameter loses. */
  invalidates: Partial<Record<ParamName, PromptLayer>>;
  /** A new user turn makes the provider drop earlier thinking. */
  stripsThinking?: boolean;
  defaultEffort?: string;
  tokenizer: Tokenizer;
}

/** How many positions a breakpoint searches, itself included. */
export const LOOKBACK = 20;

const HOUR = 3600;

const CLAUDE: Rules = {
  family: 'claude',
  entries: 'marked',
  minimum: 1024,
  ttl: 300,
  step: 1,
  slack: 32,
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
};

/** By tier, newest first: the first version that each row applies to, and what differs from the above. */
const CLAUDE_MODELS: Record<string, [since: number, rules: Partial<Rules>][]> = {
  opus: [
    [5.5, { minimum: 512, defaultEffort: 'medium' }],
    [5, { minimum: 512 }],
    [4.8, {}],
    [4.7, { minimum: 2048 }],
    [4.5, { minimum: 4096 }],
    [0, { stripsThinking: true }],
  ],
  sonnet: [
    [5.6, { minimum: 512, defaultEffort: 'medium' }],
    [5.5, { minimum: 512 }],
    [4.6, {}],
    [0, { stripsThinking: true }],
  ],
  haiku: [
    [5.5, { minimum: 512, defaultEffort: 'medium' }],
    [4.5, { minimum: 4096, stripsThinking: true }],
    [0, { minimum: 2048, stripsThinking: true }],
  ],
  fable: [[0, { minimum: 512 }]],
  mythos: [[0, { minimum: 512 }]],
};

const OPENAI: Rules = {
  family: 'openai',
  entries: 'messages',
  minimum: 1024,
  ttl: 1800,
  step: 1,
  // The API reads to the token, but the Codex backend reads in steps of 1,024.
  slack: 1152,
  invalidates: {
    cacheKey: 'tools',
    serviceTier: 'tools',
    parallelTools: 'tools',
    format: 'tools',
    effort: 'tools',
    verbosity: 'tools',
  },
  tokenizer: 'openai',
};

const OPENAI_STEPS: Rules = {
  ...OPENAI,
  family: 'openai-steps',
  entries: 'anywhere',
  longestTtl: 24 * HOUR,
  step: 128,
  slack: 1024,
};

const UNKNOWN: Rules = {
  family: 'unknown',
  entries: 'anywhere',
  minimum: 0,
  ttl: Infinity,
  step: 1,
  slack: 528,
  invalidates: {},
  tokenizer: 'openai',
};

const GEMINI: Rules = { ...UNKNOWN, family: 'gemini', minimum: 4096, slack: 1024, tokenizer: 'gemini' };

const OTHERS: [RegExp, Rules][] = [
  [/gpt-(5\.[6-9]|[6-9])/, OPENAI],
  [/gpt-5\.5/, { ...OPENAI_STEPS, slack: 2176 }],
  [/gpt-(4o|4\.\d|5|audio)|^o\d|codex/, OPENAI_STEPS],
  [/gemini-2\.5/, { ...GEMINI, minimum: 2048 }],
  [/gemini-[4-9]/, { ...GEMINI, slack: 2176 }],
  [/gemini/, GEMINI],
  [/deepseek/, { ...UNKNOWN, family: 'automatic', minimum: 128, step: 128 }],
  [/grok/, { ...UNKNOWN, family: 'automatic', minimum: 64, step: 64 }],
  [
    /amazon\.nova/,
    { ...CLAUDE, family: 'nova', minimum: 1000, invalidates: { toolChoice: 'tools' }, tokenizer: 'openai' },
  ],
];

const known = new Map<string, Rules>();

/** The model decides, not the wire format. A gateway's alias is looked up by the model that answered. */
export function rulesFor(model: string | null, served: string | null = null): Rules {
  const [answering, asked] = [lookUp(served ?? ''), lookUp(model ?? '')];
  return answering.family === 'unknown' ? asked : answering;
}

/** Bedrock and Vertex name the model in the URL or behind a profile. Markers in their requests show it to be Claude. */
export function rulesOf({ model, served }: Call, prompt: Prompt): Rules {
  const rules = rulesFor(model, served);
  const isUnnamed = rules.family === 'unknown' && (model === null || model.includes('application-inference-profile'));
  const isClaude = prompt.api === 'anthropic' || prompt.api === 'converse';
  return isUnnamed && isClaude && blocksOf(prompt).some(({ mark }) => mark) ? CLAUDE : rules;
}

/** One name for a model under all its aliases, hosts and snapshots, such as `claude-sonnet-4.5`. */
export function modelKey(model: string | null): string {
  const claude = parseClaude(model ?? '');
  return claude ? `claude-${claude.tier}-${claude.version}` : (model ?? '').toLowerCase().replace(/^.*\//, '');
}

function lookUp(model: string): Rules {
  let rules = known.get(model);
  if (!rules) {
    const name = modelKey(model);
    rules = claudeRules(model) ?? OTHERS.find(([pattern]) => pattern.test(name))?.[1] ?? UNKNOWN;
    known.set(model, rules);
  }
  return rules;
}

function claudeRules(model: string): Rules | undefined {
  const claude = parseClaude(model);
  if (!claude) return /claude/i.test(model) ? CLAUDE : undefined;
  const own = CLAUDE_MODELS[claude.tier]?.find(([since]) => claude.version >= since)?.[1];
  return { ...CLAUDE, tokenizer: claude.version >= 4.7 ? 'claude-4.7' : 'claude', ...own };
}

function parseClaude(model: string): { tier: string; version: number } | undefined {
  const name = /claude-(?:([a-z]+)-(\d)(?:[-.](\d)(?!\d))?|(\d)(?:[-.](\d))?-([a-z]+))/.exec(model.toLowerCase());
  if (!name) return undefined;
  return { tier: name[1] ?? name[6] ?? '', version: Number(`${name[2] ?? name[4]}.${name[3] ?? name[5] ?? 0}`) };
}
