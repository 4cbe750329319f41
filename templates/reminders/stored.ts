import { isDue, withPointers } from './core';

type Message = { role?: string; content?: string | { type: string; text?: string }[]; output?: unknown };

/** Adds the reminders that have changed to the newest message, in place. Returns the prompt without them. */
export function keepReminders<T>(prompt: T, history: unknown = prompt): T {
  const found: string[] = [];
  const stable = withPointers(prompt, found);
  const messages = (history as Message[]).filter(({ role }) => role !== 'system' && role !== 'developer');
  const last = messages[messages.length - 1] ?? {};
  const isToolStep = last.role !== 'user' || JSON.stringify(last).includes('"tool_result"');
  const text = found.filter((each) => isDue(each, messages, isToolStep)).join('\n');
  // A paused turn, and one whose server tool is still running, take no text.
  const isOpen = isToolStep && /server_tool_use|code_execution/.test(JSON.stringify(messages.slice(-2)));
  if (!text || isOpen) return stable;
  if (typeof last.output === 'string') last.output += `\n\n${text}`;
  else if (typeof last.content === 'string' && last.role !== 'assistant') last.content += `\n\n${text}`;
  else if (last.role !== 'user' || !Array.isArray(last.content)) return prompt;
  else last.content.push({ type: last.content[0]?.type.startsWith('input_') ? 'input_text' : 'text', text });
  return stable;
}
