// Everything in a body that is not the conversation: tools, data sources, metadata and a logger's own fields.
import { asString, isObject, type Json, type JsonObject } from '../../core/base/json';
import { rememberedByName } from '../json/remembered';
import { tryParse } from '../stream/parse';
import { isKeptHeader } from './headers';
import { redactHistory } from './history';
import { isSecretName } from './names';
import { isUrl, redactLink, redactUrl } from './urls';
import { concealKeyShapes, concealText, mapItems, mapValues, REDACTED } from './values';

/** Codex's turn metadata lists the project's git remotes, whose addresses can hold a token. */
const OPAQUE_FIELD = 'x-codex-turn-metadata';
const HEADERS_FIELD = /headers$/i;
const SERVICE_FIELD = /^(?:url|uri|endpoint|.*(?:server|base|mcp|webhook)_?ur[li]|api_?base)$/i;
const HISTORY_FIELD =
  /^(?:messages?|contents?|input|outputs?|steps|system|system_?instruction|instructions|prompt|choices|candidates|variables)$/i;
/** Words for the model. A parameter that is named "authorization" is no credential. */
const SCHEMA_FIELD = /^(?:description|input_examples|.*schema)$/i;

/** In a connection string or among a command's arguments. */
const ASSIGNED_SECRET = /((?:password|pwd|secret|token|(?:api|account|access)[-_]?key)=)[^;&\s]+/gi;

/** An object that is redacted twice gives the same result, so the analysis still knows it. */
const redacted = new WeakMap<object, Json>();

/** `keys` are the request's own, which its prompt may quote. */
export function redactBody(body: JsonObject, keys: readonly string[] = []): JsonObject {
  return mapValues(body, (value, key) => redactField(value, key, keys));
}

interface Field {
  isPassword: boolean;
  isHistory: boolean;
  isSchema: boolean;
  isSecret: boolean;
  isHeaders: boolean;
  isService: boolean;
  /** The last value under this name that held nothing to redact. The next request mostly has it again. */
  lastClean: Json;
}

const fieldOf = rememberedByName((key): Field => ({
  isPassword: /pass|secret/i.test(key),
  isHistory: HISTORY_FIELD.test(key),
  isSchema: SCHEMA_FIELD.test(key),
  isSecret: key === OPAQUE_FIELD || isSecretName(key),
  isHeaders: HEADERS_FIELD.test(key),
  isService: SERVICE_FIELD.test(key),
  lastClean: null,
}));

export function redactField(value: Json, key: string, keys: readonly string[]): Json {
  const field = fieldOf(key);
  // A number is a count, unless it is a password.
  if (value === null || typeof value === 'boolean' || (typeof value === 'number' && !field.isPassword)) return value;
  if (value === field.lastClean && keys.length === 0) return value;
  const result = redactValue(value, key, field, keys);
  if (result === value) field.lastClean = value;
  return result;
}

function redactValue(value: Json, key: string, field: Field, keys: readonly string[]): Json {
  if (field.isHistory) return redactHistory(value, keys, redactSettings);
  if (field.isSchema || ((key === 'parameters' || key === 'properties') && isSchema(value, key))) return value;
  if (field.isSecret) return REDACTED;
  if (field.isHeaders) {
    return isObject(value) ? mapValues(value, (header, name) => (isKeptHeader(name) ? header : REDACTED)) : REDACTED;
  }
  if (typeof value === 'string' && field.isService) return redactUrl(value);
  return redactSettings(value, keys);
}

function redactSettings(value: Json, keys: readonly string[]): Json {
  if (typeof value === 'string') return redactText(value, keys);
  if (typeof value !== 'object' || value === null) return value;
  let result = redacted.get(value);
  if (result === undefined) {
    result = Array.isArray(value) ? mapItems(value, (item) => redactSettings(item, keys)) : redactObject(value, keys);
    if (result !== value || !isCount(value)) redacted.set(value, result);
  }
  return result;
}

/** Every response has an object of counts, which no later one repeats. */
function isCount(value: Json | undefined): boolean {
  return isObject(value) ? Object.values(value).every(isCount) : value === undefined || typeof value === 'number';
}

/** Beside a `value`, a `key` or a `name` says what that is, as in a filter or a list of variables. Alone, a `key` is one. */
function redactObject(object: JsonObject, keys: readonly string[]): JsonObject {
  const isPair = object.value !== undefined;
  const hasSecretLabel =
    isPair && [object.name, object.key, object.type].some((label) => isSecretName(asString(label) ?? ''));
  return mapValues(object, (value, key) => {
    const isSecret = isPair ? key === 'value' && hasSecretLabel : typeof value === 'string' && /^key$/i.test(key);
    return isSecret ? REDACTED : redactField(value, key, keys);
  });
}

function redactText(text: string, keys: readonly string[]): string {
  // A key is longer, and an address, an object or an assignment has one of these signs.
  if (text.length < 8 || (text.length < 16 && !/[:=]/.test(text))) return text;
  if (isUrl(text)) return redactLink(text);
  const inner = text.startsWith('{') ? tryParse(text) : undefined;
  if (!isObject(inner)) return concealKeyShapes(concealText(text, keys)).replace(ASSIGNED_SECRET, `$1${REDACTED}`);
  const clean = redactObject(inner, keys);
  return clean === inner ? text : JSON.stringify(clean);
}

/** Azure's data sources have `parameters` too, and there they are settings. */
function isSchema(value: Json, key: string): boolean {
  if (!isObject(value)) return false;
  if (key === 'properties') return Object.values(value).every((inner) => typeof inner !== 'string');
  return (
    /^object$/i.test(asString(value.type) ?? '') ||
    ['properties', '$ref', 'anyOf', 'oneOf', 'allOf'].some((word) => word in value)
  );
}
