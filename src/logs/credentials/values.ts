// Tells a credential by how it looks.
import { createHash } from 'node:crypto';
import { isObject, type Json, type JsonObject } from '../../core/base/json';

export const REDACTED = '[redacted]';

/** The keys of well-known services, a JWT, and what follows the scheme of an Authorization header. */
const KEY_SHAPE =
  /\b(?:sk[-_]|gh[pousr]_|github_pat_|glpat-|xox[abp]-|lsv2_|AIza|ya29\.|eyJ[\w-]{8,}\.)(?=[\w.-]*[\dA-Z])[\w.-]{16,}|\b(?:gsk_|xai-|pplx-|hf_)[A-Za-z\d]{16,}|\b(?:AKIA|ASIA)[A-Z\d]{16}\b|(?<=\bBearer )(?=[a-z]*[\dA-Z_-])[\w.~+/=-]{16,}|-----BEGIN [A-Z ]*PRIVATE KEY-----[^]*/g;

/** For settings and error messages. A prompt may well speak of keys. */
export function concealKeyShapes(text: string): string {
  return text.replace(KEY_SHAPE, REDACTED);
}

export function concealText(text: string, keys: readonly string[]): string {
  return keys.reduce((rest, key) => (rest.includes(key) ? rest.replaceAll(key, REDACTED) : rest), text);
}

/** A long run that is not made of words, short numbers and versions, as names are. */
export function looksRandom(text: string): boolean {
  const isWord = (piece: string): boolean =>
    /^(?:(?:[a-z]{0,20}|(?:[A-Z]?[a-z]{3,20}){1,4}|[A-Z]{2,5})\d{0,4}|v\d[a-z]+\d?)$/.test(piece);
  return text.length >= 16 && (text.length > 200 || !text.split(/[-_.:@~+,]/).every(isWord));
}

export function shortDigest(text: string, length: number): string {
  return createHash('sha256').update(text).digest('hex').slice(0, length);
}

/** Changes every string in a value. What stays the same is returned as the same object, here and below. */
export function mapStrings(value: Json, change: (text: string, key: string) => string, key = ''): Json {
  if (typeof value === 'string') return change(value, key);
  if (Array.isArray(value)) return mapItems(value, (item) => mapStrings(item, change, key));
  return isObject(value) ? mapValues(value, (inner, name) => mapStrings(inner, change, name)) : value;
}

export function mapItems(items: Json[], change: (item: Json, index: number) => Json): Json[] {
  let changed = items;
  for (let index = 0; index < items.length; index++) {
    const item = items[index] as Json;
    const result = change(item, index);
    if (result === item) continue;
    if (changed === items) changed = [...items];
    changed[index] = result;
  }
  return changed;
}

export function mapValues(object: JsonObject, change: (value: Json, key: string) => Json): JsonObject {
  let changed: Map<string, Json | undefined> | undefined;
  for (const key in object) {
    const value = object[key];
    const result = value === undefined ? value : change(value, key);
    if (result === value) continue;
    changed ??= new Map(Object.entries(object));
    changed.set(key, result);
  }
  return changed ? Object.fromEntries(changed) : object;
}
