// One turn's prompt as parts in cache order, scaled to add up to the tokens that it was billed for.
import { promptSize } from '../cache/simulator';
import { droppedThinking } from '../cache/thinking';
import { headLength } from '../model/prompt';
import type { Turn } from '../turns/turn';
import { headSegments, UNSEEN_HEAD, type HeadSegment } from './head';
import { MessageSizes } from './message-sizes';
import { UNSEEN_MESSAGES } from './messages';
import type { Part, Segment } from './part';

export class Layout {
  readonly head: HeadSegment[];
  readonly messages: MessageSizes;
  private readonly headEnd: number;
  private readonly messageScale: number;

  constructor(turn: Turn) {
    const { prompt, rules, split } = turn;
    this.messages = new MessageSizes(prompt.messages, rules.tokenizer, droppedThinking(prompt, rules));
    const { tools, system } = layerEnds(turn);
    const head = headSegments(prompt, rules.tokenizer);
    if (prompt.missing.includes('system')) {
      this.head = [{ part: UNSEEN_HEAD, tokens: system }];
    } else {
      const inTools = head.filter(({ part }) => part.layer === 'tools');
      const inSystem = head.filter(({ part }) => part.layer === 'system');
      this.head = [...scaledTo(tools, inTools), ...scaledTo(system - tools, inSystem)];
    }
    this.headEnd = system;
    this.messageScale = this.messages.total > 0 ? (split.prompt - system) / this.messages.total : 0;
    if (this.messageScale === 0) this.head.push({ part: UNSEEN_MESSAGES, tokens: split.prompt - system });
  }

  /** Neighbours of one part are joined. This takes a step for each block, so ask only for the turns on screen. */
  segments(): Segment[] {
    const messages = this.messages.segments().map(({ part, tokens }) => ({ part, tokens: tokens * this.messageScale }));
    const joined: Segment[] = [];
    for (const { part, tokens } of [...this.head, ...messages]) {
      const last = joined.at(-1);
      if (last?.part.id === part.id) last.tokens += tokens;
      else if (tokens > 0) joined.push({ part, tokens });
    }
    return joined;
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
export function layerEnds({ prompt, cache, split }: Turn): { tools: number; system: number } {
  // A turn whose server tools ran is billed for several passes over its prompt.
  const passes = split.prompt / Math.max(1, promptSize(cache));
  const endOf = (blocks: number): number => Math.min(split.prompt, cache.sizes.upTo(blocks - 1) * passes);
  return { tools: endOf(prompt.tools.length), system: endOf(headLength(prompt)) };
}

function scaledTo(total: number, segments: HeadSegment[]): HeadSegment[] {
  const estimate = segments.reduce((sum, { tokens }) => sum + tokens, 0);
  return segments.map((segment) => ({ ...segment, tokens: estimate > 0 ? (segment.tokens * total) / estimate : 0 }));
}
