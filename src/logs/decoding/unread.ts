// Finds what a record holds of model calls, in any layout, so that none of it is passed over in silence.
import { readUsage, usageIn } from '../../core/apis/usage';
import { asArray, asString, at, isObject, type Json, type JsonObject } from '../../core/base/json';
import type { Exchange } from '../../core/model/exchange';
import { rememberedByName } from '../json/remembered';
import { NO_TEXT_MODEL } from './fields';
import { plainName } from './usage';

export interface UnreadField {
  what: 'token counts' | 'messages';
  /** Such as `steps[0].usage`. Empty for the record itself. */
  path: string;
}

/** A record holds requests or token counts that no reader took. */
export class Unread extends Error {
  constructor({ what, path }: UnreadField, why = 'in a layout that is not known') {
    super(`holds ${what}${path && ` at ${path.slice(0, MAX_PATH)}`}, ${why}`);
  }
}

const MAX_PATH = 120;
const INPUT_COUNT = /^((input|prompt)(tokens|tokencount)|tokens(in|input|prompt)|promptevalcount)$/;
const HOLDS_COUNTS = /^(tokens|(token)?usage(details)?)$/;
const HISTORY = /^(messages|contents|input)$/;
/** JSON or a stream that was logged as text. */
const ENCODED = /^\s*([[{]|event:|data:)/;
const COUNTS_IN_TEXT = /((input|prompt)_?tokens?(count)?|tokens_?in)\\*": ?[1-9]/i;
const MESSAGES_IN_TEXT = /"(messages|contents|input)\\*": ?\[.{0,200}?"role\\*"/;

const isInputCount = rememberedByName((key) => INPUT_COUNT.test(plainName(key.replace(/^.*\./, ''))));
const holdsCounts = rememberedByName((key) => HOLDS_COUNTS.test(plainName(key)));

/** The objects that hold no counts. Most messages come again in every later record. */
const withoutCounts = new WeakSet<object>();

export function hasUsage({ response }: Pick<Exchange, 'response'>): boolean {
  return response !== undefined && readUsage(usageIn(response)) !== null;
}

/** The first token counts or, where there are none, the first messages. */
export function callDataIn(value: Json | undefined): UnreadField | undefined {
  return countsIn(value) ?? messagesIn(value);
}

export function countsIn(value: Json | undefined): UnreadField | undefined {
  const found: UnreadField = { what: 'token counts', path: '' };
  if (typeof value === 'string') return ENCODED.test(value) && COUNTS_IN_TEXT.test(value) ? found : undefined;
  if (typeof value !== 'object' || value === null || withoutCounts.has(value)) return undefined;
  if (isObject(value) && NO_TEXT_MODEL.test(asString(value.model) ?? '')) return undefined;
  if (isObject(value) && hasOwnCounts(value)) return found;
  const inner = firstInside(value, countsIn);
  if (!inner) withoutCounts.add(value);
  return inner;
}

export function messagesIn(value: Json | undefined): UnreadField | undefined {
  if (typeof value === 'string') {
    return ENCODED.test(value) && MESSAGES_IN_TEXT.test(value) ? { what: 'messages', path: '' } : undefined;
  }
  if (typeof value !== 'object' || value === null) return undefined;
  const isHistory = (key: string): boolean => HISTORY.test(key) && at(asArray(at(value, key))[0], 'role') !== undefined;
  const key = isObject(value) ? Object.keys(value).find(isHistory) : undefined;
  return key ? { what: 'messages', path: key } : firstInside(value, messagesIn);
}

/** The same sighting, as seen from the object or list that holds its place under this key. */
export function under(key: string | number, { what, path }: UnreadField): UnreadField {
  const step = typeof key === 'number' ? `[${key}]` : key;
  return { what, path: path === '' || path.startsWith('[') ? step + path : `${step}.${path}` };
}

function hasOwnCounts(object: JsonObject): boolean {
  const isCount = (value: Json | undefined): boolean => typeof value === 'number' && value > 0;
  for (const key in object) {
    const value = object[key];
    if (isCount(value) && isInputCount(key)) return true;
    if (isObject(value) && holdsCounts(key) && isCount(value.input ?? value.prompt)) return true;
  }
  return false;
}

function firstInside(value: JsonObject | Json[], find: typeof countsIn): UnreadField | undefined {
  // What a message says is prompt text, whatever it quotes.
  const isMessage = isObject(value) && typeof value.role === 'string';
  for (const [key, inner] of Array.isArray(value) ? value.entries() : Object.entries(value)) {
    if (isMessage && (key === 'content' || key === 'parts' || key === 'tool_calls')) continue;
    const found = find(inner);
    if (found) return under(key, found);
  }
  return undefined;
}
