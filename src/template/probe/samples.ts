// The small conversations with which a template is tried. No text of theirs is part of another.
import type { Chat, ChatMessage, ChatTool } from '../requests/chat';

/** A day, an hour, a minute and a second, so that every field of a clock changes. */
export const OVERNIGHT_MS = 90_061_000;
const NOON = new Date(2026, 2, 10, 12).getTime();

export const SYSTEM: ChatMessage = { path: 'system', role: 'system', content: 'Sample instructions.' };
export const LATE_SYSTEM: ChatMessage = { path: 'notice', role: 'system', content: 'Sample notice.' };
export const ARGUMENT = 'sample-argument';

export const TOOL: ChatTool = {
  path: 'tool',
  name: 'look_up',
  description: 'Sample tool.',
  parameters: { type: 'object', properties: { key: { type: 'string', description: 'A key.' } }, required: ['key'] },
};

export function sample(messages: ChatMessage[], tools: ChatTool[] = []): Chat {
  return { messages, tools, variables: {}, time: NOON };
}

export function question(n: number): ChatMessage {
  return { path: `question ${n}`, role: 'user', content: `Sample question ${n}.` };
}

export function answer(n: number, hasReasoning = false): ChatMessage {
  const reasoning = hasReasoning ? `Sample thought ${n}.` : undefined;
  return { path: `answer ${n}`, role: 'assistant', content: `Sample answer ${n}.`, reasoning };
}

/** A call and its result. Mistral's templates insist on an id of nine characters. */
export function toolStep(n: number, hasReasoning = false): ChatMessage[] {
  const id = `call0000${n}`;
  const reasoning = hasReasoning ? `Sample plan ${n}.` : undefined;
  const call = { id, name: TOOL.name, arguments: JSON.stringify({ key: ARGUMENT }) };
  return [
    { path: `call ${n}`, role: 'assistant', content: '', reasoning, calls: [call] },
    { path: `result ${n}`, role: 'tool', content: `Sample result ${n}.`, callId: id, name: TOOL.name },
  ];
}
