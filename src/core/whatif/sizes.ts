// A replay has no bills, so it takes its sizes from the turns of the log, which were scaled to theirs.
import { estimateBlock, estimateBlocks, estimateOverhead } from '../cache/estimate';
import { rulesOf } from '../cache/rules';
import { isUnsafeFork } from '../lineage/agents';
import type { PromptLayer } from '../model/exchange';
import { LAYERS, sameContents, type Block, type Content } from '../model/prompt';
import type { Turn } from '../turns/turn';
import type { Draft } from './draft';

/** The sizes of a turn's blocks, and billed over estimated tokens for blocks that it lacks. */
export interface Measure {
  tokens: Map<Content, number>;
  scale: Record<PromptLayer | 'overhead', number>;
}

/** A larger ratio comes from content that the log does not show, and says nothing about a reminder. */
const MOST_SCALE = 2;

/** The tokens up to and including each block of a draft. `prose` is any text, to compare two tokenizers by. */
export function sizesOf({ turn, call, prompt }: Draft, prose: Content): ArrayLike<number> {
  const [real, replayed] = [turn.rules.tokenizer, rulesOf(call, prompt).tokenizer];
  if (real === replayed && LAYERS.every((layer) => sameContents(prompt[layer], turn.prompt[layer]))) {
    return turn.cache.sizes;
  }
  const { tokens, scale } = measureOf(turn);
  const factorOf = (content: Content): number => {
    const sample = content.kind === 'gap' ? prose : content;
    return real === replayed ? 1 : estimateBlock(sample, replayed) / (estimateBlock(sample, real) || 1);
  };
  // A fork made safe has its parent's blocks, at the sizes that they had there.
  const borrowed = isUnsafeFork(turn) && turn.parent ? measureOf(turn.parent).tokens : undefined;
  const sizes: number[] = [];
  const preamble = prompt.missing.length
    ? estimateOverhead(prompt, real) * factorOf(prose)
    : estimateOverhead(prompt, replayed);
  let size = preamble * scale.overhead;
  for (const layer of LAYERS) {
    for (const { content } of prompt[layer]) {
      const own = borrowed?.get(content) ?? tokens.get(content) ?? estimateBlock(content, real) * scale[layer];
      sizes.push((size += own * factorOf(content)));
    }
  }
  return sizes;
}

export function addedTokens({ turn, added }: Draft): number {
  return added.length && estimateBlocks(added, turn.rules.tokenizer) * measureOf(turn).scale.messages;
}

export function measureOf({ prompt, cache: { sizes }, rules }: Turn): Measure {
  const first: Block | undefined = prompt.tools[0] ?? prompt.system[0] ?? prompt.messages[0];
  const hidden = estimateOverhead(prompt, rules.tokenizer);
  // The provider's own preamble is counted with the first block, but does not move with it.
  const overhead = first ? (sizes[0] ?? 0) / (hidden + estimateBlock(first.content, rules.tokenizer)) : 1;
  const measure: Measure = {
    tokens: new Map(),
    scale: { overhead, tools: overhead, system: overhead, messages: Math.min(overhead, MOST_SCALE) },
  };
  let [index, size] = [0, hidden * overhead];
  for (const layer of LAYERS) {
    const start = size;
    for (const { content } of prompt[layer]) {
      const end = sizes[index++] ?? size;
      measure.tokens.set(content, Math.max(0, end - size));
      size = end;
    }
    const estimate = layer === 'messages' ? 0 : estimateBlocks(prompt[layer], rules.tokenizer);
    if (estimate) measure.scale[layer] = (size - start) / estimate;
  }
  return measure;
}
