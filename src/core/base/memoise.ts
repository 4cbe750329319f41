const MOST = 1000;

/** Remembers the answers of a function of strings that keep coming back, such as names of models and hosts. */
export function memoised<T>(compute: (key: string) => T): (key: string) => T {
  const known = new Map<string, T>();
  return (key) => {
    if (known.has(key)) return known.get(key) as T;
    if (known.size >= MOST) known.clear();
    const value = compute(key);
    known.set(key, value);
    return value;
  };
}

/** Remembers the answer for an object that never changes, for as long as that object lives. */
export function once<K extends object, V>(compute: (key: K) => V): (key: K) => V {
  const results = new WeakMap<K, V>();
  return (key) => {
    const known = results.get(key);
    if (known !== undefined || results.has(key)) return known as V;
    const value = compute(key);
    results.set(key, value);
    return value;
  };
}
