// Finds how a call ended, wherever its logger put the response, the token counts or the error.
import { readUsage } from '../../../core/apis/usage';
import { asObject, asString, at, isObject, type Json, type JsonObject } from '../../../core/base/json';
import { amountOf, isPrompt, responseOf } from '../../decoding/fields';
import { named, plainName, usageOf } from '../../decoding/usage';
import { rememberedByName } from '../../json/remembered';
import type { SharingParser } from '../../json/sharing';
import { ALIASES } from './aliases';

const MAX_NESTING = 3;
/** As the SDKs of Anthropic and OpenAI word an error, in Python and in Node. */
const STATUS_IN_WORDS = /(?:Error code: |^)([45]\d\d) /;
/** No provider spells a count so. */
const OWN_COUNT = /^(input|prompt|in|tokens.+|cached|cache(read|hit|write|written|creation|created?)(tokens)?)$/;

const isReply = rememberedByName((key) => ALIASES.reply.test(plainName(key)));
const isError = rememberedByName((key) => ALIASES.error.test(plainName(key)));

/** The response, with the usage or the error where the logger put these beside it. */
export function responseIn(holders: JsonObject[], parser: SharingParser): JsonObject | undefined {
  const replies = repliesIn(holders)
    .map((logged) => responseOf(at(logged, 'body') ?? logged, parser))
    .filter(isObject);
  const stated = replies.find(ownUsage) ?? replies[0];
  const response = stated && ownUsage(stated) ? stated : (responseByShape(holders) ?? stated);
  const own = response && ownUsage(response);
  if (own) {
    const usage = respelt(own);
    return usage === own ? response : { ...response, usage };
  }
  if (response?.error) return response;
  const places = placesIn([...holders, asObject(response)]);
  const beside = [...holders, asObject(response)].map(countsIn).find(Boolean);
  const usage = withWrites(beside ?? soleOf(places, countsIn), places);
  const error = response ? undefined : errorIn(holders);
  if (error) return { error, usage };
  return usage ? { ...response, usage } : response;
}

/** The response of a call whose record holds only an error. */
export function failureIn(holders: JsonObject[]): JsonObject | undefined {
  const error = errorIn(holders);
  return error ? { error } : undefined;
}

/** The HTTP status, which an SDK's error or an HTTP client's response holds too. */
export function statusIn(holders: JsonObject[], response: JsonObject | undefined): number | undefined {
  const error = response?.error ?? undefined;
  for (const place of [...holders, repliesIn(holders)[0], error]) {
    const status = amountOf(named(place, ALIASES.status));
    // The provider answered and billed, so that failure is the application's own.
    if (status !== undefined) return status >= 400 && !error && response && isBilled(response) ? undefined : status;
  }
  return amountOf(STATUS_IN_WORDS.exec(asString(at(error, 'message') ?? error) ?? '')?.[1]);
}

export function isBilled(response: JsonObject): boolean {
  return ownUsage(response) !== undefined;
}

function repliesIn(holders: JsonObject[]): Json[] {
  const replies: Json[] = [];
  for (const holder of holders) {
    if (holder.response) replies.push(holder.response);
    for (const key in holder) if (key !== 'response' && holder[key] && isReply(key)) replies.push(holder[key]);
  }
  return replies;
}

function errorIn(holders: JsonObject[]): Json | undefined {
  const errors = holders.flatMap((holder) => Object.entries(holder).filter(([key, value]) => value && isError(key)));
  const [, stated] = errors.find(([key]) => !/type$/i.test(key)) ?? errors[0] ?? [];
  const hasFailed = ({ success, status }: JsonObject): boolean =>
    success === false || /^(error|failed|failure|timeout)$/i.test(asString(status) ?? '');
  return stated ?? (holders.some(hasFailed) || undefined);
}

function ownUsage(response: JsonObject): Json | undefined {
  return response.usage ?? response.usageMetadata ?? undefined;
}

/** Some objects and those inside them, outermost first, less the request and any sums over many calls. */
function placesIn(outer: JsonObject[]): JsonObject[] {
  const places = new Set(outer);
  let level = outer;
  for (let depth = 0; depth < MAX_NESTING; depth++) {
    level = level.flatMap((place) =>
      Object.entries(place).flatMap(([key, inner]) =>
        isObject(inner) && !isPrompt(inner) && !ALIASES.sums.test(plainName(key)) ? [inner] : [],
      ),
    );
    for (const place of level) places.add(place);
  }
  return [...places];
}

/** A response under any name, or one whose fields were merged with the body's. */
function responseByShape(holders: JsonObject[]): JsonObject | undefined {
  const billed = placesIn(holders).filter(
    (place) => !holders.includes(place) && readUsage(asObject(respelt(ownUsage(place)))),
  );
  const whole = billed.find((place) => place.content ?? place.choices ?? place.output ?? place.candidates);
  const sole = whole ?? soleOf(billed, (place) => place);
  if (sole) return sole;
  const { choices, candidates } = holders.find((holder) => holder.choices ?? holder.candidates) ?? {};
  return choices ? { choices } : candidates ? { candidates } : undefined;
}

/** What lies under a name that is not known is taken only where nothing else could be meant. */
function soleOf<T extends Json>(places: JsonObject[], find: (place: JsonObject) => T | undefined): T | undefined {
  const found = places.map(find).filter((one) => one !== undefined);
  const prompts = found.map((one) => readUsage(asObject(respelt(ownUsage(asObject(one)) ?? one)))?.prompt);
  return new Set(prompts).size === 1 ? found[0] : undefined;
}

function countsIn(place: JsonObject): Json | undefined {
  const loose = Object.fromEntries(Object.entries(place).filter(([key]) => ALIASES.looseCount.test(plainName(key))));
  return [named(place, ALIASES.usage), loose].map(respelt).find((usage) => readUsage(asObject(usage)));
}

/** Version 5 of the AI SDK has Claude's writes apart from its usage, and then leaves cached tokens out of the input. */
function withWrites(usage: Json | undefined, places: JsonObject[]): Json | undefined {
  const written = places.find((place) => place !== usage && place.cacheCreationInputTokens)?.cacheCreationInputTokens;
  const { inputTokens: input, outputTokens: output, cachedInputTokens: read, inputTokenDetails } = asObject(usage);
  return written && input !== undefined && !inputTokenDetails ? usageOf({ input, output, read, written }, true) : usage;
}

/** The same object where the counts have a provider's names. */
function respelt(usage: Json | undefined): Json | undefined {
  if (typeof named(usage, OWN_COUNT) !== 'number' && readUsage(asObject(usage))) return usage;
  // A count may lie among the details, or have a dotted name such as `gen_ai.usage.cache_read.input_tokens`.
  const counts = Object.entries({ ...asObject(named(usage, /^(input|prompt).*details$/)), ...asObject(usage) });
  const flat = Object.fromEntries(counts.map(([key, count]) => [key.replace(/^.*usage\.|\./gi, ''), count]));
  const count = (name: 'input' | 'output' | 'read' | 'written' | 'total'): Json | undefined =>
    named(flat, ALIASES[name]);
  const stated = {
    input: count('input'),
    output: count('output'),
    read: count('read'),
    written: count('written'),
    total: count('total'),
  };
  // Anthropic's own names show that its way of counting was kept.
  const isRest = named(usage, /^cachereadinputtokens$/) !== undefined && named(usage, /^prompt/) === undefined;
  return usageOf(stated, isRest || undefined) ?? usage;
}
