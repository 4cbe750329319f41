// The conversation stays as it was sent, but for the secrets in its links and the request's own key.
import { isObject, type Json } from '../../core/base/json';
import { redactLink } from './urls';
import { concealText, mapItems, mapValues } from './values';

const LINK_FIELD = /ur[li]s?$|^(?:image|video|audio|file|file_id|source|data)$/i;

/** Every request repeats its history as the same objects, and each is walked once. */
const redacted = new WeakMap<object, Json>();
/** The last long history that held nothing to redact. The next one mostly starts with it. */
let lastClean: Json[] = [];

export function redactHistory(history: Json, keys: readonly string[], redactTools: (tools: Json) => Json): Json {
  function walk(value: Json, key: string): Json {
    if (typeof value === 'string') {
      const isLink = /^[a-z][a-z\d]{1,9}:\/\//i.test(value) && LINK_FIELD.test(key);
      return concealText(isLink ? redactLink(value) : value, keys);
    }
    if (Array.isArray(value)) return mapItems(value, (item) => walk(item, key));
    return isObject(value) ? mapValues(value, walk) : value;
  }

  function redactItem(item: Json): Json {
    if (!isObject(item)) return walk(item, '');
    let result = redacted.get(item);
    if (result === undefined) {
      // On the Responses API, items of the history can declare tools.
      result = mapValues(item, (value, key) => (key === 'tools' ? redactTools(value) : walk(value, key)));
      redacted.set(item, result);
    }
    return result;
  }

  if (!Array.isArray(history)) {
    // DashScope and Bedrock wrap the list in an object.
    const isWrapper = isObject(history) && Array.isArray(history.messages);
    return isWrapper ? mapValues(history, (inner) => redactHistory(inner, keys, redactTools)) : redactItem(history);
  }
  const known = lastClean;
  const result = mapItems(history, (item, index) =>
    item === known[index] && isObject(item) ? item : redactItem(item),
  );
  if (result === history && history.length > 8) lastClean = history;
  return result;
}
