// The conversation stays as it was sent, but for the secrets in its links and the request's own key.
import { isObject, type Json } from '../../core/base/json';
import { rememberedByName } from '../json/remembered';
import { redactLink } from './urls';
import { concealText, mapItems, mapValues } from './values';

type Keys = readonly string[];
type RedactTools = (tools: Json, keys: Keys) => Json;

const isLinkField = rememberedByName((key) => /ur[li]s?$|^(?:image|video|audio|file|file_id|source|data)$/i.test(key));

/** A list of no more items, such as a reply, is walked again sooner than remembered. */
const SHORT = 4;

/** Every request repeats its history as the same objects, and each is walked once. */
const redacted = new WeakMap<object, Json>();
/** The last long history that held nothing to redact. The next one mostly starts with it. */
let lastClean: Json[] = [];

export function redactHistory(history: Json, keys: Keys, redactTools: RedactTools): Json {
  if (!Array.isArray(history)) {
    // DashScope and Bedrock wrap the list in an object.
    return isObject(history) && Array.isArray(history.messages)
      ? mapValues(history, (inner) => redactHistory(inner, keys, redactTools))
      : redactItem(history, keys, redactTools, false);
  }
  const known = lastClean;
  const isLong = history.length > SHORT;
  const result = mapItems(history, (item, index) =>
    item === known[index] && typeof item === 'object' ? item : redactItem(item, keys, redactTools, isLong),
  );
  if (result === history && isLong) lastClean = history;
  return result;
}

function redactItem(item: Json, keys: Keys, redactTools: RedactTools, willRepeat: boolean): Json {
  if (!isObject(item)) return walk(item, '', keys);
  let result = redacted.get(item);
  if (result === undefined) {
    // On the Responses API, items of the history can declare tools.
    result = mapValues(item, (value, key) => (key === 'tools' ? redactTools(value, keys) : walk(value, key, keys)));
    if (willRepeat || result !== item) redacted.set(item, result);
  }
  return result;
}

function walk(value: Json, key: string, keys: Keys): Json {
  if (typeof value === 'string') {
    const isLink = isLinkField(key) && /^[a-z][a-z\d]{1,9}:\/\//i.test(value);
    const text = isLink ? redactLink(value) : value;
    return keys.length > 0 ? concealText(text, keys) : text;
  }
  if (Array.isArray(value)) return mapItems(value, (item) => walk(item, key, keys));
  return isObject(value) ? mapValues(value, (inner, name) => walk(inner, name, keys)) : value;
}
