import { jumpAfter } from './chain';

/**
 * A value for each position from 1 on. An object is the last range, which goes on without end, and links to the ranges
 * before it. None ever changes, and a change near the end shares all the rest.
 */
export class Ranges<V> {
  /** How many ranges there are. Zero for the first, which has no value and is its own `before`. */
  readonly length: number;
  readonly before: Ranges<V>;
  /** An earlier range, by which a search skips many. */
  readonly jump: Ranges<V>;

  constructor(
    before?: Ranges<V>,
    readonly value?: V,
    readonly from = 1,
  ) {
    this.length = before ? before.length + 1 : 0;
    this.before = before ?? this;
    this.jump = before ? jumpAfter(before) : this;
  }

  get(position: number): V | undefined {
    return this.rangeAt(position).value;
  }

  /** The range that holds a position, which is also these ranges less all that begin later. */
  rangeAt(position: number): Ranges<V> {
    // eslint-disable-next-line @typescript-eslint/no-this-alias
    let range: Ranges<V> = this;
    while (range.from > position && range.length) range = range.jump.from > position ? range.jump : range.before;
    return range;
  }

  /** The range after the one that holds a position. */
  rangeAfter(position: number): Ranges<V> | undefined {
    const holder = this.rangeAt(position);
    if (holder === this) return undefined;
    // eslint-disable-next-line @typescript-eslint/no-this-alias
    let range: Ranges<V> = this;
    while (range.before !== holder) range = range.jump.length > holder.length ? range.jump : range.before;
    return range;
  }

  /** With one value from a position on. */
  setFrom(from: number, value: V | undefined): Ranges<V> {
    const before = this.rangeAt(from - 1);
    return before.value === value ? before : new Ranges(before, value, from);
  }

  /** With the values of `other` from a position on. */
  join(from: number, other: Ranges<V>): Ranges<V> {
    if (other === this) return this;
    let all = this.rangeAt(from - 1);
    if (all === other.rangeAt(from - 1)) return other;
    if (other.from <= from) return all.setFrom(from, other.value);
    for (const { start, value } of other.within(from, Infinity)) all = all.setFrom(start, value);
    return all;
  }

  set(from: number, to: number, value: V | undefined): Ranges<V> {
    return this.setFrom(from, value).join(to + 1, this);
  }

  /** The ranges from one position to another, both included, in order and cut to those. */
  within(from: number, to: number): { start: number; end: number; value: V | undefined }[] {
    const found = [];
    let end = to;
    for (let range = this.rangeAt(to); end >= from; range = range.before) {
      found.push({ start: Math.max(range.from, from), end, value: range.value });
      end = range.from - 1;
    }
    return found.reverse();
  }
}
