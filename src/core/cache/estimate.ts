import type { Call } from '../apis/call';
import { VERBATIM } from '../apis/normalise';
import { asString, isObject, type Json } from '../base/json';
import { memoisedLast } from '../base/memoise';
import { tokenCount } from '../diff/tokens';
import type { Block, Content } from '../model/block';
import { isChip } from '../model/chip';
import { blocksOf, type Prompt } from '../model/prompt';
import type { Rules, Tokenizer } from '../providers/provider';

/** What a block's size is estimated from. The first two are counts of `o200k_base` tokens. */
export const FEATURES = ['prose', 'schema', 'tool', 'toolUse', 'block', 'preamble', 'request'] as const;

export type Features = Record<(typeof FEATURES)[number], number>;

/** Billed tokens for one unit of each feature. `npm run fit` works them out from logs with usage. */
const WEIGHTS: Record<Tokenizer, Features> = {
  claude: { prose: 1.04, schema: 1.74, tool: 19.8, toolUse: 23.8, block: 5.24, preamble: 484, request: 3.17 },
  'claude-4.7': { prose: 1.53, schema: 2.97, tool: 19.6, toolUse: 15.7, block: 1.82, preamble: 324, request: 5.82 },
  gemini: { prose: 1.01, schema: 1.06, tool: 0.22, toolUse: 16.7, block: 1, preamble: 0, request: 0 },
  openai: { prose: 0.999, schema: 0.656, tool: 4.31, toolUse: 15.5, block: 4.07, preamble: 2.62, request: 2.79 },
  template: { prose: 1, schema: 1.3, tool: 35, toolUse: 12, block: 5, preamble: 0, request: 3 },
};

/** The size of a picture or a file is not in the request. This is about one screenshot. */
const MEDIA_TOKENS = 1200;

const SERVER_TOOL = /^(web_search|file_search|code_interpreter|mcp)/;

const UNSEEN = new Set(['type', 'id', 'call_id', 'tool_use_id', 'tool_call_id', 'toolUseId']);

const estimated: Record<Tokenizer, WeakMap<Content, number>> = {
  claude: new WeakMap(),
  'claude-4.7': new WeakMap(),
  gemini: new WeakMap(),
  openai: new WeakMap(),
  template: new WeakMap(),
};

export function estimateBlock(content: Content, tokenizer: Tokenizer): number {
  let tokens = estimated[tokenizer].get(content);
  if (tokens === undefined) {
    const { prose, schema, tool, toolUse, block, media } = measure(content);
    const weights = WEIGHTS[tokenizer];
    tokens =
      media * MEDIA_TOKENS +
      prose * weights.prose +
      schema * weights.schema +
      tool * weights.tool +
      toolUse * weights.toolUse +
      block * weights.block;
    estimated[tokenizer].set(content, tokens);
  }
  return tokens;
}

export function estimateBlocks(blocks: Block[], tokenizer: Tokenizer): number {
  return blocks.reduce((sum, { content }) => sum + estimateBlock(content, tokenizer), 0);
}

/** The tokens that the provider puts ahead of the first block. */
export function estimateOverhead(prompt: Prompt, tokenizer: Tokenizer): number {
  const { request, preamble, schema } = WEIGHTS[tokenizer];
  return request + (prompt.tools.length ? preamble : 0) + schema * formatTokens(prompt);
}

/** The schema of a structured output is part of the prompt, except on Gemini. */
export function formatTokens({ params, api }: Prompt): number {
  const format = params.find(({ name, value }) => name === 'format' && value !== null);
  return format && api !== 'gemini' ? schemaTokens(format.value) : 0;
}

const schemaTokens = memoisedLast((schema: Json) => tokenCount(JSON.stringify(schema)));

/**
 * Whether a bill holds what a server tool fetched, in a log that lacks the response to say so. OpenAI's usage does
 * not tell, so the sign is a prompt far over its estimate.
 */
export function isInflated({ usage, reply }: Call, prompt: Prompt, { tokenizer }: Rules): boolean {
  const isServerTool = ({ content }: Block): boolean => SERVER_TOOL.test(asString(content.value.type) ?? '');
  if (!usage || prompt.api !== 'openai-responses' || !prompt.tools.some(isServerTool) || reply().length) return false;
  const blocks = blocksOf(prompt);
  return blocks.every(({ content }) => content.kind !== 'gap') && usage.prompt > 2 * estimateBlocks(blocks, tokenizer);
}

export function measure(content: Content): Features & { media: number } {
  const { kind } = content;
  const found = { text: 0, json: 0, media: 0 };
  if (kind !== 'control' && kind !== 'gap') collect(content.value, found);
  return {
    prose: kind === 'tool' ? found.text : found.text + found.json,
    schema: kind === 'tool' ? found.json : 0,
    tool: kind === 'tool' ? 1 : 0,
    toolUse: kind === 'call' || kind === 'result' ? 1 : 0,
    block: kind === 'tool' || kind === 'control' ? 0 : 1,
    preamble: 0,
    request: 0,
    media: found.media,
  };
}

function collect(value: Json | undefined, found: { text: number; json: number; media: number }): void {
  if (typeof value === 'string') {
    if (!isChip(value)) found.text += tokenCount(value);
    else if (!value.startsWith('⟦sealed')) found.media++;
  } else if (Array.isArray(value)) {
    for (const item of value) collect(item, found);
  } else if (isObject(value)) {
    for (const key in value) {
      const inner = value[key];
      if (VERBATIM.has(key) && typeof inner !== 'string') found.json += tokenCount(JSON.stringify(inner));
      else if (!UNSEEN.has(key)) collect(inner, found);
    }
  }
}
