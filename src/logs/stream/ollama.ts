import { asArray, asObject, type JsonObject } from '../../core/base/json';
import { joinText, overlay } from './merge';

/** A chat's reply is in `message`, and that of /api/generate beside the counts. */
export function assembleOllama(lines: JsonObject[]): JsonObject {
  const whole = join(lines, ['response', 'thinking']);
  if (!whole.message) return whole;
  const messages = lines.map((line) => asObject(line.message));
  const calls = messages.flatMap((message) => asArray(message.tool_calls));
  return { ...whole, message: { ...join(messages, ['content', 'thinking']), ...(calls[0] && { tool_calls: calls }) } };
}

function join(pieces: JsonObject[], textFields: string[]): JsonObject {
  const whole = pieces.reduce(overlay, {});
  for (const field of textFields.filter((name) => name in whole)) {
    whole[field] = pieces.reduce((text, piece) => joinText(text, piece[field]), '');
  }
  return whole;
}
