import { asArray, asObject, isObject, without, type JsonObject } from '../../core/base/json';
import { foldByIndex, joinText, overlay } from './merge';

const TEXT_FIELDS = ['content', 'refusal', 'reasoning', 'reasoning_content', 'arguments', 'input'];

export function assembleChat(chunks: JsonObject[]): JsonObject {
  const completion = chunks.map((chunk) => without(chunk, 'choices', 'obfuscation')).reduce(overlay, {});
  const choices = chunks.flatMap((chunk) => asArray(chunk.choices).filter(isObject));
  return { ...completion, object: 'chat.completion', choices: foldByIndex(choices, assembleChoice) };
}

function assembleChoice(pieces: JsonObject[]): JsonObject {
  const deltas = pieces.map((piece) => asObject(piece.delta));
  const message = deltas.map((delta) => without(delta, 'tool_calls')).reduce(extend, { role: 'assistant' });
  const calls = deltas.flatMap((delta) => asArray(delta.tool_calls).filter(isObject));
  if (calls.length > 0) message.tool_calls = foldByIndex(numberCalls(calls), assembleCall);
  return { ...pieces.map((piece) => without(piece, 'delta', 'logprobs')).reduce(overlay, {}), message };
}

/** Some compatible servers give every call the same index, or none, and tell them apart by id. */
function numberCalls(calls: JsonObject[]): JsonObject[] {
  const open = new Map<unknown, { id: unknown; index: number }>();
  return calls.map((call, position) => {
    let known = open.get(call.index);
    if (!known || (call.id && known.id && call.id !== known.id)) known = { id: call.id, index: position };
    open.set(call.index, known);
    return { ...call, index: known.index };
  });
}

function assembleCall(pieces: JsonObject[]): JsonObject {
  return without(pieces.reduce(extend, {}), 'index');
}

function extend(whole: JsonObject, delta: JsonObject): JsonObject {
  const merged = Object.entries(delta).map(([key, value]) => {
    const earlier = whole[key];
    if (typeof value === 'string' && TEXT_FIELDS.includes(key)) return [key, joinText(earlier, value)] as const;
    if (isObject(value) && isObject(earlier)) return [key, extend(earlier, value)] as const;
    return [key, value === '' ? (earlier ?? value) : value] as const;
  });
  return overlay(whole, Object.fromEntries(merged));
}
