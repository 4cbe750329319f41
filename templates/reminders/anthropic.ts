import { dueReminders, lift, liftFromTools, newestIndex, withLastPart, withText, type Sections } from './core';

interface AnthropicBlock {
  type: string;
  text?: string;
  content?: string | AnthropicBlock[];
}

interface AnthropicMessage {
  role: string;
  content: string | AnthropicBlock[];
}

interface AnthropicRequest {
  system?: unknown;
  tools?: unknown[];
  messages: AnthropicMessage[];
  cache_control?: object;
}

/** Moves tagged text to the newest message, and keeps it there in `history` so that later requests repeat it. */
export function withAnthropicReminders<T extends object>(request: T, history?: unknown[]): T {
  const { system, tools, messages } = request as AnthropicRequest;
  const sections: Sections = new Map();
  const lifted = { system: lift(system, sections), tools: liftFromTools(tools, sections), messages: [...messages] };
  const reminders = dueReminders(sections, messages, lastResult(messages[newestIndex(messages)]) !== undefined);
  addToBlocks(lifted.messages, reminders);
  addToBlocks((history ?? messages) as AnthropicMessage[], reminders);
  return { ...request, ...lifted };
}

/** Text after a tool result would end the model's turn, so it goes inside. */
function addToBlocks(messages: AnthropicMessage[], reminders: string): void {
  const index = newestIndex(messages);
  const message = messages[index];
  if (!message || !reminders) return;
  const result = lastResult(message);
  const content = result
    ? withLastPart(message.content, { content: withText(result.content ?? [], reminders) })
    : withText(message.content, reminders);
  messages[index] = { ...message, content };
}

function lastResult(message: AnthropicMessage | undefined): AnthropicBlock | undefined {
  const last = Array.isArray(message?.content) ? message.content[message.content.length - 1] : undefined;
  return last?.type === 'tool_result' ? last : undefined;
}

/** Moves tagged text to the end of this one request, behind the cache breakpoint. */
export function withTrailingAnthropicReminders<T extends object>(request: T): T {
  const { system, tools, messages, cache_control } = request as AnthropicRequest;
  const sections: Sections = new Map();
  const lifted = { system: lift(system, sections), tools: liftFromTools(tools, sections), messages: [...messages] };
  const reminders = dueReminders(sections, messages, false);
  const index = newestIndex(messages);
  const newest = messages[index];
  if (!newest || !reminders) return { ...request, ...lifted };
  // A breakpoint on the whole request would land on the reminder, which the next request lacks.
  const blocks = withLastPart(newest.content, cache_control ? { cache_control } : {});
  lifted.messages[index] = { ...newest, content: [...blocks, { type: 'text', text: reminders }] };
  return { ...request, ...lifted, cache_control: undefined };
}
