// Remembers results. One that spans files is computed again only when something it read has changed.

/** Something that a result can depend on. */
class Input {
  changed = false;
}

let revision = 0;
/** What the running computation has read, each result with the value that it had. */
let reads: Map<Input | Result<unknown>, unknown> | undefined;

/** Named inputs, such as the files of a workspace by path. */
export class Inputs {
  private readonly inputs = new Map<string, Input>();

  read(name: string): void {
    if (!reads) return;
    const input = this.inputs.get(name) ?? new Input();
    this.inputs.set(name, input);
    reads.set(input, undefined);
  }

  change(name: string): void {
    const input = this.inputs.get(name);
    if (!input) return;
    input.changed = true;
    this.inputs.delete(name);
    revision++;
  }
}

const MAX_NESTING = 60;
let nesting = 0;

/** `unknown` answers a call for a key that is still being computed, which ends cycles in the analysed code. */
export function memo<K extends object, V>(compute: (key: K) => V, unknown: V): (key: K) => V {
  const results = new WeakMap<K, Result<V>>();
  return (key) => {
    let result = results.get(key);
    if (!result) {
      result = new Result(() => compute(key), unknown);
      results.set(key, result);
    }
    if (result.running || nesting > MAX_NESTING) return unknown;
    result.refresh();
    if (result.reads) reads?.set(result, result.value);
    return result.value;
  };
}

class Result<V> {
  running = false;
  /** Undefined when it depends on its own file alone. */
  reads: Map<Input | Result<unknown>, unknown> | undefined;
  private checkedAt = -1;

  constructor(
    private readonly compute: () => V,
    public value: V,
  ) {}

  refresh(): void {
    if (this.checkedAt === revision || this.running) return;
    const outer = reads;
    this.running = true;
    nesting++;
    try {
      if (this.checkedAt < 0 || this.isStale()) {
        reads = new Map();
        const value = this.compute();
        this.reads = reads.size ? reads : undefined;
        // An equal result keeps its old identity, so that the results which depend on it are not computed again.
        if (!isAlike(value, this.value)) this.value = value;
      }
      this.checkedAt = revision;
    } finally {
      this.running = false;
      nesting--;
      reads = outer;
    }
  }

  private isStale(): boolean {
    for (const [read, value] of this.reads ?? []) {
      if (read instanceof Result) read.refresh();
      const hasChanged = read instanceof Result ? read.value !== value : read.changed;
      if (hasChanged) return true;
    }
    return false;
  }
}

/** Lists and plain objects are compared by what they hold, and everything else, such as a node, by identity. */
function isAlike(a: unknown, b: unknown): boolean {
  if (a === b) return true;
  if (!isPlain(a) || !isPlain(b)) return false;
  const keys = Object.keys(a);
  return keys.length === Object.keys(b).length && keys.every((key) => isAlike(a[key], b[key]));
}

function isPlain(value: unknown): value is Record<string, unknown> {
  return Array.isArray(value) || (typeof value === 'object' && value?.constructor === Object);
}
