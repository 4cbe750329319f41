// Finds how a call ended, wherever its logger put the response or the error.
import { readUsage } from '../../../core/apis/usage';
import { asObject, asString, at, isObject, type Json, type JsonObject } from '../../../core/base/json';
import { amountOf, responseOf } from '../../decoding/fields';
import { named, plainName } from '../../decoding/usage';
import { rememberedByName } from '../../json/remembered';
import type { SharingParser } from '../../json/sharing';
import { ALIASES } from './aliases';
import { inProviderSpelling, isBilled, ownUsage, placesIn, soleOf, usageAmong } from './counts';

/** As the SDKs of Anthropic and OpenAI word an error, in Python and in Node. */
const STATUS_IN_WORDS = /(?:Error code: |^)([45]\d\d) /;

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
    const usage = inProviderSpelling(own);
    return usage === own ? response : { ...response, usage };
  }
  if (response?.error) return response;
  const usage = usageAmong([...holders, asObject(response)]);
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
  const status = firstStatus(holders) ?? firstStatus([repliesIn(holders)[0], error]);
  if (status === undefined) return amountOf(STATUS_IN_WORDS.exec(asString(at(error, 'message') ?? error) ?? '')?.[1]);
  // The provider answered and billed, so that failure is the application's own.
  return status >= 400 && !error && response && isBilled(response) ? undefined : status;
}

function firstStatus(places: (Json | undefined)[]): number | undefined {
  return places.map((place) => amountOf(named(place, ALIASES.status))).find((status) => status !== undefined);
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
    success === false || ALIASES.failed.test(asString(status) ?? '');
  return stated ?? (holders.some(hasFailed) || undefined);
}

/** A response under any name, or one whose fields were merged with the body's. */
function responseByShape(holders: JsonObject[]): JsonObject | undefined {
  const billed = placesIn(holders).filter(
    (place) => !holders.includes(place) && readUsage(asObject(inProviderSpelling(ownUsage(place)))),
  );
  const whole = billed.find((place) => place.content ?? place.choices ?? place.output ?? place.candidates);
  const sole = whole ?? soleOf(billed, (place) => place);
  if (sole) return sole;
  const { choices, candidates } = holders.find((holder) => holder.choices ?? holder.candidates) ?? {};
  if (choices) return { choices };
  return candidates ? { candidates } : undefined;
}
