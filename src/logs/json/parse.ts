import { randomUUID } from 'node:crypto';
import { isObject, type Json, type JsonObject } from '../../core/base/json';
import { MAX_DEPTH, TOO_DEEP } from './limits';

const INTEGER_KEY = /([{,]\s*")(\d+"\s*:)/g;
const NEARLY_JSON = /"[^"\\]*(?:\\.[^"\\]*)*"|NaN|-?Infinity|,(?=\s*[}\]])/g;
const MAX_MENDED = 1024 * 1024;

/**
 * `JSON.parse`, but objects list their keys in the order of the text. JavaScript moves integer-like keys to the front,
 * which would hide a change that breaks the cache.
 *
 * An object that JavaScript would reorder is a Proxy, which `structuredClone` refuses and a spread reorders.
 */
export function parseInOrder(text: string): Json {
  const value = JSON.parse(text) as Json;
  if (!hasNumberedKey(value, 0)) return value;
  const mark = randomUUID();
  return JSON.parse(text.replace(INTEGER_KEY, `$1${mark}$2`), (_, inner: Json) => unmarked(inner, mark)) as Json;
}

/** Also takes what is nearly JSON: the NaN and Infinity that Python writes, as null, and a comma before a bracket. */
export function parseAsLogged(text: string): Json {
  try {
    return parseInOrder(text);
  } catch (error) {
    // A pattern cannot walk a string of many megabytes.
    if (text.length > MAX_MENDED) throw error;
    return parseInOrder(text.replace(NEARLY_JSON, mended));
  }
}

function mended(found: string): string {
  if (found.startsWith('"')) return found;
  return found === ',' ? '' : 'null';
}

/** Throws where the value is nested past the limit. */
function hasNumberedKey(value: Json | undefined, depth: number): boolean {
  if (typeof value !== 'object' || value === null) return false;
  if (depth === MAX_DEPTH) throw new RangeError(TOO_DEEP);
  let found = false;
  if (Array.isArray(value)) for (const item of value) found = hasNumberedKey(item, depth + 1) || found;
  else {
    for (const key in value) {
      const first = key.charCodeAt(0);
      found = hasNumberedKey(value[key], depth + 1) || found || (first >= 0x30 && first <= 0x39);
    }
  }
  return found;
}

function unmarked(value: Json, mark: string): Json {
  if (!isObject(value) || !Object.keys(value).some((key) => key.startsWith(mark))) return value;
  const entries = Object.entries(value).map(([key, inner]) => [key.replace(mark, ''), inner] as const);
  const object: JsonObject = Object.fromEntries(entries);
  const sent = [...new Set(entries.map(([key]) => key))];
  return Object.keys(object).every((key, i) => key === sent[i]) ? object : new Proxy(object, { ownKeys: () => sent });
}
