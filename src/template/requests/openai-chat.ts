// Chat Completions, and Ollama's own chat API, which differs in a few names.
import { asArray, asObject, asString, asText, at, type Json, type JsonObject } from '../../core/base/json';
import { MEDIA, type ChatContents, type ChatMessage, type ChatTool, type ChatToolCall } from './chat';

export function fromOpenaiChat(request: JsonObject, response: JsonObject): ChatContents {
  const reply = at(asArray(response.choices)[0], 'message') ?? response.message;
  return {
    messages: asArray(request.messages).map((message, i) => messageOf(message, `messages[${i}]`)),
    tools: asArray(request.tools).map((tool, i) => toolOf(at(tool, 'function'), `tools[${i}]`)),
    reply: reply ? { ...messageOf(reply, 'response'), role: 'assistant' } : undefined,
  };
}

/** An engine keeps these three fields of a tool, in this order. */
export function toolOf(definition: Json | undefined, path: string): ChatTool {
  const { name, description, parameters, input_schema } = asObject(definition);
  return {
    path,
    name: asString(name) ?? '',
    description: asString(description) ?? '',
    parameters: parameters ?? input_schema ?? {},
  };
}

export function contentOf(content: Json | undefined): ChatMessage['content'] {
  if (!Array.isArray(content)) return asString(content) ?? '';
  return content.map((part) => asString(at(part, 'text')) ?? MEDIA);
}

function messageOf(raw: Json, path: string): ChatMessage {
  const message = asObject(raw);
  return {
    path,
    role: asString(message.role) ?? 'user',
    content: contentOf(message.content),
    reasoning: asString(message.reasoning_content ?? message.reasoning ?? message.thinking),
    calls: asArray(message.tool_calls).map(callOf),
    callId: asString(message.tool_call_id),
    name: asString(message.name ?? message.tool_name),
  };
}

function callOf(call: Json): ChatToolCall {
  return {
    id: asString(at(call, 'id')),
    name: asString(at(call, 'function', 'name')) ?? '',
    arguments: asText(at(call, 'function', 'arguments')),
  };
}
