import { asArray, asObject, asString, at, isObject, type Json, type JsonObject } from '../../core/base/json';
import { amountOf, headersOf, modelRequestOf, responseOf } from '../decoding/fields';
import { eachRecord, type Format, NoRequest } from '../decoding/format';
import { named } from '../decoding/usage';
import { gunzipWhole } from '../files/unpack';
import type { SharingParser } from '../json/sharing';
import { assembleBytes } from '../stream/assemble';

/** A record is one interaction of a cassette of VCR.py, pytest-recording, Ruby's VCR or go-vcr. */
export const cassette: Format = {
  recognises: ({ request, response }) =>
    isObject(request) &&
    'method' in request &&
    ('uri' in request || at(response, 'code') !== undefined || at(request.body, 'kind') !== undefined),
  holdsWholeCalls: true,
  open: eachRecord((interaction, { parser }) => {
    const { request: sent, recorded_at: recorded } = interaction;
    if (!isObject(sent)) throw new NoRequest();
    const url = asString(sent.uri ?? sent.url);
    const request = modelRequestOf(
      { method: sent.method, url },
      sent.parsed_body ?? bytesOf(sent.body)?.toString() ?? unwrapped(sent.body),
      parser,
    );
    const received = asObject(interaction.response);
    // A cassette holds no start of a request. The date of the response is the nearest to it.
    const time = Date.parse(
      asString([named(received.headers, /^date$/) ?? recorded ?? interaction.recordedAt].flat()[0]) ?? '',
    );
    return (
      request && {
        ...(time > 0 && { time, coarseTime: true }),
        url,
        headers: headersOf(sent.headers),
        request,
        status: amountOf(at(received, 'status', 'code') ?? received.code ?? received.status_code ?? received.status),
        response: responseIn(received, parser),
      }
    );
  }),
};

function responseIn({ parsed_body: parsed, body, content }: JsonObject, parser: SharingParser): JsonObject | undefined {
  const bytes = bytesOf(body ?? content);
  return responseOf(parsed ?? (bytes ? assembleBytes(bytes) : unwrapped(body)), parser);
}

/** Some recorders write a body as `{kind, value}`. The value of a stream is the list of its chunks. */
function unwrapped(body: Json | undefined): Json | undefined {
  return at(body, 'kind') === undefined ? body : (at(body, 'value') ?? at(body, 'chunks'));
}

/** A body is text, or bytes as they came over the wire, which may be compressed. */
function bytesOf(body: Json | undefined): Buffer | undefined {
  const inner = at(body, 'string') ?? unwrapped(body);
  const base64 = asString(at(inner, 'base64_string'));
  const text = asString(inner) ?? (Array.isArray(inner) ? asArray(inner).map(asString).join('') : undefined);
  const bytes = base64 === undefined ? text && Buffer.from(text) : Buffer.from(base64, 'base64');
  if (!bytes) return undefined;
  return bytes.toString('hex', 0, 2) === '1f8b' ? gunzipWhole(bytes) : bytes;
}
