import { liftFromSystem } from './chat';
import { dueReminders, lift, liftFromTools, withLastPart, withText, type Sections } from './core';

interface InputItem {
  type?: string;
  role?: string;
  content?: string | object[];
  output?: string | object[];
}

interface ResponsesRequest {
  instructions?: unknown;
  tools?: unknown[];
  input?: string | InputItem[];
}

/** Moves tagged text to the newest item, and keeps it there in `history` so that later requests repeat it. */
export function withResponsesReminders<T extends object>(request: T, history?: unknown[]): T {
  const [lifted, reminders] = liftFromResponses(request);
  const kept = history ?? (request as ResponsesRequest).input;
  addToInput(lifted.input, reminders);
  if (Array.isArray(kept)) addToInput(kept as InputItem[], reminders);
  return { ...request, ...lifted };
}

/** Moves tagged text to the end of this one request. */
export function withTrailingResponsesReminders<T extends object>(request: T): T {
  const [lifted, reminders] = liftFromResponses(request);
  addToInput(lifted.input, reminders);
  return { ...request, ...lifted };
}

/** Moves tagged text into a last message of this one request. A breakpoint before it keeps the rest cached. */
export function withTrailingMarkedResponsesReminders<T extends object>(request: T): T {
  const [lifted, reminders] = liftFromResponses(request);
  if (!reminders) return { ...request, ...lifted };
  const mark = { prompt_cache_breakpoint: { mode: 'explicit' } };
  changeLastItem(lifted.input, (content) => withLastPart(content, mark, 'input_text'));
  lifted.input.push({ role: 'user', content: reminders });
  return { ...request, ...lifted };
}

/** Moves tagged text to the user's turn. The server keeps all input out of sight, so each turn says it all. */
export function withServerReminders<T extends object>(request: T): T {
  const [lifted, reminders] = liftFromResponses(request);
  const reset = '<system-reminder>\nEarlier reminders no longer apply.\n</system-reminder>';
  const isUserTurn = lifted.input[lifted.input.length - 1]?.role === 'user';
  if (isUserTurn) addToInput(lifted.input, `${reset}\n${reminders}`.trim());
  return { ...request, ...lifted };
}

function liftFromResponses(request: ResponsesRequest): [ResponsesRequest & { input: InputItem[] }, string] {
  const sections: Sections = new Map();
  const { input = [] } = request;
  const items: InputItem[] = typeof input === 'string' ? [{ role: 'user', content: input }] : input;
  const lifted = {
    instructions: lift(request.instructions, sections),
    tools: liftFromTools(request.tools, sections),
    input: liftFromSystem(items, sections),
  };
  return [lifted, dueReminders(sections, items, items[items.length - 1]?.role !== 'user')];
}

/** A user message after a tool's output would drop the model's reasoning, so the reminder goes inside. */
function addToInput(input: InputItem[], reminders: string): void {
  if (!reminders) return;
  const isAdded = changeLastItem(input, (content) => withText(content, reminders, 'input_text'));
  if (!isAdded) input.push({ role: 'user', content: reminders });
}

function changeLastItem(input: InputItem[], change: (content: string | object[]) => string | object[]): boolean {
  const last = input[input.length - 1];
  if (!last || (last.role !== 'user' && last.type !== 'function_call_output')) return false;
  const key = last.role === 'user' ? 'content' : 'output';
  input[input.length - 1] = { ...last, [key]: change(last[key] ?? '') };
  return true;
}
