import { Chain } from './chain';

/**
 * A value for each position from 1 on, held as the positions where it changes. It never changes, and a change near its
 * end shares all the rest. Each start of the chain stands for the range that begins at its `from`.
 */
export class Ranges<V> extends Chain<V | undefined> {
  constructor(
    parent?: Ranges<V>,
    value?: V,
    readonly from = 1,
  ) {
    super(parent, value);
  }

  get(position: number): V | undefined {
    return this.rangeAt(position).last;
  }

  /** The range that holds a position, which is also these ranges less all that begin later. */
  rangeAt(position: number): this {
    // eslint-disable-next-line @typescript-eslint/no-this-alias
    let range = this;
    while (range.from > position && range.length) range = range.jump.from > position ? range.jump : range.parent;
    return range;
  }

  /** The range after the one that holds a position. */
  rangeAfter(position: number): this | undefined {
    const { length } = this.rangeAt(position);
    return length < this.length ? this.take(length + 1) : undefined;
  }

  /** With one value from a position on. */
  setFrom(from: number, value: V | undefined): Ranges<V> {
    const before = this.rangeAt(from - 1);
    return before.last === value ? before : new Ranges(before, value, from);
  }

  /** With the values of `other` from a position on. */
  join(from: number, other: Ranges<V>): Ranges<V> {
    if (other === this) return this;
    let all: Ranges<V> = this.rangeAt(from - 1);
    if (all === other.rangeAt(from - 1)) return other;
    if (other.from <= from) return all.setFrom(from, other.last);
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
    for (let range = this.rangeAt(to); end >= from; range = range.parent) {
      found.push({ start: Math.max(range.from, from), end, value: range.last });
      end = range.from - 1;
    }
    return found.reverse();
  }
}
