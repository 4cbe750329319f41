/** Thrown where an edit would not be safe. The message tells the user why, in a sentence. */
export class Refusal extends Error {}

export function refuse(reason: string): never {
  throw new Refusal(reason);
}

/** The result of an attempt, or the refusal that ended it. */
export function attempt<T>(run: () => T): T | Refusal {
  try {
    return run();
  } catch (error) {
    if (error instanceof Refusal) return error;
    throw error;
  }
}

/** The result of the first way that is not refused. The first way is the natural one, so its reason is passed on. */
export function firstSafe<T>(ways: (() => T)[]): T {
  let first: Refusal | undefined;
  for (const way of ways) {
    const result = attempt(way);
    if (!(result instanceof Refusal)) return result;
    first ??= result;
  }
  throw first ?? new Refusal('There is nothing to edit.');
}
