import type { Exchange } from '../core/exchange';
import { isObject, type Json, type JsonObject } from '../core/json';

export const REDACTED = '[redacted]';

const KEPT_HEADERS = new Set(
  `user-agent originator x-app x-goog-api-client anthropic-version anthropic-beta openai-beta x-stainless-retry-count
   x-claude-code-session-id x-claude-code-agent-id x-claude-code-parent-agent-id x-claude-code-agent-type
   x-claude-code-request-class x-claude-1p-request-class x-claude-code-compaction x-claude-code-context-compacted
   session-id session_id thread-id x-codex-parent-thread-id x-codex-window-id x-openai-subagent
   x-session-id x-parent-session-id x-opencode-session-id x-session-affinity`.split(/\s+/),
);
const KEPT_QUERY = new Set(['alt', 'beta', 'api-version']);

/** A vendor's key, a UUID, or a long run of letters and digits. Model names have none of these. */
const SECRET_SEGMENT = /^(?:sk-|AIza)|[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|(?=[a-z]{0,23}\d)[a-z\d]{24}/i;

/** Codex's turn metadata lists the project's git remotes, whose addresses can hold a token. */
const SECRET_FIELD =
  /^(?:authorization(?:_?token)?|(?:x-)?api[-_]?key(?:_?string)?|access_?token|domain_secrets|aws_(?:secret_access_key|session_token|access_key_id)|azure_ad_token|vertex_credentials|x-codex-turn-metadata)$/i;
const HEADERS_FIELD = /^(?:extra_|default_|http_?)?headers$/i;
const URL_FIELD = /^(?:url|server_?url|api_?base|base_?url)$/i;
/** Prompt text and schemas. A parameter that is named "authorization" is no credential. */
const PROMPT_FIELD =
  /^(?:messages|contents?|system|system_?instruction|instructions|choices|candidates|properties|parameters|input_examples|.*schema)$/i;

/** An object that is redacted twice gives the same result, so the analysis still knows it. */
const redacted = new WeakMap<object, Json>();

/** Removes every credential. What holds none is returned as the same object. */
export function redactExchange<T extends Pick<Exchange, 'url' | 'headers' | 'request' | 'response'>>(exchange: T): T {
  const { url, headers, request, response } = exchange;
  const clean = {
    request: redactBody(request),
    ...(url !== undefined && { url: redactUrl(url) }),
    ...(headers && { headers: redactHeaders(headers) }),
    ...(response && { response: redactBody(response) }),
  };
  const same = Object.entries(clean).every(([key, value]) => value === exchange[key as keyof T]);
  return same ? exchange : { ...exchange, ...clean };
}

/** Keeps the headers that bear on caching or name a conversation, under lower-case names. */
export function redactHeaders(headers: Record<string, unknown>): Record<string, string> {
  const entries = Object.entries(headers);
  if (entries.every(([name, value]) => KEPT_HEADERS.has(name) && typeof value === 'string')) {
    return headers as Record<string, string>;
  }
  return Object.fromEntries(
    entries
      .map(([name, value]) => [name.toLowerCase(), Array.isArray(value) ? value.join(', ') : value] as const)
      .filter((entry): entry is [string, string] => KEPT_HEADERS.has(entry[0]) && typeof entry[1] === 'string'),
  );
}

/** Works on the text, because logs also hold bare paths and addresses that do not parse. */
export function redactUrl(url: string): string {
  const [, scheme = '', host = '', path = '', query = ''] =
    /^(?:([a-z][\w+.-]*:\/\/)(?:[^/?#]*@)?([^/?#]*))?([^?#]*)(?:\?([^#]*))?/i.exec(url) ?? [];
  const segments = path.split('/').map((segment) => (SECRET_SEGMENT.test(segment) ? 'redacted' : segment));
  const kept = query.split('&').filter((pair) => KEPT_QUERY.has(pair.split('=')[0] ?? ''));
  return scheme + host + segments.join('/') + (kept.length > 0 ? `?${kept.join('&')}` : '');
}

/** For a request or a response, which may echo the request's tools. History is not walked, so size costs nothing. */
export function redactBody(body: JsonObject): JsonObject {
  return mapValues(body, (value, key) =>
    key === 'input' || key === 'output' ? redactItems(value) : redactField(value, key),
  );
}

/** On the Responses API, items of the history can declare tools. */
function redactItems(items: Json): Json {
  if (!Array.isArray(items)) return items;
  return mapItems(items, (item) => (isObject(item) && item.tools ? redactSettings(item) : item));
}

function redactField(value: Json, key: string): Json {
  if (value === null || PROMPT_FIELD.test(key)) return value;
  if (SECRET_FIELD.test(key)) return REDACTED;
  if (HEADERS_FIELD.test(key)) {
    if (!isObject(value)) return REDACTED;
    return mapValues(value, (header, name) => (KEPT_HEADERS.has(name.toLowerCase()) ? header : REDACTED));
  }
  return typeof value === 'string' && URL_FIELD.test(key) ? redactUrl(value) : redactSettings(value);
}

function redactSettings(value: Json): Json {
  if (typeof value !== 'object' || value === null) return value;
  let result = redacted.get(value);
  if (result === undefined) {
    result = Array.isArray(value) ? mapItems(value, redactSettings) : mapValues(value, redactField);
    redacted.set(value, result);
  }
  return result;
}

function mapItems(items: Json[], change: (item: Json) => Json): Json[] {
  const changed = items.map(change);
  return changed.every((item, index) => item === items[index]) ? items : changed;
}

function mapValues(object: JsonObject, change: (value: Json, key: string) => Json): JsonObject {
  const entries = Object.entries(object).map(
    ([key, value]) => [key, value === undefined ? value : change(value, key)] as const,
  );
  return entries.every(([key, value]) => value === object[key]) ? object : Object.fromEntries(entries);
}
