import { isSameJson, type Json } from '../base/json';
import { sameContents, type Block, type Mark } from './block';
import type { Api } from './evidence';
import type { PromptLayer } from './exchange';
import type { History } from './history';

export const LAYERS: readonly PromptLayer[] = ['tools', 'system', 'messages'];

/** The order in which most chat templates print them. */
export const SYSTEM_FIRST: readonly PromptLayer[] = ['system', 'tools', 'messages'];

export interface Layers {
  tools: Block[];
  system: Block[];
  messages: History;
}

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

/** What a request as a whole asks of the cache. */
export interface Caching {
  /** A breakpoint on its last block. */
  automatic?: Mark;
  /** Only marked blocks are cached. */
  explicitOnly?: boolean;
  ttl?: number;
  /** The field that turns cache writes off. */
  turnedOffBy?: string;
}

/** A request in cache order, with the history of a delta request filled in. */
export interface Prompt extends Layers {
  api: Api;
  model: string | null;
  params: Param[];
  /** Tools that stay out of the prefix. One that was loaded also stands in `messages`, where it was loaded. */
  deferred: Block[];
  caching: Caching;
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
  return prompt.tools.concat(prompt.system, prompt.messages.slice());
}

/** How many blocks come before the messages. */
export function headLength({ tools, system }: Layers): number {
  return tools.length + system.length;
}

/** The block at an index that is counted over tools, system and messages. */
export function blockAt(prompt: Layers, index: number): Block | undefined {
  const { tools, system, messages } = prompt;
  const head = headLength(prompt);
  return index >= head ? messages.at(index - head) : (tools[index] ?? system[index - tools.length]);
}

export function sameParams(a: Param[], b: Param[]): boolean {
  return a === b || (a.length === b.length && a.every((param, i) => isSameParam(param, b[i])));
}

function isSameParam(a: Param, b: Param | undefined): boolean {
  return a === b || (a.name === b?.name && a.path === b.path && isSameJson(a.value, b.value));
}

/** Whether a request has any cache marker. */
export function hasMarker({ tools, system, messages, caching }: Layers & Pick<Prompt, 'caching'>): boolean {
  return (
    caching.automatic !== undefined || messages.marked !== undefined || system.some(isMarked) || tools.some(isMarked)
  );
}

function isMarked({ mark }: Block): boolean {
  return mark !== undefined;
}

export function hasSameHead(a: Layers, b: Layers): boolean {
  return sameContents(a.tools, b.tools) && sameContents(a.system, b.system);
}
