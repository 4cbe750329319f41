import { isDeepStrictEqual } from 'node:util';
import { asArray, asObject, asString, asText, type Json, type JsonObject } from '../../../core/base/json';
import type { Exchange, Source } from '../../../core/model/exchange';
import { LAYERS } from '../../../core/model/prompt';
import { amountOf, bodyOf, headersOf } from '../../decoding/fields';
import { type FileContext, type Format, NoRequest } from '../../decoding/format';
import type { Outbox } from '../../decoding/outbox';
import { named } from '../../decoding/usage';
import { timesIn, withoutReply } from './beside';
import { findBody, type Found } from './body';
import { responseIn, statusIn } from './outcome';

const CALL_IDS = [/^(request|req|call|correlation|run)?id$/, /^spanid$/, /^traceid$/];
const KIND = /^(type|event(type)?|kind|direction|phase|msg|message)$/;
const STARTS = /request|\breq\b|start|begin|sending/i;
/** A list of messages, also where it is quoted in a string. */
const MESSAGES = /"(messages|contents|input)\\*": ?\[.{0,200}?"role\\*"/;

/** The exchange log, bare request bodies, and what home-made loggers write around a body. */
export const exchangeLog: Format = {
  recognises: (record, { parser }) => findBody(record, parser) !== undefined,
  open(context) {
    /** By the logger's id for the call: requests whose response may follow in a record of its own. */
    const waiting = new Map<string, Exchange[]>();
    return (record, line, prefix) => {
      const found = findBody(record, context.parser) ?? statedBody(record, context);
      if (!found) return answer(record, waiting, context);
      const exchange = callOf(found, line, prefix, context);
      const id = callIdOf(record);
      const asked =
        exchange.response && waiting.get(id)?.find(({ request }) => isDeepStrictEqual(request, exchange.request));
      if (asked) {
        // The logger wrote the body at the start of the call, and again at its end.
        waiting.set(id, waiting.get(id)?.filter((other) => other !== asked) ?? []);
        return context.outbox.add({ ...asked, response: exchange.response, status: exchange.status });
      }
      if (!exchange.response && STARTS.test(asString(named(record, KIND)) ?? prefix ?? '')) {
        exchange.id ??= `${context.file}:${line}`;
        waiting.set(id, [...(waiting.get(id)?.slice(-1) ?? []), exchange]);
      }
      context.outbox.add(exchange);
    };
  },
};

/** In a file that is known to be a log, `request` is a body even where it holds no history. */
function statedBody(record: JsonObject, { parser }: FileContext): Found | undefined {
  const body = bodyOf(record.request ?? record.body, parser);
  if (!body && typeof record.request === 'string') throw new Error('the request is not valid JSON');
  return body && (record.request ?? !body.usage) ? { body, holders: [record] } : undefined;
}

function callOf({ body, holders }: Found, line: number, prefix: string | undefined, context: FileContext): Exchange {
  const record =
    holders.length === 1 ? asObject(holders[0]) : holders.reduce((inner, outer) => ({ ...outer, ...inner }));
  const { time, coarseTime, whyNoTime } = context.dates.read(timesIn(holders), prefix);
  const response = responseIn(holders, context.parser);
  const request = withoutReply(body, holders, response);
  const missing = LAYERS.filter((layer) => asArray(record.missing).includes(layer));
  return {
    source: { file: context.file, line },
    time,
    coarseTime,
    whyNoTime,
    url: asString(record.url),
    headers: headersOf(record.headers),
    request,
    status: statusIn(holders),
    firstByteMs: amountOf(record.firstByteMs),
    durationMs: amountOf(record.durationMs),
    response,
    sentFrom: sourceOf(record.sentFrom),
    id: idOf(record, { time, request }, context.outbox),
    missing: missing.length > 0 ? missing : undefined,
    lacksMarkers: record.lacksMarkers === true || undefined,
    follows: asString(record.follows),
    opening: missing.includes('messages') ? asString(record.opening) : undefined,
    compacted: record.compacted === true || undefined,
  };
}

/** Gives a response to the request with its id. Where two such requests wait, nothing tells whose it is. */
function answer(record: JsonObject, waiting: Map<string, Exchange[]>, { parser, outbox }: FileContext): void {
  const response = responseIn([record], parser);
  if (!response?.usage && !response?.usageMetadata && !response?.error) {
    throw MESSAGES.test(JSON.stringify(record))
      ? new Error('holds messages in a layout that is not known')
      : new NoRequest();
  }
  const key = waiting.has(callIdOf(record)) ? callIdOf(record) : '';
  const [asked, rival] = waiting.get(key) ?? [];
  waiting.delete(key);
  if (!asked || rival) throw new NoRequest('holds a response that no single request can be matched with');
  outbox.add({ ...asked, response, status: statusIn([record]) ?? asked.status });
}

function callIdOf(record: JsonObject): string {
  return asText(CALL_IDS.map((name) => named(record, name)).find((id) => id !== undefined));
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
