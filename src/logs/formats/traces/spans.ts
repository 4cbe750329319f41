// Reads spans out of the files that OpenTelemetry's tools write.
import { asArray, asObject, asString, asText, at, isObject, type Json, type JsonObject } from '../../../core/base/json';
import { amountOf, elapsed } from '../../decoding/fields';
import { rememberedByName } from '../../json/remembered';
import { timeOf } from '../../times/time';

export interface TraceSpan {
  trace: string;
  id: string;
  parent?: string;
  /** The instrumentation that made it. */
  scope: string;
  start?: number;
  durationMs?: number;
  attributes: JsonObject;
  events: { name: string; attributes: JsonObject }[];
  /** The exporter left out attributes or events, past its limit. */
  isPartial: boolean;
  error?: string;
}

/** Undefined for a record that holds no spans. */
export function spansIn(record: JsonObject): TraceSpan[] | undefined {
  const batches = record.resourceSpans ?? record.resource_spans ?? record.batches;
  if (Array.isArray(batches) && (record.batches === undefined || at(batches[0], 'resource')))
    return batches.flatMap(otlpSpans);
  if (at(asArray(record.spans)[0], 'spanID')) return asArray(record.spans).map(asObject).map(jaegerSpan);
  if (at(asArray(record.data)[0], 'traceID'))
    return asArray(record.data).flatMap((trace) => spansIn(asObject(trace)) ?? []);
  const id = at(record, 'context', 'span_id') ?? record.span_id ?? record.spanId;
  if (id && record.attributes) return [plainSpan(record, '')];
  const wrapped = record.trace ?? record.result;
  return isObject(wrapped) ? spansIn(wrapped) : undefined;
}

function otlpSpans(batch: Json): TraceSpan[] {
  const { scopeSpans, scope_spans: snakeCase, instrumentationLibrarySpans } = asObject(batch);
  return asArray(scopeSpans ?? snakeCase ?? instrumentationLibrarySpans).flatMap((group) => {
    const scope = asText(at(group, 'scope', 'name') ?? at(group, 'instrumentationLibrary', 'name'));
    return asArray(at(group, 'spans')).map((span) => plainSpan(asObject(span), scope));
  });
}

/** A span of OTLP, or as an SDK's console exporter prints it. */
function plainSpan(span: JsonObject, scope: string): TraceSpan {
  const ids = { ...span, ...asObject(span.context) };
  const start = timeOf(span.startTimeUnixNano ?? span.start_time_unix_nano ?? span.start_time);
  const code = asText(at(span, 'status', 'code') ?? at(span, 'status', 'status_code') ?? span.status_code);
  return {
    trace: asText(ids.traceId ?? ids.trace_id),
    id: asText(ids.spanId ?? ids.span_id),
    parent: asString(span.parentSpanId ?? span.parent_span_id ?? span.parent_id),
    scope,
    start,
    durationMs: elapsed(start, timeOf(span.endTimeUnixNano ?? span.end_time_unix_nano ?? span.end_time)),
    attributes: attributesOf(span.attributes),
    events: asArray(span.events).map((event) => ({
      name: asText(at(event, 'name')),
      attributes: attributesOf(at(event, 'attributes')),
    })),
    isPartial: Boolean(amountOf(span.droppedAttributesCount) || amountOf(span.droppedEventsCount)),
    error: /^2$|ERROR/.test(code)
      ? asText(at(span, 'status', 'message') ?? at(span, 'status', 'description'))
      : undefined,
  };
}

function jaegerSpan(span: JsonObject): TraceSpan {
  const attributes = attributesOf(span.tags, (value) => value);
  const parent = asArray(span.references).find((reference) => at(reference, 'refType') === 'CHILD_OF');
  const microseconds = amountOf(span.duration);
  return {
    trace: asText(span.traceID),
    id: asText(span.spanID),
    parent: asString(at(parent, 'spanID') ?? span.parentSpanID),
    scope: asText(attributes['otel.scope.name'] ?? attributes['otel.library.name']),
    start: timeOf(span.startTime),
    durationMs: microseconds && Math.round(microseconds / 1000),
    attributes,
    events: asArray(span.logs)
      .map((log) => attributesOf(at(log, 'fields')))
      .map((fields) => ({ name: asText(fields.event), attributes: fields })),
    isPartial: Boolean(amountOf(attributes['otel.dropped_attributes_count'])),
    error: attributes.error === true ? asText(attributes['otel.status_description']) : undefined,
  };
}

function attributesOf(logged: Json | undefined, unwrap = valueOf): JsonObject {
  if (!Array.isArray(logged)) return asObject(logged);
  const attributes = Object.create(null) as JsonObject;
  for (const pair of logged) if (isObject(pair)) attributes[nameOf(asText(pair.key))] = unwrap(pair.value);
  return attributes;
}

const nameOf = rememberedByName((key) => key.normalize('NFKC').trim());

/** OTLP wraps each value in an object whose one key names its type. */
function valueOf(value: Json | undefined): Json | undefined {
  if (!isObject(value)) return value;
  const [type = ''] = Object.keys(value);
  const inner = value[type];
  if (type.startsWith('array')) return asArray(at(inner, 'values')).map((item) => valueOf(item) ?? null);
  return type.startsWith('kvlist') ? attributesOf(at(inner, 'values')) : inner;
}
