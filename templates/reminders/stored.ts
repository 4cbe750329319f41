import { isDue, REMINDER, withPointers } from './core';

type Message = { role?: string; content?: unknown; output?: unknown };

/** Adds new reminders to the last message, in place, and points to them. */
export function keepReminders(system: string, history: unknown): string {
  if (!addNew(system.match(REMINDER) ?? [], history as Message[])) return system;
  return system.replace(REMINDER, '(see the latest $1 reminder)');
}

/** Adds new reminders to the last message, in place, and points to them. */
export function keepAllReminders<T>(prompt: T, history: unknown = prompt): T {
  const found: string[] = [];
  const stable = withPointers(prompt, found);
  const turns = (history as Message[]).filter(({ role }) => role !== 'system' && role !== 'developer');
  return addNew(found, turns) ? stable : prompt;
}

/** Returns false if there is nowhere to put them. */
function addNew(found: string[], turns: Message[]): boolean {
  const last = turns[turns.length - 1] ?? {};
  const { role, content, output } = last;
  const json = JSON.stringify(last);
  const isStep = role !== 'user' || json.includes('tool_result');
  const text = found.filter((one) => isDue(one, turns, isStep)).join('\n');
  // A paused turn, or one whose server tool is running, takes no text.
  const tail = isStep ? JSON.stringify(turns.slice(-2)) : '';
  if (!text || /server_tool_use|code_execution/.test(tail)) return true;
  const type = json.includes(':"input_') ? 'input_text' : 'text';
  if (role === 'assistant') return false;
  if (typeof output === 'string') last.output = `${output}\n\n${text}`;
  else if (typeof content === 'string') last.content = `${content}\n\n${text}`;
  else if (role === 'user' && Array.isArray(content)) content.push({ type, text });
  else return false;
  return true;
}
