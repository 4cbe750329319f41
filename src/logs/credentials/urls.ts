// These work on the text, because logs also hold bare paths and addresses that do not parse.
import { isSecretParameter } from './names';
import { looksRandom, shortDigest } from './values';

const PARTS = /^(?:([a-z][\w+.:-]*:\/\/)(?:([^/?#]*)@)?([^/?#]*))?([^?#]*)(?:\?([^#]*))?(?:#(.*))?/is;
const KEPT_QUERY = new Set(['alt', 'beta', 'api-version']);

/** A vendor's key, a UUID, or a long run of letters and digits. Model names have none of these. */
const SECRET_SEGMENT = /^(?:sk-|AIza)|[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|(?=[a-z]{0,23}\d)[a-z\d]{24}/i;
/** What follows these is a name that the analysis needs, however it looks. */
const NAMING_SEGMENT = /^(?:models?|deployments|endpoints|projects|locations|publishers|tunedModels)$/;
const LEADS_TO_SECRET = /^(?:s|t|k|key|keys|token|tokens|secret|auth)$/i;

const MARK = 'redacted-';

export function isUrl(text: string): boolean {
  return text.length < 16_384 && /^[a-z][\w+.:-]*:\/\/\S+$/i.test(text);
}

/** For the address of a service. Only what says which service it is stays. */
export function redactUrl(url: string): string {
  const [, scheme = '', , host = '', path = '', query = ''] = PARTS.exec(url) ?? [];
  const segments = path.split('/').map((segment, index, all) => {
    const before = all[index - 1] ?? '';
    // Google puts the method after a colon.
    const name = segment.replace(/(?::|%3A)[a-z]+(?:Content|Predict|Tokens)$/i, '');
    const isToken = looksRandom(name) || (LEADS_TO_SECRET.test(before) && name.length >= 12);
    return SECRET_SEGMENT.test(name) || (isToken && !NAMING_SEGMENT.test(before))
      ? `redacted${segment.slice(name.length)}`
      : segment;
  });
  const kept = query.split('&').filter((pair) => KEPT_QUERY.has(pair.split('=')[0] ?? ''));
  return scheme + host + segments.join('/') + (kept.length > 0 ? `?${kept.join('&')}` : '');
}

/**
 * For a link in a prompt, such as an image's. A new signature breaks the cache, so each secret leaves a short digest
 * that shows a change. A password's is too short to tell one guess from thousands of others.
 */
export function redactLink(url: string): string {
  const [, scheme, login, host = '', path = '', query, fragment] = PARTS.exec(url) ?? [];
  if (!scheme) return url;
  const user = login === undefined ? '' : `${stand(login, 3)}@`;
  // Telegram's files, and links that are signed in the path.
  const place = path.replace(
    /(?<=\/bot)\d+:[\w-]{30,}|(?<=\/)eyJ[\w-]+\.[\w-]+\.[\w-]+|(?<=\/s--)[\w-]{8,}(?=--\/)/g,
    (token) => stand(token, 8),
  );
  const tail = (lead: string, pairs: string | undefined): string =>
    pairs === undefined ? '' : lead + pairs.split('&').map(redactPair).join('&');
  return scheme + user + host + place + tail('?', query) + tail('#', fragment);
}

/** The values of a URL's query that are credentials by their name. */
export function queryKeys(url: string): string[] {
  const query = new URLSearchParams(PARTS.exec(url)?.[5]);
  return [...query].filter(([name]) => isSecretParameter(name)).map(([, value]) => value);
}

function redactPair(pair: string): string {
  const start = pair.indexOf('=') + 1;
  const value = pair.slice(start);
  const isNamed = start > 0 && value !== '' && isSecretParameter(pair.slice(0, start - 1));
  // Services have their own names for a signature, but it is always one long run with digits in it.
  const isSignature = /^(?=.*\d)(?:[\w+/=~.-]|%2[BF]|%3D){20,}$/i.test(value) && looksRandom(value);
  return isNamed || isSignature ? pair.slice(0, start) + stand(value, 8) : pair;
}

function stand(secret: string, length: number): string {
  return secret.startsWith(MARK) ? secret : MARK + shortDigest(secret, length);
}
