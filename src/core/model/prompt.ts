import type { Json, JsonObject } from '../base/json';
import type { Api } from './evidence';
import type { PromptLayer } from './exchange';

export const LAYERS: readonly PromptLayer[] = ['tools', 'system', 'messages'];

/** `control` is a message's own fields; `gap` stands for a part of the prompt that the log does not hold. */
export type Kind =
  'text' | 'tool' | 'call' | 'result' | 'thinking' | 'media' | 'compaction' | 'control' | 'gap' | 'other';

/** What a block says, wherever it stands. Equal contents are one object, so `===` compares them. */
export interface Content {
  hash: string;
  /** `assistant` for all that the model produced, whatever the API calls it. */
  role: string;
  kind: Kind;
  /** The block less what the provider ignores. */
  value: JsonObject;
  /** The tool that is defined or called. */
  name?: string;
  /** Ties a tool result to its call. */
  callId?: string;
  /** The deferred tools that this block loads. */
  loads: string[];
  hasImage: boolean;
  hasCitations: boolean;
}

/** A cache breakpoint. Without `ttl` (seconds) it has the provider's default lifetime. */
export interface Mark {
  ttl?: number;
  /** It was sent on the message, and not on one of its content blocks. */
  isOnMessage?: boolean;
}

export interface Block {
  content: Content;
  /** The place in the request as sent. */
  path: string;
  /** The value at `path`. */
  raw: Json;
  mark?: Mark;
  endsMessage?: boolean;
}

export type Layers = Record<PromptLayer, Block[]>;

export type ParamName =
  | 'toolChoice'
  | 'parallelTools'
  | 'thinking'
  | 'effort'
  | 'format'
  | 'verbosity'
  | 'taskBudget'
  | 'speed'
  | 'serviceTier'
  | 'cacheKey'
  | 'betas'
  | 'contextEdits'
  | 'images'
  | 'citations'
  | 'echoedEffort'
  | 'unknown';

/** A request field that is no part of the text but may be part of the cache key. */
export interface Param {
  name: ParamName;
  path: string;
  /** Null where the field is absent or has its default. */
  value: Json;
}

/** A request in cache order, with the history of a delta request filled in. */
export interface Prompt extends Layers {
  api: Api;
  model: string | null;
  params: Param[];
  /** Tools that stay out of the prefix. One that was loaded also stands in `messages`, where it was loaded. */
  deferred: Block[];
  /** A breakpoint that the request asks for as a whole, and whether only marked blocks are cached. */
  caching: { automatic?: Mark; explicitOnly?: boolean; ttl?: number };
  /** The layers that the log does not hold. */
  missing: PromptLayer[];
}

/** Billed tokens. Null means that the provider did not say, never zero. */
export interface Usage {
  /** Includes cached tokens. */
  prompt: number;
  read: number | null;
  written: number | null;
  /** The part of `written` with the long lifetime. */
  writtenLong: number | null;
  output: number;
  /** Server tools or a compaction made the provider run the prompt several times, and the figures are sums. */
  multiPass: boolean;
}

export function blocksOf(prompt: Layers): Block[] {
  return prompt.tools.concat(prompt.system, prompt.messages);
}

export function isReply(block: Block): boolean {
  return block.content.role === 'assistant';
}

export function textOf(content: Content): string {
  return typeof content.value.text === 'string' ? content.value.text : '';
}

export function sameContents(a: Block[], b: Block[]): boolean {
  return a.length === b.length && a.every((block, i) => block.content === b[i]?.content);
}
