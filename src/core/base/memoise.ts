const MOST = 1000;

/** Remembers the answers of a function of strings that keep coming back, such as names of models and hosts. */
export function memoised<T>(compute: (key: string) => T): (key: string) => T {
  const known = new Map<string, T>();
  return (key) => {
    const answer = known.get(key);
    if (answer !== undefined || known.has(key)) return answer as T;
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

/** Remembers the last answer. A request mostly has the model, the parameters and the tools of the one before it. */
export function memoisedLast<A extends unknown[], V>(compute: (...args: A) => V): (...args: A) => V {
  let lastArgs: A | undefined;
  let answer: V;
  return (...args) => {
    if (!lastArgs || !isSameList(args, lastArgs)) {
      answer = compute(...args);
      lastArgs = args;
    }
    return answer;
  };
}

export function isSameList(a: unknown[], b: unknown[]): boolean {
  if (a === b) return true;
  for (let i = 0; i < a.length; i++) if (a[i] !== b[i]) return false;
  return a.length === b.length;
}
