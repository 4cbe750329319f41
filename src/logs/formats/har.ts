import { asObject, asString, at, isObject, type Json, type JsonObject } from '../../core/base/json';
import { amountOf, elapsed, headersOf, modelRequestOf, responseOf } from '../decoding/fields';
import { eachRecord, type Format, NoRequest } from '../decoding/format';
import { assembleBytes } from '../stream/assemble';

/** A record is one of the file's `log.entries`. */
export const har: Format = {
  recognises: ({ request }) => isObject(request) && ('httpVersion' in request || isObject(request.postData)),
  holdsWholeCalls: true,
  open: eachRecord((entry, { parser, dates }) => {
    if (!isObject(entry.request)) throw new NoRequest();
    const request = modelRequestOf(entry.request, textOf(asObject(entry.request.postData)), parser);
    const durationMs = amountOf(entry.time);
    return (
      request && {
        ...dates.read([entry.startedDateTime]),
        url: asString(entry.request.url),
        headers: headersOf(entry.request.headers),
        request,
        // Browsers write 0 where no response came.
        status: amountOf(at(entry, 'response', 'status')) || undefined,
        firstByteMs: elapsed(amountOf(at(entry, 'timings', 'receive')), durationMs),
        durationMs,
        response: responseOf(responseIn(asObject(at(entry, 'response', 'content'))), parser),
      }
    );
  }),
};

/** Bedrock's stream is binary. */
function responseIn({ text, encoding }: JsonObject): Json | undefined {
  return encoding === 'base64' && typeof text === 'string' ? assembleBytes(Buffer.from(text, 'base64')) : text;
}

function textOf({ text, encoding }: JsonObject): Json | undefined {
  return encoding === 'base64' && typeof text === 'string' ? Buffer.from(text, 'base64').toString() : text;
}
