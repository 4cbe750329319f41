import { asArray, asObject, asString, asText, at, isObject, type Json, type JsonObject } from '../../../core/base/json';
import { doubtAbout } from '../../decoding/doubt';
import { amountOf, elapsed, headersOf, parsedText } from '../../decoding/fields';
import { type FileContext, type Format, NoRequest } from '../../decoding/format';
import { TRACES } from '../../json/layouts';
import { named, usageOf } from '../../decoding/usage';
import { piecesOf, rebuild } from '../../rebuild/request';
import { timeOf } from '../../times/time';
import { TracedCalls } from './calls';
import { headIn } from './conventions';

const OBSERVATION = /^\W*(generation|span|event|agent|tool|chain|retriever|evaluator|embedding|guardrail)\W*$/i;
const OWN_FIELD = /^(usagedetails|parentobservationid|modelparameters)$/;

/** Observations from Langfuse's API or its exports, alone or inside their trace. Exports spell names in snake case. */
export function langfuse(): Format {
  const calls = new TracedCalls();
  return {
    recognises: (record) => observationsIn(record).length > 0,
    open(context) {
      context.expect(TRACES);
      return (record, line) => {
        const observations = observationsIn(record);
        if (observations.length === 0) throw new NoRequest();
        for (const observation of observations) add(observation, line, context, calls);
      };
    },
    settle: calls.settle,
    forget: calls.forget,
  };
}

/** Langfuse's counts do not overlap: `input` is what was neither read from the cache nor written to it. */
export function langfuseUsage(details: Json | undefined): JsonObject | undefined {
  const counts = Object.entries(asObject(details));
  const sum = (name: RegExp): number | undefined => {
    const found = counts
      .filter(([key]) => name.test(key))
      .map(([, count]) => amountOf(count))
      .filter((count) => count !== undefined);
    return found.length > 0 ? found.reduce((a, b) => a + b) : undefined;
  };
  const input = sum(/^(input|prompt)(?!.*(cache|ephemeral))/i);
  const output = sum(/^(output|completion)/i);
  const read = sum(/cache_?read|cached/i);
  const written = sum(/cache_?(creation|write)(_input)?(_tokens)?$/i) ?? sum(/ephemeral/);
  // Older integrations did not subtract, which the total shows.
  const includesCached = sum(/^total/) === (input ?? 0) + (output ?? 0) && (input ?? 0) >= (read ?? 0) + (written ?? 0);
  return usageOf({ input, output, read, written, writtenLong: sum(/ephemeral_1h/) }, !includesCached);
}

function observationsIn(record: JsonObject): JsonObject[] {
  const listed = record.observations ?? asObject(record.trace).observations;
  return (listed ? asArray(listed) : [record]).filter(isObject).filter(isObservation);
}

function isObservation(record: JsonObject): boolean {
  const { type, traceId, trace_id: snakeCase, startTime, start_time: start } = record;
  const isKnown = OBSERVATION.test(asText(type)) || named(record, OWN_FIELD) !== undefined;
  return isKnown && Boolean(traceId ?? snakeCase) && Boolean(startTime ?? start);
}

function add(
  observation: JsonObject,
  line: number,
  { file, parser, dates, outbox }: FileContext,
  calls: TracedCalls,
): void {
  const field = (name: RegExp): Json | undefined => {
    const value = named(observation, name);
    return parsedText(value) ?? value;
  };
  const step = {
    trace: asText(field(/^traceid$/)),
    id: asText(observation.id),
    parent: asString(field(/^parentobservationid$/)),
  };
  const model = field(/^(model|providedmodelname)$/);
  if (/embed/.test(asText(model))) return calls.add(step, file, outbox);
  if (!/generation/i.test(asText(observation.type))) {
    const doubt = model ? doubtAbout(observation.type, { file, line }) : undefined;
    return calls.add({ ...step, doubt }, file, outbox);
  }
  const when = dates.read([field(/^starttime$/)]);
  const { time } = when;
  // An export can hold the input as JSON text inside JSON text.
  const pieces = piecesOf(parsedText(observation.input) ?? observation.input);
  // Of a span that came by OpenTelemetry, only the messages are the input.
  const attributes = at(field(/^metadata$/), 'attributes');
  const head = headIn(asObject(parsedText(attributes) ?? attributes));
  pieces.tools ??= head.tools;
  if (at(asArray(pieces.messages)[0], 'role') !== 'system') pieces.system ??= head.system;
  const call = {
    source: { file, line },
    ...when,
    firstByteMs: elapsed(time, timeOf(field(/^completionstarttime$/))),
    durationMs: elapsed(time, timeOf(field(/^endtime$/))),
    headers: headersOf({ 'x-session-id': field(/^sessionid$/) || undefined }),
    ...rebuild({ model, ...pieces }, parser),
    response: {
      usage: langfuseUsage(field(/^usagedetails$/)) ?? langfuseUsage(observation.usage),
      error: observation.level === 'ERROR' ? { message: field(/^statusmessage$/) } : undefined,
    },
  };
  calls.add({ ...step, call }, file, outbox);
}
