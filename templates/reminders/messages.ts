import { withPointers } from './core';

type ChatRequest = { messages: { role: string; content: string | object[] }[]; cache_control?: object };

/** Moves the reminders to the end of this one request. */
export function withReminders<T extends object>(request: T): T {
  const found: string[] = [];
  const stable = withPointers(request, found) as T & ChatRequest;
  const end = stable.messages.map(({ role }) => role !== 'assistant').lastIndexOf(true);
  const last = stable.messages[end];
  if (!last || !found.length) return request;
  const text = found.join('\n');
  if (typeof last.content === 'string') stable.messages[end] = { ...last, content: `${last.content}\n\n${text}` };
  else stable.messages.splice(end + 1, 0, { role: 'user', content: text });
  return stable;
}

/** Moves the reminders to the end of this one request, behind Claude's cache marker. */
export function withClaudeReminders<T extends object>(request: T): T {
  const { cache_control = { type: 'ephemeral' }, ...rest } = request as T & ChatRequest;
  // While a server tool is running, Claude takes nothing but results.
  const isOpen = /server_tool_use|code_execution/.test(JSON.stringify(rest.messages.slice(-2)));
  return isOpen && JSON.stringify(rest.messages.slice(-1)).includes('tool_')
    ? request
    : afterMark(rest as T, { cache_control });
}

/** Moves the reminders to the end of this one request, behind a cache breakpoint. */
export function withMarkedReminders<T extends object>(request: T): T {
  return afterMark(request, { prompt_cache_breakpoint: { mode: 'explicit' } });
}

function afterMark<T extends object>(request: T, mark: object): T {
  const found: string[] = [];
  const stable = withPointers(request, found) as T & ChatRequest;
  const end = stable.messages.map(({ role }) => role !== 'assistant').lastIndexOf(true);
  const last = stable.messages[end];
  if (!last) return request;
  const blocks = typeof last.content === 'string' ? [{ type: 'text', text: last.content }] : last.content;
  stable.messages[end] = { ...last, content: [...blocks.slice(0, -1), { ...mark, ...blocks[blocks.length - 1] }] };
  if (found.length) stable.messages.splice(end + 1, 0, { role: 'user', content: found.join('\n') });
  return stable;
}
