// Cuts an HTTP request into its punctuation, which is kept, and its values, on each of which the allowlist decides.
import { unescape } from 'node:querystring';
import type { Json } from '../../core/base/json';
import { isSecretParameter } from '../../logs/credentials/names';
import type { RawRequest } from './observations';
import { isFieldName, parseJson, snakeCase } from './replies';

export interface RequestField {
  place: 'path' | 'query' | 'header' | 'cookie' | 'body';
  /** Empty where the value has no name that may be kept. */
  name: string;
  /** Unescaped. */
  value: string;
  escape?: 'json' | 'url';
  isNumber?: boolean;
  /** Its name, or that of an object around it, says that it is a credential. */
  isSecret: boolean;
}

export type RequestPiece = string | RequestField;

export interface CutRequest {
  path: RequestPiece[];
  headers: Record<string, RequestPiece[]>;
  body: RequestPiece[];
}

/** They are about the connection, the client or its cache. */
const DROPPED_HEADER =
  /^(?:host|connection|keep-alive|expect|te|content-(?:length|encoding)|transfer-encoding|accept-\w+|user-agent|origin|referer|dnt|priority|pragma|cache-control|range|upgrade.*|if-.*|sec-.*|forwarded|x-forwarded-.*|x-stainless-.*|postman-token|traceparent|baggage|sentry-trace)$/;
const MEDIA_TYPE = /(?:application|text|image|\*)\/[a-z*+.-]+/g;
const SHORT_SECRET = /(?:^|[-_])(?:pin|otp|totp|mfa|pw|passcode|cvv|csrf|xsrf)$/i;
const LOGIN_COOKIE = /sess|sid|auth|login/i;
const BOUNDARY = 'cacheblame-boundary';

export function cutRequest({ target, headers, body }: RawRequest): CutRequest {
  const [path = '', query] = splitOnce(target, '?');
  const segments = path.split('/').map((segment) => [field('path', '', unescape(segment), 'url')]);
  const cut: CutRequest = { path: joined(segments, '/'), headers: {}, body: [] };
  if (query) cut.path.push('?', ...cutForm(query, 'query'));

  for (const [name, value] of Object.entries(headers)) {
    if (!DROPPED_HEADER.test(name) && isFieldName(name)) cut.headers[name] = cutHeader(name, value);
  }
  const type = headers['content-type'] ?? '';
  const boundary = /^multipart\/form-data;.*boundary="?([^";]+)/i.exec(type)?.[1];
  const json = /^\s*[[{]/.test(body) ? parseJson(body) : undefined;
  if (json !== undefined) cut.body = cutJson(json, '', false);
  else if (boundary) {
    cut.headers['content-type'] = [`multipart/form-data; boundary=${BOUNDARY}`];
    cut.body = cutMultipart(body, boundary);
  } else if (type.includes('urlencoded') && /^[\w.%[\]-]+=[^=]/.test(body)) cut.body = cutForm(body, 'body');
  else if (body) cut.body = [field('body', '', body)];
  return cut;
}

export function escaped(value: string, escape: RequestField['escape']): string {
  if (escape === 'json') return JSON.stringify(value).slice(1, -1);
  // A colon is part of some routes, and needs no escape.
  return escape === 'url' ? encodeURIComponent(value.toWellFormed()).replaceAll('%3A', ':') : value;
}

function field(
  place: RequestField['place'],
  name: string,
  value: string,
  escape?: RequestField['escape'],
): RequestField {
  return { place, name: isFieldName(name) ? name : '', value, escape, isSecret: isSecret(name) };
}

function isSecret(name: string): boolean {
  return isSecretParameter(name) || SHORT_SECRET.test(snakeCase(name));
}

/** A key may be data, as in an object that is keyed by ids. */
function keyOf(place: RequestField['place'], name: string, escape?: RequestField['escape']): RequestPiece {
  return isFieldName(name) ? name : field(place, '', name, escape);
}

function cutHeader(name: string, value: string): RequestPiece[] {
  if (name === 'content-type' || name === 'accept') return [(value.match(MEDIA_TYPE) ?? []).join(', ')];
  if (name === 'cookie') {
    const cookies = value.split(/; */).map((cookie): RequestPiece[] => {
      const [key = '', text] = splitOnce(cookie, '=');
      if (text === undefined) return [field('cookie', '', key)];
      const one = field('cookie', key, text);
      return [keyOf('cookie', key), '=', { ...one, isSecret: one.isSecret || LOGIN_COOKIE.test(key) }];
    });
    return joined(cookies, '; ');
  }
  const scheme = /^(?:Bearer|Basic|Token) /i.exec(value)?.[0] ?? '';
  return [scheme, field('header', name, value.slice(scheme.length))];
}

function cutForm(form: string, place: RequestField['place']): RequestPiece[] {
  const pairs = form.split('&').map((pair): RequestPiece[] => {
    const [name = '', value] = splitOnce(pair, '=').map((text) => unescape(text.replaceAll('+', ' ')));
    // A token may stand alone, and may end in an equals sign.
    if (!value || value === '=') return [field(place, '', unescape(pair))];
    return [keyOf(place, name, 'url'), '=', field(place, name, value, 'url')];
  });
  return joined(pairs, '&');
}

function cutJson(value: Json | undefined, name: string, isInSecret: boolean): RequestPiece[] {
  if (typeof value === 'string' || typeof value === 'number') {
    const one = { ...field('body', name, String(value), 'json'), isSecret: isInSecret };
    return typeof value === 'string' ? ['"', one, '"'] : [{ ...one, isNumber: true }];
  }
  if (typeof value !== 'object' || value === null) return [String(value)];
  if (Array.isArray(value)) {
    const items = value.map((item) => cutJson(item, name, isInSecret));
    return ['[', ...joined(items, ','), ']'];
  }
  const entries = Object.entries(value).map(([key, inner]) => {
    return ['"', keyOf('body', key, 'json'), '":', ...cutJson(inner, key, isInSecret || isSecret(key))];
  });
  return ['{', ...joined(entries, ','), '}'];
}

function cutMultipart(body: string, boundary: string): RequestPiece[] {
  const pieces: RequestPiece[] = [];
  for (const part of body.split(`--${boundary}`).slice(1, -1)) {
    const [head = '', content = ''] = splitOnce(part, '\r\n\r\n');
    const name = /; name="([^"]*)"/.exec(head)?.[1] ?? '';
    const file = /; filename="([^"]*)"/.exec(head)?.[1];
    pieces.push(`--${BOUNDARY}\r\nContent-Disposition: form-data; name="`, keyOf('body', name), '"');
    if (file !== undefined) pieces.push('; filename="', field('body', 'filename', file), '"');
    pieces.push('\r\n\r\n', field('body', name, content.replace(/\r\n$/, '')), '\r\n');
  }
  return [...pieces, `--${BOUNDARY}--\r\n`];
}

function joined(groups: RequestPiece[][], separator: string): RequestPiece[] {
  return groups.flatMap((group, index) => (index === 0 ? group : [separator, ...group]));
}

function splitOnce(text: string, separator: string): string[] {
  const at = text.indexOf(separator);
  return at < 0 ? [text] : [text.slice(0, at), text.slice(at + separator.length)];
}
