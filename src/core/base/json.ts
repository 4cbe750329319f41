import { isSameList } from './memoise';

export type Json = null | boolean | number | string | Json[] | JsonObject;
export interface JsonObject {
  [key: string]: Json | undefined;
}

export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function asObject(value: Json | undefined): JsonObject {
  return isObject(value) ? value : {};
}

export function asArray(value: Json | undefined): Json[] {
  return Array.isArray(value) ? value : [];
}

export function asString(value: Json | undefined): string | undefined {
  return typeof value === 'string' ? value : undefined;
}

export function asNumber(value: Json | undefined): number | undefined {
  return typeof value === 'number' && Number.isFinite(value) ? value : undefined;
}

/** A string as it is, and anything else as JSON. */
export function asText(value: Json | undefined): string {
  return typeof value === 'string' ? value : (JSON.stringify(value) ?? '');
}

/** The value at a path of keys, or undefined where the path leaves the objects. */
export function at(value: Json | undefined, ...keys: string[]): Json | undefined {
  let inner = value;
  for (let i = 0; i < keys.length; i++) {
    if (!isObject(inner)) return undefined;
    inner = inner[keys[i] as string];
  }
  return inner;
}

export function without(object: JsonObject, ...keys: string[]): JsonObject {
  const rest: JsonObject = {};
  for (const key in object) if (!keys.includes(key)) setOwn(rest, key, object[key]);
  return rest;
}

/** A log may hold a key named `__proto__`, which plain assignment would take for the prototype. */
export function setOwn(object: JsonObject, key: string, value: Json | undefined): void {
  if (key !== '__proto__') object[key] = value;
  else Object.defineProperty(object, key, { value, enumerable: true, writable: true, configurable: true });
}

/** Whether two values have the same JSON text, and so their keys in the same order. */
export function isSameJson(a: Json | undefined, b: Json | undefined): boolean {
  if (a === b) return true;
  if (Array.isArray(a)) {
    return Array.isArray(b) && a.length === b.length && a.every((item, i) => isSameJson(item, b[i]));
  }
  if (!isObject(a) || !isObject(b)) return false;
  const keys = definedKeys(a);
  if (!isSameList(keys, definedKeys(b))) return false;
  for (const key of keys) if (!isSameJson(a[key], b[key])) return false;
  return true;
}

function definedKeys(object: JsonObject): string[] {
  const keys = Object.keys(object);
  for (const key of keys) if (object[key] === undefined) return keys.filter((other) => object[other] !== undefined);
  return keys;
}
