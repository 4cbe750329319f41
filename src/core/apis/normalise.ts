import { digest } from '../base/digest';
import { asString, at, isObject, setOwn, type Json, type JsonObject } from '../base/json';
import { effortOf, TRAITS, type Mark } from '../model/block';

/** Schemas and tool arguments reach the model as written, key order included. */
export const VERBATIM = new Set([
  'input',
  'input_schema',
  'input_examples',
  'output_schema',
  'parameters',
  'parametersJsonSchema',
  'parameters_json_schema',
  'responseJsonSchema',
  'args',
  'arguments',
  'response',
  'json',
]);

const MARKERS = new Set(['cache_control', 'prompt_cache_breakpoint']);
const OFF_BY_DEFAULT = new Set(['is_error', 'defer_loading', 'thought']);
const TEXT_TYPES = new Set(['input_text', 'output_text']);
const MEDIA = new Set(['data', 'bytes', 'file_data']);
const SEALED = new Set(['signature', 'encrypted_content', 'thoughtSignature', 'thought_signature', 'redactedContent']);

const IMAGE_TYPES = new Set<Json | undefined>(['image', 'image_url', 'input_image', 'input_image_url']);
const DATA_URL = /^data:([\w.+/-]{1,60});base64,/;

const NO_LOADS: string[] = [];
const USUAL_MARK: Mark = { ttl: undefined };
const HANDFUL = 8;

export interface Normalised {
  value: JsonObject;
  mark?: Mark;
  loads: string[];
  traits: number;
}

/** Removes from a block only what the provider ignores: markers, nulls, envelope key order, and string shorthand. */
export function normalise(raw: Json): Normalised {
  const found: Normalised = { value: {}, loads: NO_LOADS, traits: 0 };
  found.value = envelope(isObject(raw) ? raw : { text: raw }, found);
  if (found.loads.length) found.traits |= TRAITS.loads;
  if (effortOf(found.value)) found.traits |= TRAITS.effort;
  return found;
}

export function isMarker(key: string): boolean {
  return MARKERS.has(key);
}

export function markOf(marker: Json | undefined): Mark | undefined {
  if (!isObject(marker)) return undefined;
  return marker.ttl === undefined ? USUAL_MARK : { ttl: seconds(marker.ttl) };
}

/** Reads a lifetime such as `5m` or `12h`. */
export function seconds(ttl: Json | undefined): number | undefined {
  if (typeof ttl !== 'string' || !/^\d+[mh]$/.test(ttl)) return undefined;
  return parseInt(ttl) * (ttl.endsWith('h') ? 3600 : 60);
}

function envelope(object: JsonObject, found: Normalised): JsonObject {
  notice(object, found);
  const normal: JsonObject = {};
  for (const key of sortedKeys(object)) {
    const value = object[key];
    if (value === null || value === undefined) continue;
    if (isMarker(key)) found.mark = markOf(value) ?? found.mark;
    else if (VERBATIM.has(key)) normal[key] = value;
    else if (!isDefault(key, value)) setOwn(normal, key, field(key, value, object, found));
  }
  return normal;
}

/** An insertion sort. On a handful of keys, `Array.prototype.sort` costs more than all else that is done to a block. */
function sortedKeys(object: JsonObject): string[] {
  const keys = Object.keys(object);
  if (keys.length > HANDFUL) return keys.sort();
  for (let i = 1; i < keys.length; i++) {
    const key = keys[i] as string;
    let place = i;
    for (; place > 0 && (keys[place - 1] as string) > key; place--) keys[place] = keys[place - 1] as string;
    keys[place] = key;
  }
  return keys;
}

function isDefault(key: string, value: Json): boolean {
  if (key === 'type') return value === 'text' || (typeof value === 'string' && TEXT_TYPES.has(value));
  return Array.isArray(value) ? value.length === 0 : value === false && OFF_BY_DEFAULT.has(key);
}

function field(key: string, value: Json, owner: JsonObject, found: Normalised): Json {
  if (Array.isArray(value)) return value.map((item) => (isObject(item) ? envelope(item, found) : item));
  if (isObject(value)) return envelope(value, found);
  if (typeof value !== 'string') return value;
  if (key === 'content' || key === 'output') return [{ text: value }];
  if (SEALED.has(key)) return chip('sealed', value);
  const inline = key !== 'text' && value.startsWith('data:') ? DATA_URL.exec(value)?.[1] : undefined;
  if (!inline && (!MEDIA.has(key) || owner.type === 'text')) return value;
  const type = inline ?? asString(owner.media_type ?? owner.mimeType ?? owner.mime_type) ?? 'file';
  return chip(`${type.replace(/[^\w.+/-]/g, '').slice(0, 60)} ${Math.ceil((value.length * 0.75) / 1000)} kB`, value);
}

function chip(label: string, bytes: string): string {
  return `⟦${label} #${digest(bytes).slice(0, 12)}⟧`;
}

function notice(object: JsonObject, found: Normalised): void {
  const loaded = object.type === 'tool_reference' ? asString(object.tool_name ?? object.name) : undefined;
  if (loaded) found.loads = [...found.loads, loaded];
  if (isObject(object.image) || IMAGE_TYPES.has(object.type)) found.traits |= TRAITS.image;
  if (at(object.citations, 'enabled') === true) found.traits |= TRAITS.citations;
}
