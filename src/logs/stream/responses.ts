import { asArray, asObject, isObject, without, type JsonObject } from '../../core/base/json';
import { foldByIndex, joinText, overlay } from './merge';

export function assembleResponses(events: JsonObject[]): JsonObject {
  let response: JsonObject = {};
  for (const event of events) {
    if (isObject(event.response)) response = overlay(response, event.response);
    else if (event.type === 'error') response = { ...response, error: event.error ?? without(event, 'type') };
  }
  if (asArray(response.output).length > 0) return response;

  // The stream was cut, or the closing event leaves out the output, as it does for Codex.
  let current = -1;
  const itemEvents = events.map((event, position) => {
    const opens = event.type === 'response.output_item.added';
    const closes = event.type === 'response.output_item.done';
    if (opens || (closes && current < 0)) current = position;
    const numbered = { ...event, index: event.output_index ?? current };
    if (closes) current = -1;
    return numbered;
  });
  return { ...response, output: foldByIndex(itemEvents, assembleItem).filter((item) => item.type) };
}

function assembleItem(events: JsonObject[]): JsonObject {
  const done = events.find((event) => event.type === 'response.output_item.done');
  if (done) return asObject(done.item);

  const item = { ...asObject(events.find((event) => event.item)?.item) };
  let text = '';
  for (const { type, delta } of events) {
    if (type === 'response.output_text.delta') text = joinText(text, delta);
    else if (type === 'response.function_call_arguments.delta') item.arguments = joinText(item.arguments, delta);
    else if (type === 'response.custom_tool_call_input.delta') item.input = joinText(item.input, delta);
  }
  return text ? { ...item, content: [{ type: 'output_text', text }] } : item;
}
