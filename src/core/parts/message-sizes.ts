// Estimated sizes along a history. Each start of a history is summed once, so a turn costs only what is new in it.
import { fold } from '../base/chain';
import { memoised } from '../base/memoise';
import type { Content } from '../model/block';
import type { History } from '../model/history';
import { partOfLast, THINKING } from './messages';
import type { Part, Segment } from './part';

/** A way to size the blocks of a history. Those with one name give the same sizes, and share their sums. */
export interface BlockMeasure {
  name: string;
  tokensOf(content: Content, index: number): number;
}

interface Sums {
  all: number;
  thinking: number;
}

interface Memos {
  sums: WeakMap<History, Sums>;
  byPart: WeakMap<History, Map<Part, number>>;
}

const NOTHING: Sums = { all: 0, thinking: 0 };
const memosByMeasure = memoised((): Memos => ({ sums: new WeakMap(), byPart: new WeakMap() }));

export class MessageSizes {
  private readonly memos: Memos;
  private readonly droppedTokens: number;

  /** The provider drops the first `droppedBlocks` blocks of thinking, so they have no size. */
  constructor(
    readonly history: History,
    private readonly measure: BlockMeasure,
    droppedBlocks: number,
  ) {
    this.memos = memosByMeasure(measure.name);
    const dropped = this.shortestStart((start) => start.thinkings >= droppedBlocks);
    this.droppedTokens = this.sums(dropped).thinking;
  }

  get total(): number {
    return this.sizeOf(this.history);
  }

  /** One for each block from the index `first` on, in order. */
  segments(first = 0): Segment[] {
    const segments: Segment[] = [];
    for (let start = this.history; start.length > first; start = start.parent) {
      segments.push({ part: partOfLast(start), tokens: this.sizeOf(start) - this.sizeOf(start.parent) });
    }
    return segments.reverse();
  }

  /** How many blocks at the start are the same in both histories, and have the same sizes. */
  sharedLength(other: MessageSizes): number {
    if (this.measure.name !== other.measure.name) return 0;
    const shared = this.history.sharedLength(other.history);
    if (this.droppedTokens === other.droppedTokens) return shared;
    const droppedInBoth = Math.min(this.droppedTokens, other.droppedTokens);
    const upToDifference = this.shortestStart((start) => this.sums(start).thinking > droppedInBoth);
    return Math.min(shared, upToDifference.parent.length);
  }

  /** How many of the first `tokens` tokens belong to each part. */
  partsWithin(tokens: number): Map<Part, number> {
    if (tokens <= 0) return new Map();
    const start = this.shortestStart((candidate) => this.sizeOf(candidate) >= tokens);
    const parts = new Map(this.sumsByPart(start));
    subtract(parts, THINKING, this.droppedTokens);
    subtract(parts, partOfLast(start), Math.max(0, this.sizeOf(start) - tokens));
    return parts;
  }

  private sizeOf(start: History): number {
    const { all, thinking } = this.sums(start);
    return all - Math.min(thinking, this.droppedTokens);
  }

  private sums(start: History): Sums {
    return fold(start, this.memos.sums, NOTHING, (before, { content }, upTo) => {
      const tokens = this.measure.tokensOf(content, upTo.length - 1);
      return { all: before.all + tokens, thinking: before.thinking + (content.kind === 'thinking' ? tokens : 0) };
    });
  }

  /** Kept only for the starts that are asked about, since a map for every block would fill the memory. */
  private sumsByPart(start: History): Map<Part, number> {
    const { byPart } = this.memos;
    let known = start;
    while (known.length > 0 && !byPart.has(known)) known = known.parent;
    const sums = new Map(byPart.get(known));
    for (let fresh = start; fresh !== known; fresh = fresh.parent) {
      const part = partOfLast(fresh);
      sums.set(part, (sums.get(part) ?? 0) + this.sums(fresh).all - this.sums(fresh.parent).all);
    }
    byPart.set(start, sums);
    return sums;
  }

  /** The whole history where no start is long enough. */
  private shortestStart(isLongEnough: (start: History) => boolean): History {
    let low = 0;
    let high = this.history.length;
    while (low < high) {
      const middle = Math.floor((low + high) / 2);
      if (isLongEnough(this.history.take(middle))) high = middle;
      else low = middle + 1;
    }
    return this.history.take(low);
  }
}

function subtract(parts: Map<Part, number>, part: Part, tokens: number): void {
  const known = parts.get(part);
  if (known !== undefined) parts.set(part, Math.max(0, known - tokens));
}
