import { asArray, asObject, without, type JsonObject } from '../../core/base/json';
import { foldByIndex, joinText, overlay } from './merge';
import { tryParse } from './parse';

/** Gemini's Interactions API. Its closing event has the usage, and leaves out the steps. */
export function assembleInteraction(events: JsonObject[]): JsonObject {
  let interaction: JsonObject = {};
  for (const event of events) {
    interaction = overlay(interaction, event.error ? { error: event.error } : asObject(event.interaction));
  }
  if (asArray(interaction.steps).length > 0) return interaction;
  const pieces = events.filter((event) => event.index !== undefined);
  return { ...interaction, steps: foldByIndex(pieces, assembleStep) };
}

function assembleStep(events: JsonObject[]): JsonObject {
  let step = { ...asObject(events[0]?.step) };
  let input = '';
  for (const delta of events.filter((event) => event.delta).map((event) => asObject(event.delta))) {
    if (delta.type === 'arguments_delta') input = joinText(input, delta.arguments);
    else if (delta.type === 'thought_summary') step.summary = append(step.summary, asObject(delta.content));
    else if (step.type !== 'model_output') step = overlay(step, without(delta, 'type'));
    else if (delta.type !== 'text_annotation_delta') step.content = append(step.content, delta);
  }
  return input ? { ...step, arguments: tryParse(input) ?? step.arguments } : step;
}

function append(content: JsonObject[string], part: JsonObject): JsonObject[] {
  const parts = asArray(content).map(asObject);
  const last = parts.at(-1);
  if (last?.type !== 'text' || part.type !== 'text') return [...parts, part];
  return [...parts.slice(0, -1), { ...last, text: joinText(last.text, part.text) }];
}
