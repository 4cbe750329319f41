// One turn's prompt as parts in cache order, scaled to add up to the tokens that it was billed for.
import { estimateBlock } from '../cache/estimate';
import { droppedThinking } from '../cache/thinking';
import { headLength } from '../model/prompt';
import { cacheOrder } from '../providers/engines';
import type { Tokenizer } from '../providers/provider';
import { shownOf, type Shown } from '../turns/shown';
import type { Turn } from '../turns/turn';
import { headSegments, type HeadSegment } from './head';
import { MessageSizes, type BlockMeasure } from './message-sizes';
import { UNSEEN_MESSAGES } from './messages';
import type { Part, Segment } from './part';

export class Layout {
  readonly head: HeadSegment[];
  readonly messages: MessageSizes;
  private readonly headEnd: number;
  private readonly messageScale: number;

  constructor(turn: Turn) {
    const { rules, split } = turn;
    const shown = shownOf(turn);
    const { prompt } = shown;
    const dropped = shown.isRecord ? 0 : droppedThinking(prompt, rules);
    this.messages = new MessageSizes(prompt.messages, measureOf(shown, rules.tokenizer), dropped);
    const { tools, system } = layerEnds(turn);
    const head = headSegments(prompt, rules.tokenizer);
    const inTools = head.filter(({ part }) => part.layer === 'tools');
    const inSystem = head.filter(({ part }) => part.layer === 'system');
    const layers = { tools: fitted(inTools, tools), system: fitted(inSystem, system - tools), messages: [] };
    this.head = cacheOrder(rules).flatMap((layer) => layers[layer]);
    this.headEnd = system;
    this.messageScale = this.messages.total > 0 ? (split.prompt - system) / this.messages.total : 0;
    if (this.messageScale === 0) this.head.push({ part: UNSEEN_MESSAGES, tokens: split.prompt - system });
  }

  /** The parts between two token positions. A part may come more than once. */
  between(from: number, to: number): Segment[] {
    const found: Segment[] = [];
    let start = 0;
    for (const { part, tokens } of this.head) {
      const overlap = Math.min(to, start + tokens) - Math.max(from, start);
      if (overlap > 0) found.push({ part, tokens: overlap });
      start += tokens;
    }
    const before = this.messagePartsUpTo(from);
    for (const [part, tokens] of this.messagePartsUpTo(to)) {
      const overlap = (tokens - (before.get(part) ?? 0)) * this.messageScale;
      if (overlap > 0) found.push({ part, tokens: overlap });
    }
    return found;
  }

  private messagePartsUpTo(position: number): Map<Part, number> {
    return this.messages.partsWithin(this.messageScale > 0 ? (position - this.headEnd) / this.messageScale : 0);
  }
}

/** The token positions at which the tools and the system prompt end. It takes no walk through the messages. */
export function layerEnds(turn: Turn): { tools: number; system: number } {
  const { prompt, sizes } = shownOf(turn);
  const billed = turn.split.prompt;
  // A turn whose server tools ran is billed for several passes over its prompt.
  const passes = billed / Math.max(1, sizes.upTo(sizes.length - 1));
  const endOf = (blocks: number): number => Math.min(billed, sizes.upTo(blocks - 1) * passes);
  return { tools: endOf(prompt.tools.length), system: endOf(headLength(prompt)) };
}

/** The blocks of a transcript have their sizes from its bills, so a long one need not be tokenised. */
function measureOf({ prompt, sizes, isRecord }: Shown, tokenizer: Tokenizer): BlockMeasure {
  if (!isRecord) return { name: tokenizer, tokensOf: (content) => estimateBlock(content, tokenizer) };
  const head = headLength(prompt);
  return { name: 'record', tokensOf: (_content, index) => sizes.upTo(head + index) - sizes.upTo(head + index - 1) };
}

/** Makes a layer's segments add up to its size. Where the log lacks some of it, that takes what the others leave. */
function fitted(segments: HeadSegment[], total: number): HeadSegment[] {
  const seen = segments.filter(({ part }) => part.kind !== 'unseen');
  const unseen = segments.find(({ part }) => part.kind === 'unseen');
  const estimate = seen.reduce((sum, { tokens }) => sum + tokens, 0);
  const seenTotal = unseen ? Math.min(estimate, total) : total;
  const scale = estimate > 0 ? seenTotal / estimate : 0;
  const scaled = seen.map((segment) => ({ ...segment, tokens: segment.tokens * scale }));
  return unseen ? [{ part: unseen.part, tokens: total - seenTotal }, ...scaled] : scaled;
}
