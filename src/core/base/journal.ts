const DEPTH = 64;

/**
 * Records the changes that the newest turns made to the analysis, so that a request that is logged late, or logged
 * again, costs only the turns after it.
 */
export class Journal {
  private readonly turns: (() => void)[][] = [];

  beginTurn(): void {
    if (this.turns.push([]) > DEPTH) this.turns.shift();
  }

  set<T extends object, K extends keyof T>(object: T, key: K, value: T[K]): void {
    const old = object[key];
    if (old === value) return;
    object[key] = value;
    this.turns.at(-1)?.push(() => (object[key] = old));
  }

  put<K, V>(map: Map<K, V>, key: K, value: V): void {
    const old = map.get(key);
    map.set(key, value);
    this.turns.at(-1)?.push(() => (old === undefined ? map.delete(key) : map.set(key, old)));
  }

  /** Undoes the newest turns. False, and nothing is undone, where the journal does not reach that far back. */
  rewind(turns: number): boolean {
    if (turns > this.turns.length) return false;
    for (const undo of this.turns
      .splice(this.turns.length - turns)
      .flat()
      .reverse())
      undo();
    return true;
  }
}
