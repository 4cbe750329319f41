import { asArray, asObject, asString, at, type JsonObject } from '../../core/base/json';
import { assembleChat } from './chat';
import { overlay } from './merge';

/** Each event has the reply so far, or with `incremental_output` only what is new. The events do not say which. */
export function assembleDashScope(events: JsonObject[]): JsonObject {
  const whole = events.reduce(overlay, {});
  const choices = events.map((event) => asArray(at(event, 'output', 'choices')).map(asObject));
  const texts = choices.map(([first]) => asString(at(first, 'message', 'content')) ?? '');
  if (texts.at(-1) && texts.every((text, index) => text.startsWith(texts[index - 1] ?? ''))) return whole;
  const chunks = choices.map((own) => ({ choices: own.map(({ message, ...rest }) => ({ ...rest, delta: message })) }));
  return { ...whole, output: { ...asObject(whole.output), choices: assembleChat(chunks).choices } };
}
