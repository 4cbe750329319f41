import { asArray, asObject, at, isObject, type JsonObject } from '../../core/base/json';
import { foldByIndex, joinText, overlay } from './merge';

export function assembleGemini(chunks: JsonObject[]): JsonObject {
  const candidates = chunks.flatMap((chunk) => asArray(chunk.candidates).filter(isObject));
  return { ...chunks.reduce(overlay, {}), candidates: foldByIndex(candidates, assembleCandidate) };
}

/** Code Assist, behind Gemini CLI's Google login, wraps each chunk. */
export function assembleCodeAssist(chunks: JsonObject[]): JsonObject {
  return { ...chunks.reduce(overlay, {}), response: assembleGemini(chunks.map((chunk) => asObject(chunk.response))) };
}

function assembleCandidate(pieces: JsonObject[]): JsonObject {
  const parts: JsonObject[] = [];
  for (const part of pieces.flatMap((piece) => asArray(at(piece, 'content', 'parts')).filter(isObject))) {
    const last = parts.at(-1);
    if (last && continuesText(last, part)) {
      parts[parts.length - 1] = { ...last, ...part, text: joinText(last.text, part.text) };
    } else if (part.text !== '' || part.thoughtSignature) {
      parts.push(part);
    }
  }
  const content = pieces.map((piece) => asObject(piece.content)).reduce(overlay, {});
  return { ...pieces.reduce(overlay, {}), content: { ...content, parts } };
}

/** A signature closes the text that it signs. */
function continuesText(last: JsonObject, part: JsonObject): boolean {
  const bothText = typeof last.text === 'string' && typeof part.text === 'string';
  return bothText && !last.thought === !part.thought && !last.thoughtSignature;
}
