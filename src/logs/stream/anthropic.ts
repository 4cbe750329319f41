import { asArray, asObject, at, isObject, without, type JsonObject } from '../../core/base/json';
import { foldByIndex, joinText, overlay } from './merge';
import { tryParse } from './parse';

export function assembleAnthropic(events: JsonObject[]): JsonObject {
  let message: JsonObject = {};
  for (const event of events) {
    if (event.type === 'message_start') message = asObject(event.message);
    else if (event.type === 'error') message = { ...message, error: event.error };
    else if (event.type === 'message_delta') {
      // This usage is cumulative, and lacks the split by lifetime that message_start gave.
      const usage = isObject(event.usage) ? { usage: overlay(asObject(message.usage), event.usage) } : {};
      message = overlay(message, { ...asObject(event.delta), ...without(event, 'type', 'delta', 'usage'), ...usage });
    }
  }
  const blockEvents = events.filter((event) => event.type !== 'message_start' && event.index !== undefined);
  const blocks = foldByIndex(blockEvents, assembleBlock).filter((block) => block.type);
  const whole = { ...message, content: [...asArray(message.content), ...blocks] };
  // Server tools run the prompt again, and only the opening event tells what the first pass was billed.
  const opening = at(
    events.find(({ type }) => type === 'message_start'),
    'message',
    'usage',
  );
  const ranTools = blocks.some(({ type }) => type === 'server_tool_use' || type === 'mcp_tool_use');
  return ranTools && opening && opening !== message.usage ? { ...whole, usage_at_start: opening } : whole;
}

function assembleBlock(events: JsonObject[]): JsonObject {
  // A block that the provider closes as incomplete is no part of the message.
  if (events.some((event) => event.incomplete)) return {};
  let block = { ...asObject(events[0]?.content_block) };
  let input = '';
  for (const delta of events.map((event) => asObject(event.delta))) {
    if (delta.type === 'text_delta') block.text = joinText(block.text, delta.text);
    else if (delta.type === 'thinking_delta') block.thinking = joinText(block.thinking, delta.thinking);
    else if (delta.type === 'input_json_delta') input = joinText(input, delta.partial_json);
    else if (delta.type === 'citations_delta') block.citations = [...asArray(block.citations), delta.citation ?? null];
    else block = overlay(block, without(delta, 'type'));
  }
  return input ? { ...block, input: tryParse(input) ?? block.input } : block;
}
