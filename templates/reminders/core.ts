// Written by Cacheblame. Providers cache a prompt by its start, so a value that
// changes goes with the newest message, and the prompt only points to it.

export const REMINDER = /<system-reminder name="([\w-]+)">(?:(?!<\/?system-reminder)[^])*<\/system-reminder>/g;

/** Marks a value of the prompt that changes. */
export function reminder(name: string, value: unknown): string {
  const text = String(value).replace(/<(?=\/?system-reminder)/g, '&lt;');
  return `<system-reminder name="${name}">${text}</system-reminder>`;
}

/** A copy of a prompt with a pointer in place of each reminder. The conversation's messages stay. */
export function withPointers<T>(prompt: T, found: string[]): T {
  if (typeof prompt === 'string') {
    found.push(...(prompt.match(REMINDER) ?? []));
    return prompt.replace(REMINDER, '(see the latest $1 reminder)') as T;
  }
  if (Array.isArray(prompt)) return prompt.map((item) => withPointers(item, found)) as T;
  const data = prompt as Record<string, unknown> | undefined;
  if (data?.constructor !== Object || data.call_id || /^(user|assistant|tool)$/.test(String(data.role))) return prompt;
  return Object.fromEntries(Object.entries(data).map(([key, item]) => [key, withPointers(item, found)])) as T;
}

/** Whether a reminder is news. A clock is renewed only when the user speaks. */
export function isDue(text: string, turns: unknown, isStep: boolean): boolean {
  const sent = JSON.stringify(turns);
  const own = JSON.stringify(text).slice(1, -1);
  const latest = sent.lastIndexOf(own.slice(0, own.indexOf('>')));
  if (latest >= 0 && isStep && /^\S+ name="time\b/.test(text)) return false;
  return latest < 0 || !sent.startsWith(own, latest);
}
