import { randomUUID } from 'node:crypto';
import { isObject, type Json, type JsonObject } from '../../core/base/json';

const INTEGER_KEY = /([{,]\s*")(\d+"\s*:)/g;
const NEARLY_JSON = /"[^"\\]*(?:\\.[^"\\]*)*"|NaN|-?Infinity|,(?=\s*[}\]])/g;
const MAX_MENDED = 1024 * 1024;
const MARK = randomUUID();

/**
 * `JSON.parse`, but objects list their keys in the order of the text. JavaScript moves integer-like keys to the front,
 * which would hide a change that breaks the cache.
 *
 * An object that JavaScript would reorder is a Proxy, which `structuredClone` refuses and a spread reorders.
 */
export function parseInOrder(text: string): Json {
  const marked = text.replace(INTEGER_KEY, `$1${MARK}$2`);
  return (marked.length === text.length ? JSON.parse(text) : JSON.parse(marked, unmark)) as Json;
}

/** Also takes what is nearly JSON: the NaN and Infinity that Python writes, as null, and a comma before a bracket. */
export function parseAsLogged(text: string): Json {
  try {
    return parseInOrder(text);
  } catch (error) {
    // A pattern cannot walk a string of many megabytes.
    if (text.length > MAX_MENDED) throw error;
    return parseInOrder(text.replace(NEARLY_JSON, (found) => (found[0] === '"' ? found : found === ',' ? '' : 'null')));
  }
}

function unmark(_key: string, value: Json): Json {
  if (!isObject(value) || !Object.keys(value).some((key) => key.startsWith(MARK))) return value;
  const entries = Object.entries(value).map(([key, inner]) => [key.replace(MARK, ''), inner] as const);
  const object: JsonObject = Object.fromEntries(entries);
  const sent = [...new Set(entries.map(([key]) => key))];
  return Object.keys(object).every((key, i) => key === sent[i]) ? object : new Proxy(object, { ownKeys: () => sent });
}
