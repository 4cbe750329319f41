import { dueReminders, lift, liftFromTools, newestIndex, withLastPart, withText, type Sections } from './core';

interface ChatMessage {
  role: string;
  content: string | object[];
}

interface ChatRequest {
  tools?: unknown[];
  messages: ChatMessage[];
}

/** Moves tagged text to the newest message, and keeps it there in `history` so that later requests repeat it. */
export function withChatReminders<T extends object>(request: T, history?: unknown[]): T {
  const [lifted, reminders] = liftFromChat(request as ChatRequest);
  addToChat(lifted.messages, reminders);
  addToChat((history ?? (request as ChatRequest).messages) as ChatMessage[], reminders);
  return { ...request, ...lifted };
}

/** Moves tagged text to the end of this one request. */
export function withTrailingChatReminders<T extends object>(request: T): T {
  const [lifted, reminders] = liftFromChat(request as ChatRequest);
  addToChat(lifted.messages, reminders);
  return { ...request, ...lifted };
}

/** Moves tagged text into a last message of this one request, behind Claude's cache breakpoints. */
export function withTrailingClaudeChatReminders<T extends object>(request: T): T {
  const [lifted, content] = liftFromChat(request as ChatRequest);
  if (content) lifted.messages.splice(newestIndex(lifted.messages) + 1, 0, { role: 'user', content });
  return { ...request, ...lifted };
}

/** Moves tagged text into a last message of this one request. A breakpoint before it keeps the rest cached. */
export function withTrailingMarkedChatReminders<T extends object>(request: T): T {
  const [lifted, reminders] = liftFromChat(request as ChatRequest);
  const index = newestIndex(lifted.messages);
  const newest = lifted.messages[index];
  if (newest && reminders) {
    const content = withLastPart(newest.content, { prompt_cache_breakpoint: { mode: 'explicit' } });
    lifted.messages.splice(index, 1, { ...newest, content }, { role: 'user', content: reminders });
  }
  return { ...request, ...lifted };
}

function liftFromChat({ messages, tools }: ChatRequest): [ChatRequest, string] {
  const sections: Sections = new Map();
  const lifted = { messages: liftFromSystem(messages, sections), tools: liftFromTools(tools, sections) };
  return [lifted, dueReminders(sections, messages, messages[newestIndex(messages)]?.role === 'tool')];
}

/** Only the system messages at the start are read, never what users and tools have written. */
export function liftFromSystem<T extends { role?: string }>(messages: T[], sections: Sections): T[] {
  const first = messages.findIndex(({ role }) => role !== 'system' && role !== 'developer');
  return first < 0 ? [...messages] : [...lift(messages.slice(0, first), sections), ...messages.slice(first)];
}

function addToChat(messages: ChatMessage[], reminders: string): void {
  const index = newestIndex(messages);
  const message = messages[index];
  if (message && reminders) messages[index] = { ...message, content: withText(message.content, reminders) };
}
