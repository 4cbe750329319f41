// The sizes that the blocks of a logged turn had, which were scaled to its bill.
import { isSameList, once } from '../base/memoise';
import { estimateBlock, estimateBlocks, estimateOverhead } from '../cache/estimate';
import type { Block, Content } from '../model/block';
import type { PromptLayer } from '../model/exchange';
import { blockAt, headLength } from '../model/prompt';
import type { Turn } from '../turns/turn';

/** A larger ratio comes from content that the log does not show, and says nothing about a reminder. */
const MOST_SCALE = 2;

/** The tools and the system prompt of a turn. Turns in a row that have the same blocks at the same sizes share one. */
export interface LoggedHead {
  /** Billed over estimated tokens, for blocks that the turn lacks. */
  scale: Record<PromptLayer | 'overhead', number>;
  tokens: Map<Content, number>;
}

let last: { key: unknown[]; head: LoggedHead } | undefined;

export const loggedHeadOf = once((turn: Turn): LoggedHead => {
  const { prompt, cache, rules } = turn;
  const ends = [0, prompt.tools.length - 1, headLength(prompt) - 1].map((index) => cache.sizes.upTo(index));
  const key = [prompt.tools, prompt.system, prompt.params, blockAt(prompt, 0), rules, ...ends];
  if (!last || !isSameList(last.key, key)) last = { key, head: measureHead(turn) };
  return last.head;
});

/** The size of each of a turn's messages from block `from` on. */
export function messageTokensOf(turn: Turn, from: number): Map<Content, number> {
  const { prompt } = turn;
  return tokensOf(turn, prompt.messages.slice(from), headLength(prompt) + from, loggedHeadOf(turn).scale.overhead);
}

function measureHead(turn: Turn): LoggedHead {
  const { prompt, cache, rules } = turn;
  const first = blockAt(prompt, 0);
  const hidden = estimateOverhead(prompt, rules.tokenizer);
  // The provider's own preamble is counted with the first block, but does not move with it.
  const overhead = first ? cache.sizes.upTo(0) / (hidden + estimateBlock(first.content, rules.tokenizer)) : 1;
  const scale = { overhead, tools: overhead, system: overhead, messages: Math.min(overhead, MOST_SCALE) };
  let blocks = 0;
  let start = hidden * overhead;
  for (const layer of ['tools', 'system'] as const) {
    if (!prompt[layer].length) continue;
    blocks += prompt[layer].length;
    const end = cache.sizes.upTo(blocks - 1);
    const estimate = estimateBlocks(prompt[layer], rules.tokenizer);
    if (estimate) scale[layer] = (end - start) / estimate;
    start = end;
  }
  return { scale, tokens: tokensOf(turn, prompt.tools.concat(prompt.system), 0, overhead) };
}

/** `blocks` are those of the turn from the index `first` on. */
function tokensOf(turn: Turn, blocks: Block[], first: number, overheadScale: number): Map<Content, number> {
  const { prompt, cache, rules } = turn;
  const tokens = new Map<Content, number>();
  if (!blocks.length) return tokens;
  let start = first ? cache.sizes.upTo(first - 1) : estimateOverhead(prompt, rules.tokenizer) * overheadScale;
  blocks.forEach(({ content }, i) => {
    const end = cache.sizes.upTo(first + i);
    tokens.set(content, Math.max(0, end - start));
    start = end;
  });
  return tokens;
}
