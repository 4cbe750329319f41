// Puts the marker on a block of one message, in a copy of the history. Every client passes that on.
import { addHelper, type Helper } from '../../edit/helper';
import type { EditPlan } from '../../edit/plan';
import { refuse } from '../../edit/refusal';
import { wrapping } from '../../syntax/change';
import { addInjectionPoints } from './request';
import type { Target } from './target';

/** The last message, or the one before it. */
export type FromEnd = 1 | 2;

export function markMessage(plan: EditPlan, target: Target, fromEnd: FromEnd): void {
  const { request, style } = target;
  if (style === 'litellm') return addInjectionPoints(plan, request, ['system', -fromEnd]);
  if (style === 'langchain' || style === 'unknown') refuse('The framework builds the messages itself.');
  const { messages } = request;
  if (!messages) refuse('The messages of this request are put together elsewhere.');
  const name = addHelper(plan, messages, helperFor(target, fromEnd));
  plan.add(...wrapping(messages, `${name}(`, ')'));
}

function helperFor({ style, evidence }: Target, fromEnd: FromEnd): Helper {
  const purpose =
    fromEnd === 1
      ? 'A copy that asks the provider to cache everything up to the last message.'
      : 'A copy that is cached up to the message before the last, which the next request repeats.';
  const isBedrock = evidence?.api === 'converse';
  if (style === 'ai-sdk') return providerOptionsHelper(purpose, fromEnd, isBedrock);
  return style === 'converse' ? cachePointHelper(purpose, fromEnd) : cacheControlHelper(purpose, fromEnd);
}

function cacheControlHelper(purpose: string, fromEnd: FromEnd): Helper {
  const typescript = `/** ${purpose} */
function withCacheMarker<T extends { content?: unknown }>(messages: readonly T[]): T[] {
  return messages.map((message, index) => {
    const { content } = message;
    if (index !== messages.length - ${fromEnd} || !content) return message;
    const blocks = Array.isArray(content) ? content : [{ type: 'text', text: content }];
    const marked = { ...blocks[blocks.length - 1], cache_control: { type: 'ephemeral' } };
    return { ...message, content: [...blocks.slice(0, -1), marked] };
  });
}`;
  const marksLast = `def with_cache_marker(messages: list) -> list:
    """${purpose}"""
    *earlier, last = messages
    blocks = last["content"]
    if isinstance(blocks, str):
        blocks = [{"type": "text", "text": blocks}]
    marked = {**blocks[-1], "cache_control": {"type": "ephemeral"}}
    return [*earlier, {**last, "content": [*blocks[:-1], marked]}]`;
  // The message before the last is often a reply, whose blocks are the SDK's own objects.
  const marksPrevious = `def with_cache_marker(messages: list) -> list:
    """${purpose}"""
    blocks = dict(messages[-2]).get("content") if len(messages) > 1 else None
    if not blocks:
        return messages
    if isinstance(blocks, str):
        blocks = [{"type": "text", "text": blocks}]
    last = blocks[-1] if isinstance(blocks[-1], dict) else blocks[-1].to_dict()
    content = [*blocks[:-1], {**last, "cache_control": {"type": "ephemeral"}}]
    return [*messages[:-2], {**dict(messages[-2]), "content": content}, messages[-1]]`;
  return { name: 'withCacheMarker', typescript, python: fromEnd === 1 ? marksLast : marksPrevious };
}

function cachePointHelper(purpose: string, fromEnd: FromEnd): Helper {
  const typescript = `/** ${purpose} */
function withCachePoint<T extends { content?: unknown[] }>(messages: readonly T[]): T[] {
  return messages.map((message, index) => {
    if (index !== messages.length - ${fromEnd}) return message;
    return { ...message, content: [...(message.content ?? []), { cachePoint: { type: 'default' } }] };
  });
}`;
  const marksLast = `*earlier, last = messages
    content = [*last["content"], {"cachePoint": {"type": "default"}}]
    return [*earlier, {**last, "content": content}]`;
  const marksPrevious = `if len(messages) < 2:
        return messages
    *earlier, previous, last = messages
    content = [*previous["content"], {"cachePoint": {"type": "default"}}]
    return [*earlier, {**previous, "content": content}, last]`;
  const python = `def with_cache_point(messages: list) -> list:
    """${purpose}"""
    ${fromEnd === 1 ? marksLast : marksPrevious}`;
  return { name: 'withCachePoint', typescript, python };
}

function providerOptionsHelper(purpose: string, fromEnd: FromEnd, isBedrock: boolean): Helper {
  const option = isBedrock
    ? "bedrock: { cachePoint: { type: 'default' } }"
    : "anthropic: { cacheControl: { type: 'ephemeral' } }";
  const typescript = `/** ${purpose} */
function withCacheMarker<T extends { providerOptions?: object }>(messages: readonly T[]): T[] {
  const marker = { ${option} };
  return messages.map((message, index) => {
    if (index !== messages.length - ${fromEnd}) return message;
    return { ...message, providerOptions: { ...message.providerOptions, ...marker } };
  });
}`;
  return { name: 'withCacheMarker', typescript };
}
