import { isDeepStrictEqual } from 'node:util';
import type { Exchange, Source } from '../../core/exchange';
import { asArray, asObject, asString, at, type Json, type JsonObject, without } from '../../core/json';
import { LAYERS } from '../../core/prompt';
import { amountOf, bodyOf, headersOf, isPrompt, responseOf } from '../fields';
import { eachRecord, type Format, NO_REQUEST } from '../format';
import type { Outbox } from '../outbox';
import { isCoarse, timeOf } from '../time';

/** No API takes these, so beside the fields of a bare body they are the logger's. */
const LOGGED_BESIDE =
  /^(time|timestamp|url|headers|status|firstByteMs|durationMs|response|error|sentFrom|usage(_?metadata)?)$/i;
const TOKEN_COUNT = /^(?!max).+(tokens|token_?count)$/i;

export const exchangeLog: Format = {
  recognises(record, { parser }) {
    const request = bodyOf(record.request ?? record.body, parser);
    const isNamed =
      request?.model !== undefined && (typeof record.url === 'string' || isPrompt(asObject(request.request)));
    return isPrompt(record) || isPrompt(request) || isNamed;
  },
  open: eachRecord((record, context) => {
    const body = isPrompt(record) ? bareBody(record) : bodyOf(record.request ?? record.body, context.parser);
    if (!body) throw new Error(typeof record.request === 'string' ? 'the request is not valid JSON' : NO_REQUEST);
    // A Gemini body does not name its model, so Code Assist and loggers put the name beside it.
    const request = body.contents && !body.model && record.model ? { model: record.model, ...body } : body;
    const time = timeOf(record.time ?? record.timestamp);
    const missing = LAYERS.filter((layer) => asArray(record.missing).includes(layer));
    return {
      time,
      coarseTime: isCoarse(record.time ?? record.timestamp),
      url: asString(record.url),
      headers: headersOf(record.headers),
      request,
      status: amountOf(record.status),
      firstByteMs: amountOf(record.firstByteMs),
      durationMs: amountOf(record.durationMs),
      response: withOutcome(responseOf(record.response, context.parser), record),
      sentFrom: sourceOf(record.sentFrom),
      id: idOf(record, { time, request }, context.outbox),
      missing: missing.length > 0 ? missing : undefined,
      follows: asString(record.follows),
      compacted: record.compacted === true || undefined,
    };
  }),
};

function bareBody(record: JsonObject): JsonObject {
  // OpenRouter's requests have a `usage` of their own.
  const isLoggers = (key: string): boolean =>
    (LOGGED_BESIDE.test(key) || TOKEN_COUNT.test(key)) && at(record[key], 'include') === undefined;
  const logged = Object.keys(record).filter(isLoggers);
  return logged.length ? without(record, ...logged) : record;
}

/** A logger may put the usage or the error beside the request, as an object or as loose counts. */
function withOutcome(response: JsonObject | undefined, record: JsonObject): JsonObject | undefined {
  if (response?.usage ?? response?.usageMetadata ?? response?.error) return response;
  const counts = Object.entries(record).filter(([key]) => TOKEN_COUNT.test(key));
  const usage = record.usage ?? record.usageMetadata ?? record.usage_metadata ?? Object.fromEntries(counts);
  if (Object.keys(asObject(usage)).some((key) => TOKEN_COUNT.test(key))) return { ...response, usage };
  return record.error && !response ? { error: record.error } : response;
}

function sourceOf(value: Json | undefined): Source | undefined {
  const { file, line } = asObject(value);
  return typeof file === 'string' && typeof line === 'number' && Number.isInteger(line) && line > 0
    ? { file, line }
    : undefined;
}

/** Other programs use `id` for a conversation, or count from 1 in every file. That must not lose an exchange. */
function idOf(record: JsonObject, { time, request }: Omit<Exchange, 'source'>, outbox: Outbox): string | undefined {
  const id = asString(record.id);
  const earlier = id === undefined ? undefined : outbox.known(id);
  if (!earlier) return id;
  return time !== undefined && earlier.time === time && isDeepStrictEqual(earlier.request, request) ? id : undefined;
}
