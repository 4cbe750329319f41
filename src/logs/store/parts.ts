import type { Json } from '../../core/base/json';
import { Prefix } from '../../core/base/prefix';
import { MAX_DEPTH, MAX_RECORD_BYTES, MAX_VALUES, TOO_DEEP, TOO_LARGE } from '../json/limits';

/** References can name a huge value in a few lines, so each part knows what it amounts to. */
export interface StoredValue {
  readonly value: Json;
  size: number;
  depth: number;
}

export class Damaged extends Error {}

export function contain(value: Json, children: StoredValue[]): StoredValue {
  const part = { value, size: 1, depth: 1 };
  for (const child of children) {
    part.size += child.size + 1;
    part.depth = Math.max(part.depth, child.depth + 1);
  }
  return withinLimits(part);
}

function withinLimits<T extends StoredValue>(part: T): T {
  // An exchange holds two bodies, one level down, and each may reach the limits.
  if (part.size > 2 * MAX_RECORD_BYTES) throw new Damaged(TOO_LARGE);
  if (part.depth > MAX_DEPTH + 1) throw new Damaged(TOO_DEEP);
  return part;
}

/** A list that shares its start with those that it grew from, so that a turn costs only what it adds. */
export class List implements StoredValue {
  readonly size: number;
  readonly depth: number;
  private array?: Json[];

  constructor(
    readonly items = new Prefix<Json>(),
    private readonly byItems = new Map<Prefix<Json>, List>(),
    private readonly before?: List,
    private readonly last?: StoredValue,
  ) {
    this.size = (before?.size ?? 1) + (last ? last.size + 1 : 0);
    this.depth = Math.max(before?.depth ?? 1, (last?.depth ?? 0) + 1);
    byItems.set(items, withinLimits(this));
  }

  get value(): Json[] {
    return (this.array ??= this.items.slice());
  }

  append(part: StoredValue): List {
    if (this.items.length === MAX_VALUES) throw new Damaged(TOO_LARGE);
    const items = this.items.append(part.value);
    return this.byItems.get(items) ?? new List(items, this.byItems, this, part);
  }

  /** This list, and then `count` items of another from `start` on. */
  appendRun(source: List, start: number, count: number): List {
    const end = this.byItems.get(source.items.take(start + count));
    if (start < 0 || count < 0 || end?.items.length !== start + count) throw new Damaged('a damaged list');
    if (start === this.items.length && source.items.take(start) === this.items) return end;
    const run: StoredValue[] = [];
    for (let list: List | undefined = end; list?.last && run.length < count; list = list.before) run.push(list.last);
    return run.reduceRight<List>((list, part) => list.append(part), this);
  }
}
