import { isObject, type Json, type JsonObject } from '../../core/json';
import { Cursor } from '../logs/cursor';
import { parseInOrder } from '../logs/parse';
import type { Body, Call } from '../proxy/messages';
import { REDACTED, redactExchange, redactHeaders, redactUrl } from '../redact';
import type { StoredExchange, Uncaptured } from '../store/format';
import { assembleResponse } from '../stream/assemble';
import { decompress } from './decompress';

const PROMPT_FIELDS = ['model', 'messages', 'input', 'prompt', 'contents'];

/** Shorter keys, such as "ollama" or "test", are stand-ins, and may well be words of the prompt. */
const KEY = /[\w.~+/=-]{16,}/g;

/** What to store of a call, free of credentials. Nothing, if it turns out not to be a turn. */
export function readCall(call: Call): StoredExchange | Uncaptured | undefined {
  const { time, status, firstByteMs, durationMs } = call;
  const conceal = concealer(call);
  const url = redactUrl(conceal(call.url));
  if (!call.request) return { time, url, reason: call.uncaptured ?? '' };

  let request: Json;
  try {
    const bytes = decompress(call.request);
    new Cursor(bytes).value();
    request = parseInOrder(conceal(bytes.toString()));
  } catch (error) {
    // A syntax error's message quotes the text around it.
    return { time, url, reason: error instanceof SyntaxError ? 'not JSON' : (error as Error).message };
  }
  if (!isObject(request) || !PROMPT_FIELDS.some((field) => field in request)) return undefined;

  const headers = redactHeaders(call.headers);
  const response = call.response && readResponse(call.response, conceal);
  return redactExchange({ time, url, headers, request, status, firstByteMs, durationMs, response });
}

/** The request is worth keeping even where its response cannot be read. */
function readResponse(body: Body, conceal: (text: string) => string): JsonObject | undefined {
  try {
    return assembleResponse(conceal(decompress(body).toString()));
  } catch {
    return undefined;
  }
}

/** A gateway may quote the call's own key in an error, and an agent may read it from a file into its prompt. */
function concealer({ headers, url }: Call): (text: string) => string {
  const query = new URLSearchParams(url.split('?')[1]);
  const keys = [...Object.entries(headers), ...query]
    .filter(([name]) => /(?:authorization|api-?_?key|^key|token)$/.test(name))
    .flatMap(([, value]) => String(value).match(KEY) ?? []);
  return (text) => keys.reduce((rest, key) => rest.replaceAll(key, REDACTED), text);
}
