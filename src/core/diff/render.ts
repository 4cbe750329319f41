import { VERBATIM } from '../apis/normalise';
import { isObject, type Json, type JsonObject } from '../base/json';
import type { Content } from '../model/block';

const FIRST = ['type', 'name'];

/** A block as text for a person: strings as they are, schemas and arguments as JSON in the order sent. */
export function render({ value }: Content): string {
  return fields(value, '');
}

function fields(object: JsonObject, prefix: string): string {
  const keys = Object.keys(object);
  if (keys.length === 1 && typeof object.text === 'string') return object.text;
  return [...FIRST.filter((key) => keys.includes(key)), ...keys.filter((key) => !FIRST.includes(key))]
    .map((key) => field(prefix + key, object[key] ?? null, VERBATIM.has(key)))
    .join('\n');
}

function field(label: string, value: Json, verbatim: boolean): string {
  if (typeof value === 'string') return `${label}: ${value}`;
  if (verbatim) return `${label}: ${JSON.stringify(value, null, 2)}`;
  if (isObject(value) && Object.keys(value).length) return fields(value, `${label}.`);
  if (!Array.isArray(value) || !value.every(isObject)) return `${label}: ${JSON.stringify(value)}`;
  return value.map((item, i) => `${label}${value.length > 1 ? `[${i}]` : ''}:\n${fields(item, '')}`).join('\n');
}
