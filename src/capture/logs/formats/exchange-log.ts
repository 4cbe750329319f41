import { isDeepStrictEqual } from 'node:util';
import type { Exchange } from '../../../core/exchange';
import { asArray, asString, type JsonObject, without } from '../../../core/json';
import { LAYERS } from '../../../core/prompt';
import { amountOf, bodyOf, headersOf, isPrompt, responseOf } from '../fields';
import { eachRecord, type Format, NO_REQUEST } from '../format';
import type { Outbox } from '../outbox';
import { isCoarse, timeOf } from '../time';

/** No API takes these, so beside the fields of a bare body they are the logger's. */
const LOGGED_BESIDE = ['time', 'timestamp', 'url', 'headers', 'status', 'firstByteMs', 'durationMs', 'response'];

export const exchangeLog: Format = {
  recognises(record, { parser }) {
    const request = bodyOf(record.request ?? record.body, parser);
    return isPrompt(record) || isPrompt(request) || (request?.model !== undefined && typeof record.url === 'string');
  },
  open: eachRecord((record, context) => {
    const request = isPrompt(record) ? bareBody(record) : bodyOf(record.request ?? record.body, context.parser);
    if (!request) throw new Error(typeof record.request === 'string' ? 'the request is not valid JSON' : NO_REQUEST);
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
      response: responseOf(record.response, context.parser),
      id: idOf(record, { time, request }, context.outbox),
      missing: missing.length > 0 ? missing : undefined,
      follows: asString(record.follows),
      compacted: record.compacted === true || undefined,
    };
  }),
};

function bareBody(record: JsonObject): JsonObject {
  return LOGGED_BESIDE.some((key) => key in record) ? without(record, ...LOGGED_BESIDE) : record;
}

/** Other programs use `id` for a conversation, or count from 1 in every file. That must not lose an exchange. */
function idOf(record: JsonObject, { time, request }: Omit<Exchange, 'source'>, outbox: Outbox): string | undefined {
  const id = asString(record.id);
  const earlier = id === undefined ? undefined : outbox.known(id);
  if (!earlier) return id;
  return time !== undefined && earlier.time === time && isDeepStrictEqual(earlier.request, request) ? id : undefined;
}
