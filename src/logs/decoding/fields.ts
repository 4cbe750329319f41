import { asArray, asObject, asString, isObject, type Json, type JsonObject } from '../../core/base/json';
import type { Source } from '../../core/model/exchange';
import { redactHeaders } from '../credentials/redact';
import { Cursor } from '../json/cursor';
import { parseAsLogged } from '../json/parse';
import type { SharingParser } from '../json/sharing';
import { assembleEvents, assembleResponse } from '../stream/assemble';

export const API_PATH =
  /(\/(messages|count_tokens|responses|completions|converse|invoke)|generateContent|cachedContents)\b/i;
const CHAT_PATH = /(\/v1\/(messages|responses)|\/chat\/completions|\/converse(-stream)?|generateContent)$/i;
const MAX_FIELDS = 8;
const INVOKE_PATH = /\/model\/.+\/invoke/;
export const NO_TEXT_MODEL = /embed|rerank|image|canvas|reel|stability/;

/** The response of a request that the log shows to have failed, without the provider's words. */
export const UNANSWERED: JsonObject = { error: { type: 'unanswered' } };

/** A body as an object, whether it was logged as one or as JSON text. */
export function bodyOf(value: Json | undefined, parser: SharingParser): JsonObject | undefined {
  if (typeof value === 'string') return parser.parseBody(value);
  return isObject(value) ? value : undefined;
}

/** The object or list that a text spells. Undefined for any other value, and for JSON that was cut short. */
export function parsedText(value: Json | undefined): Json | undefined {
  if (typeof value !== 'string' || !/^\s*[[{]/.test(value)) return undefined;
  try {
    // This pass keeps to the limits on depth and size.
    new Cursor(Buffer.from(value)).value();
    return parseAsLogged(value);
  } catch (error) {
    if (error instanceof SyntaxError) return undefined;
    throw error;
  }
}

/** A response as an object, whether it was logged as one, as text, or as the events of a stream. */
export function responseOf(value: Json | undefined, parser: SharingParser): JsonObject | undefined {
  if (isObject(value)) return value;
  const assembled = Array.isArray(value)
    ? assembleEvents(value.filter(isObject))
    : assembleResponse(asString(value) ?? '');
  // Parsed once more, so that the tools and instructions that it echoes are shared with the request.
  return assembled && parser.parseBody(JSON.stringify(assembled));
}

/** Whether an object is a request body of a model API, judged without a URL. */
export function isPrompt(body: JsonObject = {}): boolean {
  const history = body.messages ?? body.input ?? body.contents;
  // A row of usage has a model and an `input` too, which is a count.
  if (typeof history !== 'string' && !isObject(history) && !Array.isArray(history)) return false;
  // LiteLLM's spend log has an empty object there, and the body elsewhere.
  if (isObject(history) && !Object.keys(history).length) return false;
  return body.model !== undefined || [history].flat().some((item) => isObject(item) && (item.role ?? item.parts));
}

/** For recordings of all HTTP traffic: the body of a model call, and nothing for any other call. */
export function modelRequestOf(
  { method, url }: JsonObject,
  logged: Json | undefined,
  parser: SharingParser,
): JsonObject | undefined {
  const body = bodyOf(logged, parser);
  if (isPrompt(body) || body?.model !== undefined) return body;
  const path = /^post$/i.test(asString(method) ?? '') ? (asString(url)?.split('?')[0] ?? '') : '';
  if (!body && API_PATH.test(path))
    throw new Error(logged ? 'the request body is not valid JSON' : 'the request body was not recorded');
  if (body && CHAT_PATH.test(path))
    throw new Error(`the request body has no known messages; its fields are ${fieldsOf(body)}`);
  if (body && INVOKE_PATH.test(path) && !NO_TEXT_MODEL.test(path))
    throw new Error('a model call whose body holds no messages, such as a text completion, is not read');
  return undefined;
}

/** For a message that says what was seen. */
export function fieldsOf(object: JsonObject): string {
  const keys = Object.keys(object);
  const shown = keys.slice(0, MAX_FIELDS).map((key) => key.slice(0, 40));
  return (keys.length > MAX_FIELDS ? [...shown, '…'] : shown).join(', ') || 'none';
}

/** From an object, or from a list of pairs or of `{name, value}`. */
export function headersOf(headers: Json | undefined): Record<string, string> | undefined {
  if (typeof headers !== 'object' || headers === null) return undefined;
  const pairs = Array.isArray(headers)
    ? headers.map((header) => (isObject(header) ? [header.name, header.value] : asArray(header)))
    : Object.entries(headers);
  const textOf = (value: Json | undefined): Json | undefined => (Array.isArray(value) ? value.filter(asString) : value);
  return redactHeaders(Object.fromEntries(pairs.map(([name, value]) => [asString(name) ?? '', textOf(value)])));
}

/** Loggers also write numbers as text, and -1 for unknown. */
export function amountOf(value: Json | undefined): number | undefined {
  const amount = typeof value === 'string' && value.trim() !== '' ? Number(value) : value;
  return typeof amount === 'number' && amount >= 0 && amount < Infinity ? amount : undefined;
}

/** Agents write 0 for a model whose price they do not know, and under a subscription. */
export function costOf(value: Json | undefined): number | undefined {
  return amountOf(value) || undefined;
}

export function elapsed(start: number | undefined, end: number | undefined): number | undefined {
  return start === undefined || end === undefined ? undefined : amountOf(end - start);
}

export function sourceOf(value: Json | undefined): Source | undefined {
  const { file, line } = asObject(value);
  const isLine = typeof line === 'number' && Number.isInteger(line) && line > 0;
  return typeof file === 'string' && isLine ? { file, line } : undefined;
}

export function stackOf(value: Json | undefined): Source[] | undefined {
  const frames = asArray(value)
    .map(sourceOf)
    .filter((frame) => frame !== undefined);
  return frames.length > 0 ? frames : undefined;
}
