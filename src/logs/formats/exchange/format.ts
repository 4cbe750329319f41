// Reads a record in four steps, with a file for each: `body` finds the request, `beside` its time, `outcome` and
// `counts` how it ended, and `open-calls` joins an ending that comes in a later record. `aliases` has all the names.
import { isDeepStrictEqual } from 'node:util';
import { asArray, asObject, asString, type JsonObject } from '../../../core/base/json';
import type { Exchange } from '../../../core/model/exchange';
import { LAYERS } from '../../../core/model/prompt';
import { amountOf, bodyOf, costOf, headersOf, sourceOf, stackOf } from '../../decoding/fields';
import { type FileContext, type Format, NoCall, NoRequest } from '../../decoding/format';
import type { Outbox } from '../../decoding/outbox';
import { countsIn, hasUsage, type UnreadField, Unread } from '../../decoding/unread';
import { named, plainName } from '../../decoding/usage';
import { ALIASES } from './aliases';
import { timesIn, withoutReply } from './beside';
import { findBody, type Found } from './body';
import { isOwnChat, kindOf } from './kinds';
import { OpenCalls } from './open-calls';
import { responseIn, statusIn } from './outcome';
import { otherCallsIn } from './several';

/** The exchange log, bare request bodies, and what home-made loggers write around a body. */
export const exchangeLog: Format = {
  recognises(record, { parser, isChosen }) {
    const found = findBody(record, parser);
    return found !== undefined && (isChosen || !otherCallsIn(record, found));
  },
  holdsWholeCalls: true,
  open(context) {
    const calls = new OpenCalls(context);
    return (record, line, prefix) => {
      const found = findBody(record, context.parser) ?? statedBody(record, context) ?? textPrompt(record, context);
      if (!found) {
        if (calls.answer(record)) return;
        throw new NoRequest();
      }
      const exchange = callOf(found, line, prefix, context);
      // A label matters only where it has to tell whether a response will follow.
      const kind = exchange.response ? '' : kindOf(found.holders, prefix);
      if (!exchange.response && isOwnChat(kind, exchange)) {
        throw new NoCall('holds a chat that the application stored or received, and no model request');
      }
      const others = otherCallsIn(record, found);
      if (others && !context.isChosen) throw new Unread(others);
      calls.add(exchange, record, kind);
      const unread = hasUsage(exchange) ? undefined : countsBeside(record, found);
      if (unread) throw new Unread(unread);
    };
  },
};

function countsBeside(record: JsonObject, { body }: Found): UnreadField | undefined {
  const sent = [body, ...Object.values(body)];
  const beside = Object.entries(record).filter(
    ([key, value]) => !sent.includes(value) && !ALIASES.sums.test(plainName(key)),
  );
  return countsIn(Object.fromEntries(beside));
}

/** In a file that is known to be a log, `request` is a body even where it holds no history. */
function statedBody(record: JsonObject, { parser }: FileContext): Found | undefined {
  const body = bodyOf(record.request ?? record.body, parser);
  if (!body && typeof record.request === 'string') throw new Error('the request is not valid JSON');
  return body && (record.request ?? !body.usage) ? { body, holders: [record] } : undefined;
}

/** Nothing shows whether such a text is all that was sent, so it takes the user's word. */
function textPrompt(record: JsonObject, { isChosen }: FileContext): Found | undefined {
  const content = isChosen ? asString(named(record, ALIASES.messages)) : undefined;
  if (!content) return undefined;
  const system = asString(named(record, ALIASES.system));
  const messages = [...(system ? [{ role: 'system', content: system }] : []), { role: 'user', content }];
  return { body: { model: named(record, ALIASES.model), messages }, holders: [record] };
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
    status: statusIn(holders, response),
    firstByteMs: amountOf(record.firstByteMs),
    durationMs: amountOf(record.durationMs),
    response,
    costUsd: costOf(named(record, ALIASES.cost)),
    sentFrom: sourceOf(record.sentFrom),
    stack: stackOf(record.stack),
    id: idOf(record, { time, request }, context.outbox),
    missing: missing.length > 0 ? missing : undefined,
    lacksMarkers: record.lacksMarkers === true || undefined,
    isTraced: record.isTraced === true || undefined,
    follows: asString(record.follows),
    opening: missing.includes('messages') ? asString(record.opening) : undefined,
    compacted: record.compacted === true || undefined,
  };
}

/** Other programs use `id` for a conversation, or count from 1 in every file. That must not lose an exchange. */
function idOf(record: JsonObject, { time, request }: Omit<Exchange, 'source'>, outbox: Outbox): string | undefined {
  const id = asString(record.id);
  const earlier = id === undefined ? undefined : outbox.known(id);
  if (!earlier) return id;
  return time !== undefined && earlier.time === time && isDeepStrictEqual(earlier.request, request) ? id : undefined;
}
