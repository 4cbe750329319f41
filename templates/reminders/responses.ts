import { withPointers } from './core';

type Item = { type?: string; role?: string; content?: string | object[]; output?: string | object[] };

/** Moves the reminders to the end of this request's input. */
export function withInputReminders<T extends object>(request: T): T {
  const [stable, text] = splitInput(request);
  const last = stable.input[stable.input.length - 1];
  // A user message would drop the model's reasoning, so the text joins a result, unless that has a schema.
  const isProse = last?.type === 'function_call_output' && !JSON.stringify(stable).includes('"output_schema"');
  const key = isProse ? 'output' : 'content';
  if (!last || !text) return request;
  if (typeof last[key] !== 'string') stable.input.push({ role: 'user', content: text });
  else stable.input[stable.input.length - 1] = { ...last, [key]: `${String(last[key])}\n\n${text}` };
  return stable;
}

/** Moves the reminders to the end of this one request, behind a cache breakpoint. */
export function withMarkedInputReminders<T extends object>(request: T): T {
  const [stable, text] = splitInput(request);
  const last = stable.input.pop();
  const key = last?.type === 'function_call_output' ? 'output' : 'content';
  const content = last?.[key];
  if (!content || !text) return request;
  const parts = typeof content === 'string' ? [{ type: 'input_text', text: content }] : content;
  const marked = { ...parts[parts.length - 1], prompt_cache_breakpoint: { mode: 'explicit' } };
  stable.input.push({ ...last, [key]: [...parts.slice(0, -1), marked] }, { role: 'user', content: text });
  return stable;
}

function splitInput<T extends object>(request: T): [T & { input: Item[] }, string] {
  const { input = [] } = request as { input?: string | Item[] };
  const found: string[] = [];
  const items: Item[] = typeof input === 'string' ? [{ role: 'user', content: input }] : input;
  return [withPointers({ ...request, input: items }, found), found.join('\n')];
}
