import type { Json, JsonObject } from '../../core/base/json';

/** A request as an engine holds it, whichever API it came through. */
export interface Chat {
  messages: ChatMessage[];
  tools: ChatTool[];
  /** What the request sets for the template, such as `enable_thinking`. */
  variables: JsonObject;
  /** When it was sent, in epoch milliseconds. */
  time: number;
  /** llama.cpp used to join a message's text parts. Newer builds pass them on to a template that takes them. */
  keepsParts?: boolean;
  /** What the model answered, which the cache holds too. */
  reply?: ChatMessage;
}

export interface ChatMessage {
  /** Its place in the request as sent. */
  path: string;
  role: string;
  /** One text, or the texts of several parts. */
  content: string | string[];
  reasoning?: string;
  calls?: ChatToolCall[];
  /** For a tool's result: its call, and the tool. */
  callId?: string;
  name?: string;
}

export interface ChatToolCall {
  id?: string;
  name: string;
  /** JSON, as the client spelled it. */
  arguments: string;
}

export interface ChatTool {
  path: string;
  name: string;
  description: string;
  parameters: Json;
}

/** What an API's request and response hold. */
export type ChatContents = Pick<Chat, 'messages' | 'tools' | 'reply'>;

/** llama.cpp's stand-in for a picture or a sound. */
export const MEDIA = '<__media__>';

export function isSystem({ role }: ChatMessage): boolean {
  return role === 'system' || role === 'developer';
}
