import type { Memo } from './chain';

const DEPTH = 64;

interface Table<K, V> extends Memo<K, V> {
  delete(key: K): unknown;
}

/**
 * Records the changes that the newest turns made to the analysis, so that a request that is logged late, or logged
 * again, costs only the turns after it.
 */
export class Journal {
  private readonly turns: (() => void)[][] = [];
  private undos: (() => void)[] | undefined;

  /** A turn with many `following` it will be out of reach, and is not recorded. */
  beginTurn(following: number): void {
    this.undos = following < DEPTH ? [] : undefined;
    if (this.undos) this.turns.push(this.undos);
    else if (this.turns.length) this.turns.length = 0;
    if (this.turns.length > DEPTH) this.turns.shift();
  }

  set<T extends object, K extends keyof T>(object: T, key: K, value: T[K]): void {
    if (this.undos) this.remember(object, key);
    object[key] = value;
  }

  put<K, V>(map: Table<K, V>, key: K, value: V): void {
    if (this.undos) this.rememberEntry(map, key);
    map.set(key, value);
  }

  /** Undoes the newest turns. False, and nothing is undone, where the journal does not reach that far back. */
  rewind(turns: number): boolean {
    if (turns > this.turns.length) return false;
    for (const undo of this.turns
      .splice(this.turns.length - turns)
      .flat()
      .reverse())
      undo();
    this.undos = this.turns.at(-1);
    return true;
  }

  private remember<T extends object>(object: T, key: keyof T): void {
    const old = object[key];
    this.undos?.push(() => {
      object[key] = old;
    });
  }

  private rememberEntry<K, V>(map: Table<K, V>, key: K): void {
    const old = map.get(key);
    this.undos?.push(() => (old === undefined ? map.delete(key) : map.set(key, old)));
  }
}
