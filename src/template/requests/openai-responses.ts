// The Responses API, as llama.cpp turns it into a chat.
import { asArray, asObject, asString, asText, at, type Json, type JsonObject } from '../../core/base/json';
import type { ChatContents, ChatMessage } from './chat';
import { contentOf, toolOf } from './openai-chat';

export function fromOpenaiResponses(request: JsonObject, response: JsonObject): ChatContents {
  const { input, instructions } = request;
  const messages: ChatMessage[] =
    typeof input === 'string' ? [{ path: 'input', role: 'user', content: input }] : messagesOf(asArray(input), 'input');
  if (typeof instructions === 'string') {
    messages.unshift({ path: 'instructions', role: 'system', content: instructions });
  }
  const functions = [...asArray(request.tools).entries()].filter(([, tool]) => at(tool, 'type') === 'function');
  return {
    messages,
    tools: functions.map(([i, tool]) => toolOf(tool, `tools[${i}]`)),
    reply: messagesOf(asArray(response.output), 'response.output')[0],
  };
}

/** The reasoning, text and calls of one reply are separate items, and become one message. */
function messagesOf(items: Json[], field: string): ChatMessage[] {
  const messages: ChatMessage[] = [];
  for (const [i, item] of items.entries()) {
    const message = messageOf(asObject(item), `${field}[${i}]`);
    const previous = messages.at(-1);
    if (message.role === 'assistant' && previous?.role === 'assistant') {
      previous.content = [previous.content, message.content].flat();
      previous.reasoning = message.reasoning ?? previous.reasoning;
      previous.calls = [...(previous.calls ?? []), ...(message.calls ?? [])];
    } else {
      messages.push(message);
    }
  }
  return messages;
}

function messageOf(item: JsonObject, path: string): ChatMessage {
  switch (item.type) {
    case 'function_call': {
      const call = { id: asString(item.call_id), name: asText(item.name), arguments: asText(item.arguments) };
      return { path, role: 'assistant', content: [], calls: [call] };
    }
    case 'function_call_output':
      return { path, role: 'tool', content: contentOf(item.output), callId: asString(item.call_id) };
    case 'reasoning':
      return { path, role: 'assistant', content: [], reasoning: asString(at(asArray(item.content)[0], 'text')) };
    default:
      return { path, role: asString(item.role) ?? 'user', content: [contentOf(item.content)].flat() };
  }
}
