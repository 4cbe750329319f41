import { withPointers } from './core';

export type Content = { role?: string; parts?: { text?: string; functionResponse?: { response?: object } }[] };

/** Moves the reminders to the end of this one request. */
export function withGeminiReminders<T extends object>(request: T): T {
  const { contents, ...settings } = request as T & { contents: string | (string | Content)[] };
  const found: string[] = [];
  const stable = withPointers(settings, found);
  const turns = Array.isArray(contents) ? contents : [contents];
  return found.length ? ({ ...stable, contents: endingWith(turns, found.join('\n')) } as T) : request;
}

/** Gemini takes no text beside a function's response, so there the reminder goes inside. */
export function endingWith<Turn extends string | Content>(turns: Turn[], text: string): Turn[] {
  const last: string | Content | undefined = turns[turns.length - 1];
  if (typeof last !== 'object' || !last.parts) return [...turns, text as Turn];
  const parts = [...last.parts];
  const result = parts[parts.length - 1]?.functionResponse;
  if (!result) parts.push({ text });
  else parts[parts.length - 1] = { functionResponse: { ...result, response: { ...result.response, reminder: text } } };
  return [...turns.slice(0, -1), { ...last, parts } as Turn];
}

/** Moves the reminders to the end of this interaction's input. */
export function withInteractionReminders<T extends object>(request: T): T {
  const { input, ...settings } = request as T & { input: string | { type: string; result?: unknown }[] };
  const found: string[] = [];
  const stable = withPointers(settings, found);
  const text = found.join('\n');
  if (!text || typeof input === 'string')
    return text ? ({ ...stable, input: `${String(input)}\n\n${text}` } as T) : request;
  const steps: object[] = [input].flat();
  const last = steps[steps.length - 1] as { type: string; result?: unknown };
  const part = { type: 'text', text };
  if (typeof last.result === 'string') steps[steps.length - 1] = { ...last, result: `${last.result}\n\n${text}` };
  else steps.push(/_(input|result)$/.test(last.type) ? { type: 'user_input', content: [part] } : part);
  return { ...stable, input: steps } as T;
}
