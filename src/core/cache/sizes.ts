// The size of each prefix of a prompt: estimated at first, then pinned to whatever bills reveal. A size is worked out
// only when it is asked for, and one that a bill states needs no tokenizer.
import type { Ranges } from '../base/ranges';
import { billedPerEstimated, type Bills } from './calibration';
import type { Path } from './path';

export interface Sizes {
  /** The number of blocks. */
  length: number;
  /** The tokens up to and including a block. Zero for an index outside the prompt. */
  upTo(index: number): number;
}

/** Tells the tokens up to each position of some stretch of a prompt. */
export interface Measure {
  at(position: number): number;
}

/** The sizes that bills have stated, at their positions. */
export type Anchors = Ranges<number>;

export class PathSizes implements Sizes {
  constructor(
    private readonly path: Path,
    private readonly measures: Ranges<Measure>,
  ) {}

  get length(): number {
    return this.path.blocks;
  }

  upTo(index: number): number {
    return index < this.length ? sizeAt(this.measures, this.path.positionOf(index)) : 0;
  }
}

export function sizeAt(measures: Ranges<Measure>, position: number): number {
  return measures.get(position)?.at(position) ?? 0;
}

/** For what no request has sent before: the size of the `known` start, and estimates from there on. */
export class Estimated implements Measure {
  private base: number | undefined = undefined;

  constructor(
    private readonly path: Path,
    private readonly known: number,
    private readonly before: Measure | undefined,
    private readonly source: Sizes | Bills,
  ) {}

  at(position: number): number {
    const { path, known, source } = this;
    this.base ??= this.before?.at(known) ?? 0;
    const { base } = this;
    if ('upTo' in source) return Math.max(base, source.upTo(path.indexOf(position)));
    return base + (path.estimateUpTo(position) - path.estimateUpTo(known)) * billedPerEstimated(source);
  }
}

/** Shares the tokens between each two anchors among the blocks, in proportion to their estimates. */
export class Interpolated implements Measure {
  /** Each later request that shares a start asks for the same size again. */
  private position = 0;
  private size = 0;

  constructor(
    private readonly path: Path,
    private readonly anchors: Anchors,
  ) {}

  at(position: number): number {
    if (position !== this.position) this.size = this.interpolate(position);
    this.position = position;
    return this.size;
  }

  private interpolate(position: number): number {
    const { path, anchors } = this;
    const range = anchors.rangeAt(position);
    const base = range.before.value ?? range.before.before.value ?? 0;
    if (range.value !== undefined) return Math.max(range.value, base);
    const next = anchors.rangeAfter(position);
    const start = path.estimateUpTo(range.from - 1);
    const total = next ? path.estimateUpTo(next.from) - start : 0;
    return base + (total && ((path.estimateUpTo(position) - start) / total) * Math.max(0, (next?.value ?? 0) - base));
  }
}
