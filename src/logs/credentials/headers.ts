import { isSecretParameter } from './names';
import { queryKeys } from './urls';
import { shortDigest } from './values';

/** A digest of what names the account, by which the analysis sees that one request came from another account. */
const ACCOUNT = 'cacheblame-account';

const KEPT_HEADERS = new Set(
  `user-agent originator x-app x-goog-api-client anthropic-version anthropic-beta openai-beta x-stainless-retry-count
   x-claude-code-session-id x-claude-code-agent-id x-claude-code-parent-agent-id x-claude-code-agent-type
   x-claude-code-request-class x-claude-1p-request-class x-claude-code-compaction x-claude-code-context-compacted
   session-id session_id thread-id x-codex-parent-thread-id x-codex-window-id x-openai-subagent
   x-session-id x-parent-session-id x-opencode-session-id x-session-affinity x-grok-conv-id ${ACCOUNT}`.split(/\s+/),
);
const KEY_HEADERS = ['x-api-key', 'api-key', 'x-goog-api-key', 'authorization'];
const SCOPE_HEADERS = ['openai-organization', 'openai-project', 'anthropic-workspace-id', 'x-goog-user-project'];

/** Shorter keys, such as "ollama" or "test", are stand-ins, and may well be words of the prompt. */
const KEY = /[\w.~+/=-]{16,}/g;

type Headers = Record<string, unknown>;

/** The keys that `redactHeaders` took out, so that they can be found where a body quotes them. */
const removedKeys = new WeakMap<Headers, string[]>();

export function isKeptHeader(name: string): boolean {
  return KEPT_HEADERS.has(name.toLowerCase());
}

/** Keeps the headers that bear on caching or name a conversation, under lower-case names. */
export function redactHeaders(headers: Headers, url = ''): Record<string, string> {
  const isClean = Object.keys(headers).every((name) => KEPT_HEADERS.has(name) && typeof headers[name] === 'string');
  if (isClean && (ACCOUNT in headers || !url.includes('key='))) return headers as Record<string, string>;

  const all = new Map<string, string>();
  for (const [name, value] of Object.entries(headers)) {
    const text: unknown = Array.isArray(value) ? value.join(', ') : value;
    if (typeof text === 'string') all.set(name.toLowerCase(), text);
  }
  const account = accountOf(all, url);
  if (account && !all.has(ACCOUNT)) all.set(ACCOUNT, shortDigest(account, 8));
  const kept = Object.fromEntries([...all].filter(([name]) => KEPT_HEADERS.has(name)));
  removedKeys.set(kept, keysOf(headers));
  return kept;
}

/** The credentials that a request was sent with. Its headers may be redacted already. */
export function keysOf(headers: Headers, url = ''): string[] {
  const keys =
    removedKeys.get(headers) ??
    keysIn(
      Object.keys(headers)
        .filter(isSecretParameter)
        .map((name) => String(headers[name])),
    );
  return url.includes('?') ? [...keys, ...keysIn(queryKeys(url))] : keys;
}

export function keysIn(values: string[]): string[] {
  // AWS lists several things in one header, and only its key's id could be quoted.
  return values.length === 0
    ? values
    : values.flatMap((value) => (value.startsWith('AWS4-') ? (awsKeyId(value) ?? []) : (value.match(KEY) ?? [])));
}

/** Leaves out what changes while the account stays, and what a logger has masked. */
function accountOf(headers: Map<string, string>, url: string): string | undefined {
  const given = [
    ...KEY_HEADERS.flatMap((name) => headers.get(name) ?? []),
    ...(url.includes('?') ? queryKeys(url) : []),
  ];
  const [key] = keysIn(given.filter((value) => !/\*|\.\.\.|…|redacted/i.test(value)));
  const isTemporary = /^(?:ASIA|ya29\.|eyJ|sk-ant-oat)/.test(key ?? '');
  const owner = headers.get('chatgpt-account-id') ?? (isTemporary ? undefined : key);
  return owner && [owner, ...SCOPE_HEADERS.map((name) => headers.get(name) ?? '')].join(' ');
}

function awsKeyId(authorization: string): string | undefined {
  return /Credential=(\w{16,})/.exec(authorization)?.[1];
}
