// What llama.cpp does to a request before its template sees it (common/chat.cpp).
import { isObject, type Json, type JsonObject } from '../core/base/json';
import { strftime } from './jinja/globals';
import { isSystem, type Chat, type ChatMessage, type ChatTool, type ChatToolCall } from './requests/chat';

/** What a template can take. The engine finds that out by trying, and so does `Renderer`. */
export interface Abilities {
  /** Whether a message's content may be a string, a list of parts, or either. */
  content: 'string' | 'parts' | 'either';
  hasSystemRole: boolean;
  /** The arguments of a tool call go in as an object, and not as the client's string. */
  takesObjectArguments: boolean;
  /** Mistral's models have their reasoning as a part of the content. */
  takesReasoningAsPart: boolean;
  /** The format of gpt-oss, which has a developer role and calls reasoning `thinking`. */
  isHarmony: boolean;
}

/** Leaves a chat as the Chat Completions API has it. */
export const AS_SENT: Abilities = {
  content: 'either',
  hasSystemRole: true,
  takesObjectArguments: false,
  takesReasoningAsPart: false,
  isHarmony: false,
};

export function variablesFor(chat: Chat, abilities: Abilities): JsonObject {
  const now = new Date(chat.time);
  const joinsParts = abilities.content === 'either' && !chat.keepsParts;
  return {
    enable_thinking: true,
    datetime: strftime('%b %d %Y', now),
    date_string: strftime('%d %b %Y', now),
    ...chat.variables,
    ...bodyOf(chat, { ...abilities, content: joinsParts ? 'string' : abilities.content }),
  };
}

export function bodyOf({ messages, tools }: Chat, abilities: Abilities): JsonObject {
  const merged = abilities.hasSystemRole ? messages : withSystemInNextMessage(messages);
  const body: JsonObject = { messages: merged.map((message) => messageFor(message, abilities)) };
  if (tools.length) body.tools = tools.map(toolFor);
  return body;
}

export function textOf({ content }: ChatMessage): string {
  return typeof content === 'string' ? content : content.join('\n');
}

function withSystemInNextMessage(messages: ChatMessage[]): ChatMessage[] {
  const [first, second, ...rest] = messages;
  if (!first || !isSystem(first) || !second) return messages;
  return [{ ...second, content: `${textOf(first)}\n${textOf(second)}` }, ...rest];
}

function messageFor(message: ChatMessage, abilities: Abilities): JsonObject {
  const { role, reasoning, name, callId, calls = [] } = message;
  const shaped: JsonObject = {
    role: role === 'developer' && !abilities.isHarmony ? 'system' : role,
    content: contentFor(message, abilities),
  };
  if (reasoning) shaped.reasoning_content = reasoning;
  if (name) shaped.name = name;
  if (callId) shaped.tool_call_id = callId;
  if (calls.length) shaped.tool_calls = calls.map((call) => callFor(call, abilities));
  if (reasoning && abilities.isHarmony) {
    shaped.thinking = reasoning;
    if (calls.length) delete shaped.content;
  }
  if (reasoning && abilities.takesReasoningAsPart) {
    shaped.content = [{ type: 'thinking', thinking: reasoning }, ...partsOf(message)];
  }
  return shaped;
}

function partsOf({ content }: ChatMessage): Json[] {
  return [content].flat().map((text) => ({ type: 'text', text }));
}

function contentFor(message: ChatMessage, abilities: Abilities): Json {
  const hasParts = Array.isArray(message.content) && message.content.length > 0;
  if (abilities.content === 'string' || (abilities.content === 'either' && !hasParts)) return textOf(message);
  return partsOf(message);
}

function callFor(call: ChatToolCall, { takesObjectArguments }: Abilities): JsonObject {
  const shaped: JsonObject = {
    type: 'function',
    function: { name: call.name, arguments: takesObjectArguments ? parsedArguments(call) : call.arguments },
  };
  if (call.id) shaped.id = call.id;
  return shaped;
}

/** A reply that was cut off in the middle of a call has no arguments to show. */
export function parsedArguments(call: ChatToolCall): JsonObject {
  try {
    const parsed: unknown = JSON.parse(call.arguments);
    return isObject(parsed) ? parsed : {};
  } catch {
    return {};
  }
}

function toolFor({ name, description, parameters }: ChatTool): JsonObject {
  return { type: 'function', function: { name, description, parameters } };
}
