/**
 * A list that never changes, and shares its start with the lists that it grew from. Adding an item takes constant time
 * and memory, and reaching an earlier one logarithmic time. Searches run from the end.
 */
export class Chain<T> {
  readonly length: number;
  /** Undefined in an empty chain. */
  readonly last: T | undefined;
  /** All but the last item. An empty chain is its own parent. */
  readonly parent: this;
  /** A shorter start of this chain, by which a search skips many items. */
  readonly jump: this;
  /** Room for the values of two `ChainMap`s, which alone touch these. */
  firstMap: object | undefined = undefined;
  firstValue: unknown = undefined;
  secondMap: object | undefined = undefined;
  secondValue: unknown = undefined;

  constructor(parent?: Chain<T>, last?: T) {
    const before = (parent ?? this) as this;
    this.length = parent ? parent.length + 1 : 0;
    this.last = last;
    this.parent = before;
    this.jump = parent ? jumpAfter(before) : this;
  }

  static from<T>(items: T[]): Chain<T> {
    return items.reduce((chain, item) => chain.append(item), new Chain<T>());
  }

  append(item: T): Chain<T> {
    return new Chain(this, item);
  }

  /** The first `length` items. */
  take(length: number): this {
    // eslint-disable-next-line @typescript-eslint/no-this-alias
    let chain = this;
    while (chain.length > length && chain.length) chain = chain.jump.length >= length ? chain.jump : chain.parent;
    return chain;
  }

  /** Undefined outside the chain, and so for a negative index. */
  at(index: number): T | undefined {
    return index < this.length ? this.take(index + 1).last : undefined;
  }

  /** Unlike an array's, a negative start is 0 and does not count from the end. */
  slice(start = 0, end = this.length): T[] {
    const items: T[] = [];
    for (let chain = this.take(end); chain.length > Math.max(start, 0); chain = chain.parent)
      items.push(chain.last as T);
    return items.reverse();
  }

  findLastIndex(test: (item: T, index: number) => unknown): number {
    let chain = this.take(this.length);
    while (chain.length && !test(chain.last as T, chain.length - 1)) chain = chain.parent;
    return chain.length - 1;
  }

  findLast(test: (item: T, index: number) => unknown): T | undefined {
    return this.at(this.findLastIndex(test));
  }

  some(test: (item: T, index: number) => unknown): boolean {
    return this.findLastIndex(test) >= 0;
  }

  /** The length of the start that both chains grew from. */
  sharedLength(other: Chain<T>): number {
    let a: Chain<T> = this.take(other.length);
    let b = other.take(this.length);
    while (a !== b && a.length) {
      const isFar = a.jump !== b.jump;
      a = isFar ? a.jump : a.parent;
      b = isFar ? b.jump : b.parent;
    }
    return a.length;
  }
}

/** Where the item after `parent` jumps back to. The jumps are spaced as in Myers' random-access stack. */
export function jumpAfter<T extends { length: number; jump: T }>(parent: T): T {
  const { jump } = parent;
  const areEquallyLong = parent.length - jump.length === jump.length - jump.jump.length;
  return areEquallyLong ? jump.jump : parent;
}

export interface Memo<K, V> {
  get(key: K): V | undefined;
  set(key: K, value: V): unknown;
}

/**
 * A `WeakMap` whose keys are chains. The first two such maps to have a chain as a key keep their values in that chain,
 * which takes far less time and memory than an entry in a large table.
 */
export class ChainMap<K extends Chain<unknown>, V> implements Memo<K, V> {
  private others: WeakMap<K, V> | undefined;

  get(chain: K): V | undefined {
    if (chain.firstMap === this) return chain.firstValue as V | undefined;
    if (chain.secondMap === this) return chain.secondValue as V | undefined;
    return chain.secondMap && this.others?.get(chain);
  }

  set(chain: K, value: V): void {
    if (chain.firstMap === undefined || chain.firstMap === this) {
      chain.firstMap = this;
      chain.firstValue = value;
    } else if (chain.secondMap === undefined || chain.secondMap === this) {
      chain.secondMap = this;
      chain.secondValue = value;
    } else {
      this.others ??= new WeakMap();
      this.others.set(chain, value);
    }
  }

  delete(chain: K): void {
    if (chain.firstMap === this) chain.firstValue = undefined;
    else if (chain.secondMap === this) chain.secondValue = undefined;
    else this.others?.delete(chain);
  }
}

/** Reduces a chain. `memo` keeps the result for each of its starts, so a chain that grew costs only its new items. */
export function fold<T, C extends Chain<T>, V>(
  chain: C & Chain<T>,
  memo: Memo<C, V>,
  initial: V,
  step: (value: V, item: T, start: C) => V,
): V {
  const fresh: C[] = [];
  let known: V | undefined;
  for (let start: C = chain; start.length; start = start.parent) {
    known = memo.get(start);
    if (known !== undefined) break;
    fresh.push(start);
  }
  let value = known ?? initial;
  for (let start = fresh.pop(); start; start = fresh.pop()) {
    value = step(value, start.last as T, start);
    memo.set(start, value);
  }
  return value;
}
