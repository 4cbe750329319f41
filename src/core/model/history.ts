import { Chain, fold, type Memo } from '../base/chain';
import { isReply, TRAITS, type Block, type Mark } from './block';

/** The message blocks of a prompt. It shares them with the prompts before it, and knows its sums without a walk. */
export class History extends Chain<Block> {
  static readonly EMPTY = new History();

  /** The index of the last block of a reply, or -1. */
  readonly lastReply: number;
  readonly thinkings: number;
  /** How many of the thinking blocks come before the user's last message. */
  readonly earlierThinkings: number;
  /** The longest start of this history that ends in a breakpoint. */
  readonly marked: History | undefined;
  private readonly traits: number;

  private constructor(parent?: History, block?: Block) {
    super(parent, block);
    const content = block?.content;
    this.lastReply = block && isReply(block) ? this.length - 1 : (parent?.lastReply ?? -1);
    this.thinkings = (parent?.thinkings ?? 0) + (content?.kind === 'thinking' ? 1 : 0);
    this.earlierThinkings =
      (content?.role === 'user' && content.kind !== 'result' ? parent?.thinkings : parent?.earlierThinkings) ?? 0;
    this.marked = block?.mark ? this : parent?.marked;
    this.traits = (parent?.traits ?? 0) | (content?.traits ?? 0);
  }

  static of(blocks: Block[]): History {
    return History.EMPTY.concat(blocks);
  }

  override append(block: Block): History {
    return new History(this, block);
  }

  concat(blocks: Block[]): History {
    return blocks.reduce<History>(appended, this);
  }

  has(trait: keyof typeof TRAITS): boolean {
    return (this.traits & TRAITS[trait]) !== 0;
  }

  /**
   * This history with some blocks changed. `step` adds what stands for a block to the blocks before it, or gives
   * undefined to keep it. `memo` belongs to one rewrite, which then costs only what is new in a history.
   */
  rewrite(
    memo: Memo<History, History>,
    step: (done: History, block: Block, index: number) => History | undefined,
  ): History {
    return fold<Block, History, History>(this, memo, History.EMPTY, (done, block, start) => {
      return step(done, block, start.length - 1) ?? (done === start.parent ? start : done.append(block));
    });
  }

  /** With another breakpoint on a block, or none. */
  withMarkAt(index: number, mark: Mark | undefined): History {
    const block = this.at(index);
    if (!block || block.mark === mark) return this;
    return this.take(index).concat([{ ...block, mark }, ...this.slice(index + 1)]);
  }

  /** How many blocks at the start say the same as those of another history. */
  sameLength(other: History): number {
    const shared = this.sharedLength(other);
    let length = Math.min(this.length, other.length);
    let a = this.take(length);
    let b = other.take(length);
    while (a.length > shared) {
      if (a.last?.content !== b.last?.content) length = a.length - 1;
      a = a.parent;
      b = b.parent;
    }
    return length;
  }

  /** Whether all of another history is said at the start of this one. */
  startsWith(other: History): boolean {
    return this.length >= other.length && this.sameLength(other) === other.length;
  }
}

function appended(history: History, block: Block): History {
  return history.append(block);
}

/** The index of what a history added after its last reply. */
export function tailStart(history: History): number {
  let start = history;
  while (start.last && isReply(start.last)) start = start.parent;
  return start.lastReply + 1;
}

export function nextReply(history: History, from: number): number {
  if (from > history.lastReply) return Math.max(from, history.length);
  let i = from;
  for (let block = history.at(i); block && !isReply(block); block = history.at(i)) i++;
  return i;
}

/** The index of the last reply's first block, or 0 where there is no reply. */
export function lastReplyStart(history: History): number {
  let start = history.take(tailStart(history));
  while (start.last && isReply(start.last)) start = start.parent;
  return start.length;
}

/** Whether a history ends with tool results, and not with something that the user said. */
export function isToolStep(messages: History): boolean {
  return messages.findLast((block) => !isReply(block) && block.content.kind !== 'tool')?.content.kind === 'result';
}
