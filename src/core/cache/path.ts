import { ChainMap, fold } from '../base/chain';
import type { Content } from '../model/block';
import type { Contents, Prefixes } from '../model/prefixes';
import { headLength, type Prompt } from '../model/prompt';
import type { Rules, Tokenizer } from '../providers/provider';
import { estimateBlock, estimateOverhead } from './estimate';
import { droppedThinking } from './thinking';

const estimates: Partial<Record<Tokenizer, ChainMap<Contents, number>>> = {};

/**
 * A prompt as the cache sees it. A position counts the contents that the cache holds up to a point, from 1. It is one
 * more than the index of the block, unless thinking is dropped or a reply stands in a gap.
 */
export class Path {
  readonly tools: Contents;
  readonly system: Contents;
  readonly messages: Contents;
  readonly blocks: number;
  /** The last position. */
  readonly end: number;
  private readonly dropped: number;
  private overhead: number | undefined = undefined;

  constructor(
    readonly prompt: Prompt,
    private readonly rules: Rules,
    private readonly prefixes: Prefixes,
  ) {
    this.dropped = droppedThinking(prompt, rules);
    this.tools = prefixes.ofTools(prompt.tools);
    this.system = prefixes.ofBlocks(prompt.system);
    this.messages = prefixes.of(prompt.messages, this.dropped);
    this.blocks = headLength(prompt) + prompt.messages.length;
    this.end = headLength(prompt) + this.messages.length;
  }

  /** The position at the end of a block. */
  positionOf(index: number): number {
    if (this.end === this.blocks) return index + 1;
    const head = headLength(this.prompt);
    if (index < head) return index + 1;
    return head + this.prefixes.of(this.prompt.messages.take(index - head + 1), this.dropped).length;
  }

  /** The first block that ends at a position or later. */
  indexOf(position: number): number {
    let low = position - 1;
    let high = low + this.blocks - this.end;
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.positionOf(middle) < position) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  contentAt(position: number): Content | undefined {
    const { tools, system, messages } = this;
    const index = position - 1;
    return tools.at(index) ?? system.at(index - tools.length) ?? messages.at(index - tools.length - system.length);
  }

  /** The estimated tokens up to a position. Only this needs the tokenizer. */
  estimateUpTo(position: number): number {
    if (position < 1) return 0;
    const { tokenizer } = this.rules;
    const { tools, system, messages } = this;
    this.overhead ??= estimateOverhead(this.prompt, tokenizer);
    return (
      this.overhead +
      estimateOf(tools.take(position), tokenizer) +
      estimateOf(system.take(position - tools.length), tokenizer) +
      estimateOf(messages.take(position - tools.length - system.length), tokenizer)
    );
  }
}

function estimateOf(contents: Contents, tokenizer: Tokenizer): number {
  if (contents.length === 0) return 0;
  estimates[tokenizer] ??= new ChainMap();
  const known = estimates[tokenizer];
  return known.get(contents) ?? fold(contents, known, 0, (sum, content) => sum + estimateBlock(content, tokenizer));
}
