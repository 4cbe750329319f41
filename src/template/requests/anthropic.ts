// The Messages API, as llama.cpp turns it into a chat.
import { asArray, asString, asText, at, type Json, type JsonObject } from '../../core/base/json';
import type { ChatContents, ChatMessage } from './chat';
import { contentOf, toolOf } from './openai-chat';

/** Claude Code stamps each request anew, so llama.cpp overwrites the stamp. */
const BILLING_STAMP = /^(x-anthropic-billing-header:[^]*?cch=).{5};/;

export function fromAnthropic(request: JsonObject, response: JsonObject): ChatContents {
  const messages = asArray(request.messages).flatMap((message, i) => messagesOf(message, `messages[${i}]`));
  if (request.system !== undefined) {
    const content = joinedText(request.system).replace(BILLING_STAMP, '$1fffff;');
    messages.unshift({ path: 'system', role: 'system', content });
  }
  return {
    messages,
    tools: asArray(request.tools).map((tool, i) => toolOf(tool, `tools[${i}]`)),
    reply: messagesOf({ role: 'assistant', content: asArray(response.content) }, 'response')[0],
  };
}

/** Each tool result is a message of its own, and follows the rest. */
function messagesOf(message: Json, path: string): ChatMessage[] {
  const role = asString(at(message, 'role')) ?? 'user';
  const content = at(message, 'content');
  if (!Array.isArray(content)) return [{ path, role, content: contentOf(content) }];

  const blocksOf = (...types: string[]): Json[] => content.filter((block) => types.includes(asText(at(block, 'type'))));
  const parts = blocksOf('text', 'image');
  const reasoning = blocksOf('thinking')
    .map((block) => asText(at(block, 'thinking')))
    .join('');
  const calls = blocksOf('tool_use').map((block) => ({
    id: asString(at(block, 'id')),
    name: asText(at(block, 'name')),
    arguments: JSON.stringify(at(block, 'input') ?? {}),
  }));
  const results = blocksOf('tool_result').map((block) => ({
    path,
    role: 'tool',
    content: joinedText(at(block, 'content')),
    callId: asString(at(block, 'tool_use_id')),
  }));
  if (!parts.length && !reasoning && !calls.length) return results;
  return [{ path, role, content: contentOf(parts), reasoning, calls }, ...results];
}

function joinedText(content: Json | undefined): string {
  return [contentOf(content)].flat().join('');
}
