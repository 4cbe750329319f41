// What a provider's file says. docs/accuracy.md lists the rules that no bill has confirmed.
import type { Api } from '../model/evidence';
import type { PromptLayer } from '../model/exchange';
import type { ParamName } from '../model/prompt';

export const RULES_DATE = '2026-12-31';

export const MINUTE = 60;
export const HOUR = 3600;

/** How many positions a breakpoint searches, itself included. */
export const LOOKBACK = 20;

export type ProviderId =
  | 'anthropic'
  | 'openai'
  | 'google'
  | 'bedrock'
  | 'vertex'
  | 'azure'
  | 'openrouter'
  | 'deepseek'
  | 'kimi'
  | 'qwen'
  | 'glm'
  | 'minimax'
  | 'doubao'
  | 'xai'
  | 'groq'
  | 'mistral'
  | 'local';

/** `other` is a server of one's own that has open weights, and whose answers name no engine. */
export type EngineId = 'llama.cpp' | 'ollama' | 'vllm' | 'sglang' | 'other';

export interface Provider {
  id: ProviderId;
  name: string;
  /** The host names of its API. */
  hosts: RegExp;
  /** What LiteLLM and LangChain put before a model's name to send it here, as in `groq/…` or `ollama:…`. */
  prefixes?: string[];
  /** The ids by which only this host knows the models that it resells. */
  modelIds?: RegExp;
  /** The models that it makes, by their bare names. */
  models?: RegExp;
  /** The host whose prices hold for its models where a log names no other. */
  home?: string;
  /** Its cache serves whatever model is asked of it. At any other host, the model's maker decides the rules. */
  hasOwnCache?: boolean;
  rules?(target: Target): Rules;
  /** For a reseller: how it changes the rules of a model's maker. */
  resold?(rules: Rules, target: Target): Rules;
  /** The model that answers, where its API maps other names to its own. */
  alias?(model: string): string;
  /** The time at which the price library gives the price that holds at `time`. Both are epoch milliseconds. */
  pricedAt?(time: number): number;
  /** Whether it charges a tenth more for a model in one region than at its global endpoint. */
  hasRegionalRate?(model: string, region: string): boolean;
  usage?: UsageFields;
}

/** What is known of a request when its rules are chosen. */
export interface Target {
  /** The model's bare name, or nothing. */
  model: string;
  host: string;
  api?: Api;
  /** Whether it has any cache marker. */
  isMarked?: boolean;
  /** The provider that a router passed it to. */
  upstream?: string;
}

/** Paths in a usage object. Case and underscores do not count, since SDKs respell them. */
export interface UsageFields {
  /** Where a response holds that object, if not under `usage`. The empty path is the response itself. */
  places?: string[];
  /** Counts the cached tokens too, unless one of `besideInput` is there. */
  input?: string[];
  read?: string[];
  written?: string[];
  writtenLong?: string[];
  /** The read and write fields that `input` leaves out. */
  besideInput?: string[];
  output?: string[];
  /** Billed as output, and left out of `output`. */
  besideOutput?: string[];
  /** The charge, and the dollars in one unit of it. */
  charge?: [path: string, usd: number][];
}

/** `template` stands for any open model, whose chat template prints each tool as JSON. */
export type Tokenizer = 'claude' | 'claude-4.7' | 'openai' | 'gemini' | 'template';

export interface Rules {
  /** Null where no rules are known. */
  provider: ProviderId | null;
  /**
   * Where entries exist. `marked`: at breakpoints only. `messages`: also at the end of the newest message.
   * `anywhere`: at any token, so a prediction is an upper bound.
   */
  entries: 'marked' | 'messages' | 'anywhere';
  /** The shortest prefix that is cached, in tokens. Infinite for a model with no cache. */
  minimum: number;
  /** The longest prefix that is cached, where there is a limit. */
  maximum?: number;
  /** Seconds that an idle entry usually lives. Infinite where that is not published. */
  ttl: number;
  /** Seconds that it can live at most, where that is longer. */
  longestTtl?: number;
  /** The longer lifetime that a request can ask for, in seconds. */
  longTtl?: number;
  /** What a write costs as a multiple of plain input, for the usual and the long lifetime. Absent where it is free. */
  writeFees?: [usual: number, long: number];
  /** Reads are whole multiples of this. */
  step: number;
  /** How far a healthy billed read can fall short of the previous prompt. */
  slack: number;
  /** The first layer that a changed parameter loses. */
  invalidates: Partial<Record<ParamName, PromptLayer>>;
  defaultEffort?: string;
  /** A request that says nothing of thinking gets adaptive thinking. */
  thinksByDefault?: boolean;
  tokenizer: Tokenizer;

  /** The self-hosted engine whose cache this is. */
  engine?: EngineId;
  /** Its usage has no count of cached tokens where that would be zero. */
  omitsZeroRead?: boolean;
  /** More breakpoints than this are refused, and so is a long lifetime after a short one. */
  mostBreakpoints?: number;
  /** A `cache_control` on the request as a whole is refused. */
  refusesTopLevelMarker?: boolean;
  /** The model has a cache, but this endpoint never uses it. */
  bypassesCache?: boolean;
  /** A request with no marker may get a read all the same, from a best-effort cache. */
  mayCacheUnmarked?: boolean;
  /** A marker on a message, and not on one of its content blocks, is ignored. */
  ignoresMessageMarks?: boolean;
  /** Its automatic cache has been seen to store nothing where markers would have. */
  prefersMarkers?: boolean;
  /** A read ends only where an earlier request ended, or where two earlier requests parted. */
  readsWholeUnits?: boolean;
  /** What the model generated is stored behind the prompt. */
  cachesReplies?: boolean;
  /** Its server tools store an entry after each of their results. */
  cachesServerTools?: boolean;
  /** What a client sends to reach the same machine each time. */
  routingKey?: string;
  /** A user message makes the provider drop all earlier reasoning. */
  dropsReasoning?: boolean;
  /** A replayed thinking block is refused unless everything before it is unchanged. */
  bindsThinking?: boolean;
  /** How a request can say which of its tools may be called, and keep its cache. */
  toolSubset?: 'parameter' | 'message';
  defersTools?: boolean;
  /** A message with the role `system` may stand in the history. */
  takesSystemMessages?: boolean;
  /** A message in the history can change the reasoning effort from there on. */
  takesEffortMessages?: boolean;
}

/** Plain prefix matching, which the automatic caches start from. */
export const PREFIX_CACHE: Rules = {
  provider: null,
  entries: 'anywhere',
  minimum: 0,
  ttl: Infinity,
  step: 1,
  slack: 528,
  invalidates: {},
  tokenizer: 'openai',
};

/** Anthropic's scheme of markers, which others have taken over. */
export const MARKED_CACHE: Rules = {
  ...PREFIX_CACHE,
  entries: 'marked',
  minimum: 1024,
  ttl: 5 * MINUTE,
  writeFees: [1.25, 2],
  slack: 32,
};
