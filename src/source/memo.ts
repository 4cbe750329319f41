// Remembers results that span files, and computes one again only when something it read has changed.

/** Something that a result can depend on. */
export class Input {
  changed = false;
}

interface Result<V = unknown> {
  value: V;
  reads: Set<Input | Result>;
  checkedAt: number;
  stale: boolean;
}

let revision = 0;
let reads: Set<Input | Result> | undefined;

/** Named inputs, such as the files of a workspace by path. */
export class Inputs {
  private readonly inputs = new Map<string, Input>();

  read(name: string): void {
    if (!reads) return;
    if (!this.inputs.has(name)) this.inputs.set(name, new Input());
    reads.add(this.inputs.get(name)!);
  }

  change(name: string): void {
    const input = this.inputs.get(name);
    if (!input) return;
    input.changed = true;
    this.inputs.delete(name);
    revision++;
  }
}

/** `whileComputing` answers a call for a key that is still being computed, which ends cycles in the analysed code. */
export function memo<K extends object, V>(compute: (key: K) => V, whileComputing: V): (key: K) => V {
  const results = new WeakMap<K, Result<V>>();
  const running = new Set<K>();
  return (key) => {
    let result = results.get(key);
    if (!result || !isFresh(result)) {
      if (running.has(key) || running.size > 40) return whileComputing;
      const outer = reads;
      const own = (reads = new Set());
      running.add(key);
      try {
        result = { value: compute(key), reads: own, checkedAt: revision, stale: false };
      } finally {
        running.delete(key);
        reads = outer;
      }
      results.set(key, result);
    }
    if (result.reads.size) reads?.add(result);
    return result.value;
  };
}

function isFresh(result: Input | Result): boolean {
  if (result instanceof Input) return !result.changed;
  if (!result.stale && result.checkedAt !== revision) {
    result.checkedAt = revision;
    for (const read of result.reads) if ((result.stale = !isFresh(read))) break;
  }
  return !result.stale;
}
