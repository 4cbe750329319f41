import { asArray, at, isObject, type Json, type JsonObject } from '../../core/base/json';
import { bodyOf } from '../decoding/fields';
import { type Decoder, type FileContext, type Format, NoRequest, unreadIn } from '../decoding/format';

const MAX_NESTING = 3;
/** So many elements of a list are looked at to tell whether it holds records. */
const SAMPLE = 50;

/**
 * Records that lie in a list inside another: a page of an API, a JSON cassette, CloudWatch's events, or a logger's
 * `{"calls": [...]}`. They are read in whichever of `formats` they are.
 */
export function lists(formats: Format[]): Format {
  const formatIn = (record: JsonObject, context: FileContext, depth = 0): Format | undefined => {
    for (const inner of depth < MAX_NESTING ? listsIn(record, context, SAMPLE).flat() : []) {
      const format = formats.find((format) => format.recognises(inner, context)) ?? formatIn(inner, context, depth + 1);
      if (format) return format;
    }
    return undefined;
  };
  return {
    recognises: (record, context) => formatIn(record, context) !== undefined,
    holdsWholeCalls: true,
    open(context) {
      let format: Format | undefined;
      let decode: Decoder | undefined;
      const read = (records: JsonObject[], line: number, depth: number): boolean => {
        if (!records.some((record) => format?.recognises(record, context))) {
          const inner = depth < MAX_NESTING ? records.flatMap((record) => listsIn(record, context)) : [];
          return inner.map((list) => read(list, line, depth + 1)).includes(true);
        }
        for (const record of records) {
          try {
            decode?.(record, line);
          } catch (thrown) {
            const error = unreadIn(record, thrown as Error);
            const skipped = { file: context.file, line, reason: error.message };
            context.outbox.skip(error instanceof NoRequest ? skipped : { ...skipped, isHole: true });
          }
        }
        return true;
      };
      return (record, line) => {
        format ??= formatIn(record, context);
        decode ??= format?.open(context);
        if (!read([record], line, 0)) throw new NoRequest();
      };
    },
  };
}

/** A row of a CloudWatch Logs Insights query is a list of fields. */
function eventIn(fields: Json[]): JsonObject | undefined {
  const [message, timestamp] = ['@message', '@timestamp'].map((name) =>
    at(
      fields.find((field) => at(field, 'field') === name),
      'value',
    ),
  );
  return message === undefined ? undefined : { message, timestamp };
}

/** The record that a CloudWatch event holds, with the event's time in case it has none of its own. */
function unwrapped(event: JsonObject, { parser }: FileContext): JsonObject {
  const record = typeof event.message === 'string' && bodyOf(event.message, parser);
  return record ? { ...record, received_at: record.received_at ?? event.timestamp } : event;
}

function listsIn(record: JsonObject, context: FileContext, most = Infinity): JsonObject[][] {
  return Object.values(record).map((value) =>
    // Elasticsearch has its list of hits inside an object of that name.
    asArray(at(value, 'hits') ?? value)
      .slice(0, most)
      .map((inner) => (Array.isArray(inner) ? eventIn(inner) : inner))
      .filter(isObject)
      .map((inner) => unwrapped(inner, context)),
  );
}
