import { asArray, asObject, asString, asText, at, isObject, type Json, type JsonObject } from '../../core/base/json';
import { amountOf, headersOf, modelRequestOf, responseOf } from '../decoding/fields';
import { eachRecord, type Format, NoRequest } from '../decoding/format';
import { timeOf } from '../times/time';

const BLOB = '__claude_tap_blob_ref__';

const decodeCall = eachRecord((record, { parser, dates }) => {
  const sent = record.request;
  if (!isObject(sent)) throw new NoRequest();
  const url = (asString(record.upstream_base_url) ?? '').replace(/\/(v1\/?)?$/, '') + asText(sent.path);
  const request = modelRequestOf({ method: sent.method, url }, sent.body, parser);
  const received = asObject(record.response);
  const events = asArray(received.sse_events).map((event) => asObject(at(event, 'data')));
  const response = responseOf(received.body, parser) ?? responseOf(events, parser);
  // A record is stamped at its end. On a WebSocket its duration counts from when the socket opened.
  const { time: end, whyNoTime } = dates.read([record.timestamp]);
  const created =
    record.transport === 'websocket' || received.status === 101 ? timeOf(response?.created_at) : undefined;
  const time = created ?? (end && end - (amountOf(record.duration_ms) ?? 0));
  const status = amountOf(received.status);
  return (
    request && {
      time,
      whyNoTime,
      coarseTime: created !== undefined || undefined,
      url,
      headers: headersOf(sent.headers),
      request,
      status: status === 101 ? undefined : status,
      response,
    }
  );
});

/** claude-tap's traces, and its compact export, which holds each large value once. */
export const claudeTap: Format = {
  recognises: (record) =>
    '__claude_tap_compact_trace__' in record ||
    ('turn' in record && 'duration_ms' in record && typeof at(record, 'request', 'path') === 'string'),
  holdsWholeCalls: true,
  open(context) {
    const decode = decodeCall(context);
    return (record, line) => {
      if (!record.blobs) return decode(record, line);
      for (const entry of asArray(record.records)) {
        decode(asObject(resolved(at(entry, 'record') ?? entry, asObject(record.blobs))), line);
      }
    };
  },
};

function resolved(value: Json | undefined, blobs: JsonObject): Json | undefined {
  if (Array.isArray(value)) return value.map((item) => resolved(item, blobs) ?? null);
  if (!isObject(value) || !JSON.stringify(value).includes(BLOB)) return value;
  if (!value[BLOB])
    return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, resolved(inner, blobs)]));
  const payload = at(blobs, asText(at(value, BLOB, 'hash')), 'payload');
  if (payload === undefined) throw new Error('names a stored value that the export lacks');
  return payload;
}
