// What loggers write beside a request body, under names of their own.
import { asArray, asString, at, type Json, type JsonObject } from '../../../core/base/json';
import { named, plainName } from '../../decoding/usage';
import { rememberedByName } from '../../json/remembered';
import { ALIASES, API_FIELDS } from './aliases';

const TIMES = [ALIASES.start, ALIASES.time, ALIASES.end];
const { reply, usage, looseCount, error, status, cost, other } = ALIASES;
const BESIDE = [...TIMES, reply, usage, looseCount, error, status, cost, other];

const isLoggers = rememberedByName((key) => BESIDE.some((name) => name.test(plainName(key))));

/** No API takes such a field, so among those of a body it is the logger's. OpenRouter has a `usage` of its own. */
export function isBeside(key: string, value: Json | undefined): boolean {
  return isLoggers(key) && at(value, 'include') === undefined;
}

/** Where a logger mixes its own fields with a body's, only these are taken to have been sent. */
export const isOfApi = rememberedByName((key) => API_FIELDS.some((name) => name.test(plainName(key))));

/** The values that may be the time of the request, likeliest first. */
export function* timesIn(holders: JsonObject[]): Generator<Json | undefined> {
  const apart = holders.find(({ date, time }) => typeof date === 'string' && typeof time === 'string');
  if (apart) yield `${asString(apart.date)} ${asString(apart.time)}`;
  for (const name of TIMES) {
    for (const holder of holders) {
      const value = named(holder, name) ?? named(holder.meta, name);
      yield named(value, ALIASES.wrappedTime) ?? value;
    }
  }
}

/**
 * A logger that writes after the call may write a list to which the reply has been added. A request can also end with
 * the start of a reply, so the last message goes only if it is the logged reply, or if a bare body has only usage beside it.
 */
export function withoutReply(body: JsonObject, holders: JsonObject[], response: JsonObject | undefined): JsonObject {
  const messages = asArray(body.messages);
  const last = messages.at(-1);
  if (messages.length < 2 || at(last, 'role') !== 'assistant') return body;
  const said = loggedReply(holders, response);
  const isBare = holders[0]?.messages === body.messages && !holders[0]?.response;
  const isReply = said ? wordsOf(said) === wordsOf(last) : isBare && response?.usage !== undefined;
  return isReply ? { ...body, messages: messages.slice(0, -1) } : body;
}

function loggedReply(holders: JsonObject[], response: JsonObject | undefined): Json | undefined {
  const chosen = at(asArray(response?.choices)[0], 'message');
  if (chosen) return chosen;
  return response?.content ? response : holders.map((holder) => named(holder, reply)).find(asString);
}

function wordsOf(message: Json | undefined): string {
  const content = at(message, 'content') ?? asString(message);
  const parts = [content, at(message, 'tool_calls')].flat();
  return parts.map((part) => asString(part) ?? asString(at(part, 'text') ?? at(part, 'id')) ?? '').join('');
}
