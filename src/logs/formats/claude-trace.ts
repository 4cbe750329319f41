import { asObject, asString, isObject } from '../../core/base/json';
import { elapsed, headersOf, modelRequestOf, responseOf } from '../decoding/fields';
import { eachRecord, type Format, NoRequest } from '../decoding/format';
import { timeOf } from '../times/time';
import { timesIn } from './exchange/beside';
import { responseIn, statusIn } from './exchange/outcome';

/** Also any other logger that writes each HTTP request as an object with a `body`. */
export const claudeTrace: Format = {
  recognises: ({ request }) =>
    isObject(request) && ('body' in request || ('method' in request && 'headers' in request && !('data' in request))),
  holdsWholeCalls: true,
  open: eachRecord((record, { parser, dates }) => {
    const sent = record.request;
    if (!isObject(sent)) throw new NoRequest();
    const request = modelRequestOf(sent, sent.body, parser);
    const received = asObject(record.response);
    const response = responseOf(received.body_raw, parser) ?? responseIn([record], parser);
    const { time, whyNoTime } = dates.read(timesIn([sent, record]));
    return (
      request && {
        time,
        whyNoTime,
        url: asString(sent.url ?? sent.path ?? record.url),
        headers: headersOf(sent.headers),
        request,
        status: statusIn([record], response),
        // The response is stamped when its headers arrive.
        firstByteMs: elapsed(time, timeOf(received.timestamp)),
        response,
      }
    );
  }),
};
