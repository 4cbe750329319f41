import { createParser } from 'eventsource-parser';
import { asString, at, isObject, type JsonObject } from '../../core/base/json';
import { assembleAnthropic } from './anthropic';
import { assembleConverse, bedrockEvents } from './bedrock';
import { assembleChat } from './chat';
import { assembleDashScope } from './dashscope';
import { assembleCodeAssist, assembleGemini } from './gemini';
import { assembleInteraction } from './interactions';
import { assembleOllama } from './ollama';
import { tryParse } from './parse';
import { assembleResponses } from './responses';

/**
 * Turns a response body into the provider's whole response object. The body may be that object already, server-sent
 * events, Gemini's JSON array or Ollama's lines. A stream that was cut gives what had arrived.
 */
export function assembleResponse(body: string): JsonObject | undefined {
  const text = body.trimStart();
  if (text.startsWith('{')) {
    const whole = tryParse(text);
    return isObject(whole) ? whole : assembleEvents(text.split('\n').map(tryParse).filter(isObject));
  }
  return assembleEvents((text.startsWith('[') ? arrayElements(text) : eventData(text)).map(tryParse).filter(isObject));
}

/** The same, for a body as it was sent, which may also be Bedrock's binary stream. */
export function assembleBytes(body: Buffer): JsonObject | undefined {
  // Such a stream opens with the length of its first message, and text never has a zero byte.
  return body[0] === 0 ? assembleEvents(bedrockEvents(body)) : assembleResponse(body.toString());
}

/** The same, for a log that holds the events already parsed. */
export function assembleEvents(events: JsonObject[]): JsonObject | undefined {
  if (events.some((event) => event.type === 'message_start')) return assembleAnthropic(events);
  if (events.some((event) => asString(event.type)?.startsWith('response.'))) return assembleResponses(events);
  if (events.some((event) => event.choices)) return assembleChat(events);
  if (events.some((event) => event.candidates ?? event.usageMetadata)) return assembleGemini(events);
  if (events.some((event) => at(event, 'response', 'candidates'))) return assembleCodeAssist(events);
  if (events.some((event) => event.messageStart ?? event.contentBlockDelta)) return assembleConverse(events);
  if (events.some((event) => event.interaction)) return assembleInteraction(events);
  if (events.some((event) => typeof event.done === 'boolean')) return assembleOllama(events);
  if (events.some((event) => at(event, 'output', 'choices'))) return assembleDashScope(events);
  return events.find((event) => event.error ?? event.type === 'error');
}

function eventData(text: string): string[] {
  const data: string[] = [];
  // Some servers, and most logs, leave out the blank line after the last event.
  createParser({ onEvent: (event) => data.push(event.data) }).feed(`${text}\n\n`);
  return data;
}

/** The complete elements of an array that may lack its end. */
function arrayElements(text: string): string[] {
  const elements: string[] = [];
  let depth = 0;
  let start = 0;
  let inString = false;
  for (let index = 0; index < text.length; index++) {
    const char = text[index];
    if (char === '\\') index++;
    else if (char === '"') inString = !inString;
    else if (inString) continue;
    else if (char === '{') {
      if (depth === 0) start = index;
      depth++;
    } else if (char === '}') {
      depth--;
      if (depth === 0) elements.push(text.slice(start, index + 1));
    }
  }
  return elements;
}
