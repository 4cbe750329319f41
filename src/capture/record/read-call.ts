import { isObject, type Json, type JsonObject } from '../../core/base/json';
import { keysOf } from '../../logs/credentials/headers';
import { redactExchange, redactHeaders, redactUrl } from '../../logs/credentials/redact';
import { concealText } from '../../logs/credentials/values';
import { UNANSWERED } from '../../logs/decoding/fields';
import { Cursor } from '../../logs/json/cursor';
import { parseInOrder } from '../../logs/json/parse';
import type { StoredExchange, Uncaptured } from '../../logs/store/format';
import { assembleBytes } from '../../logs/stream/assemble';
import { isCommonPath, isTurn } from '../is-turn';
import { meantUrl } from '../offline/address';
import { decompress } from './decompress';
import type { SeenCall } from './messages';

/** What gateways send while they wait for a model: blank lines, comments and pings. */
const KEEP_ALIVE = /^(?:\s*$|:|event: ?ping|data: ?\{"type": ?"ping")/;

/** What to store of a call, free of credentials. Nothing, if it turns out not to be a turn. */
export function readCall(call: SeenCall): StoredExchange | Uncaptured | undefined {
  const { time, status, firstByteMs, durationMs } = call;
  const meant = meantUrl(call.url);
  const keys = keysOf(call.headers, meant);
  const url = redactUrl(concealText(meant, keys));
  if (!call.request) return { time, url, reason: call.uncaptured ?? '' };
  // The client sends it again, to the new place.
  if (status !== undefined && status >= 300 && status < 400) return undefined;

  let request: Json;
  try {
    const bytes = decompress(call.request);
    // Many services take a form or a file on such a path.
    if (isCommonPath(meant) && !/^\s*\{/.test(bytes.toString('latin1', 0, 100))) return undefined;
    new Cursor(bytes).value();
    request = parseInOrder(concealText(bytes.toString(), keys));
  } catch (error) {
    if (call.isAbandoned && !(error instanceof RangeError)) return undefined;
    // A syntax error's message quotes the text around it.
    return { time, url, reason: error instanceof SyntaxError ? 'not JSON' : (error as Error).message };
  }
  if (!isObject(request) || !isTurn(meant, request)) return undefined;

  const headers = redactHeaders(call.headers, meant);
  return redactExchange({
    time,
    url,
    headers,
    request,
    status,
    firstByteMs,
    durationMs,
    response: readResponse(call, keys),
  });
}

/** The request is worth keeping even where its response cannot be read. */
function readResponse({ response }: SeenCall, keys: string[]): JsonObject | undefined {
  try {
    const bytes = response && decompress(response);
    const whole = bytes && assembleBytes(bytes);
    if (whole) return parseInOrder(concealText(JSON.stringify(whole), keys)) as JsonObject;
    return bytes?.length &&
      bytes
        .toString()
        .split('\n')
        .every((line) => KEEP_ALIVE.test(line))
      ? UNANSWERED
      : undefined;
  } catch {
    return undefined;
  }
}
