// What loggers write beside a request body, under names of their own. Names are matched as `plainName` gives them.
import { asArray, asObject, asString, at, isObject, type Json, type JsonObject } from '../../../core/base/json';
import { responseOf } from '../../decoding/fields';
import { rememberedByName } from '../../json/remembered';
import type { SharingParser } from '../../json/sharing';
import { named, plainName, usageOf } from '../../decoding/usage';

/** The start of a request comes before the moment of logging. */
const TIMES = [
  /^(start(ed)?(at|time)?|request(ed)?(at|time|timestamp)|sentat)$/,
  /^(time|timestamp(ms|utc|iso)?|ts(ms)?|t|datetime|asctime|when|at|utc|epoch(ms)?|(iso|unix|event|log|local)time)$/,
  /^((created|logged|recorded|captured|received|completed|finished|ended)(at)?|endtime|date)$/,
];
const WRAPPED_TIME = /^(seconds|\$date|timestamp)$/;
const REPLY =
  /^((raw|llm|api|model|assistant|full)?(response|output|completion|reply|answer|result)(body|text|content|json|data|message)?|res|resp)$/;
const USAGE = /^((token|llm)?usage(metadata|stats)?|tokens|tokencounts?|metrics)$/;
const COUNT = /^(?!max|min|.*budget).*(tokens|tokencount)$|^tokens(in|out|input|output|prompt|completion|cached)$/;
const OTHER =
  /^(url|headers|status(code)?|firstbytems|durationms|error|sentfrom|choices|candidates|content|(finish|stop)reason|model(name|used)|(system|user)(prompt|message)|level(name)?|cost(usd)?|elapsed(ms)?|(response|usage)?metadata.+)$/;
const BESIDE = new RegExp([...TIMES, REPLY, USAGE, COUNT, OTHER].map(({ source }) => source).join('|'));

const API_FIELD = new RegExp(
  `^(${[
    'model(id)?|messages|input|contents|request|instructions|system(instruction)?|prompt(cache.+)?|cache.+',
    'tools|tool(choice|config)|functions|functioncall|paralleltoolcalls|mcpservers|websearch.+|container',
    'think(ing)?.*|reasoning(effort)?|enable.+|(response)?format|output(config|format)|text|verbosity|modalities',
    'previous.+id|conversation|thread|contextmanagement|truncation|include|store|generate|anthropic.+|betas',
    'speed|servicetier|provider|sessionid|user|metadata|usage|stream.*|max.+|temperature|top[pk]|stop(sequences)?|seed',
    'n|(frequency|presence)penalty|logitbias|(top)?logprobs',
    '(generation|inference|guardrail|performance)?config|inferencegeo|safety.+|options|keepalive|parameters',
    'extra(body|headers)|additionalmodel.+|chattemplate.*',
  ].join('|')})$`,
);

const INPUT = /^((input|prompt|in)(tokens|tokencount)?|tokens(in|input|prompt))$/;
const OUTPUT = /^((output|completion|out)(tokens|tokencount)?|tokens(out|output|completion))$/;
const READ = /^((cached|cache(read|hit))(input|prompt)?(tokens)?|tokenscached)$/;
const WRITTEN = /^cache(write|written|creation|created?)(input)?(tokens)?$/;
/** No provider spells a count so. */
const OWN_COUNT = /^(input|prompt|in|tokens.+|cached|cache(read|hit|write|written|creation|created?)(tokens)?)$/;

const isLoggers = rememberedByName((key) => BESIDE.test(plainName(key)));

/** No API takes such a field, so among those of a body it is the logger's. OpenRouter has a `usage` of its own. */
export function isBeside(key: string, value: Json | undefined): boolean {
  return isLoggers(key) && at(value, 'include') === undefined;
}

/** Where a logger mixes its own fields with a body's, only these are taken to have been sent. */
export const isOfApi = rememberedByName((key) => API_FIELD.test(plainName(key)));

/** The values that may be the time of the request, likeliest first. */
export function* timesIn(holders: JsonObject[]): Generator<Json | undefined> {
  const apart = holders.find(({ date, time }) => typeof date === 'string' && typeof time === 'string');
  if (apart) yield `${asString(apart.date)} ${asString(apart.time)}`;
  for (const name of TIMES) {
    for (const holder of holders) {
      const value = named(holder, name) ?? named(holder.meta, name);
      // Firestore, MongoDB and protobuf wrap a time in an object.
      yield named(value, WRAPPED_TIME) ?? value;
    }
  }
}

/** The response, with the usage or the error where the logger put these beside it. */
export function responseIn(holders: JsonObject[], parser: SharingParser): JsonObject | undefined {
  const logged = holders.map((holder) => holder.response ?? named(holder, REPLY)).find((value) => value !== undefined);
  const response = responseOf(at(logged, 'body') ?? logged, parser) ?? responseByShape(holders);
  const own = response?.usage ?? response?.usageMetadata;
  if (own) return hasOwnCounts(own) ? { ...response, usage: respelt(own) ?? own } : response;
  if (response?.error) return response;
  const places = [...holders, asObject(response)].flatMap((holder) => [
    holder,
    named(holder, /^(response)?meta(data)?$/),
  ]);
  const usage = places.map(usageIn).find(Boolean);
  const error = response ? undefined : holders.find((holder) => holder.error)?.error;
  if (error) return { error, usage };
  return usage ? { ...response, usage } : response;
}

/**
 * A logger that writes after the call may write a list to which the reply has been added. A request can also end with
 * the start of a reply, so the last message goes only if it is the logged reply, or if a bare body has only usage beside it.
 */
export function withoutReply(body: JsonObject, holders: JsonObject[], response: JsonObject | undefined): JsonObject {
  const messages = asArray(body.messages);
  const last = messages.at(-1);
  if (messages.length < 2 || at(last, 'role') !== 'assistant') return body;
  const said =
    at(asArray(response?.choices)[0], 'message') ??
    (response?.content ? response : holders.map((holder) => named(holder, REPLY)).find(asString));
  const isBare = holders[0]?.messages === body.messages && !holders[0]?.response;
  const isReply = said ? wordsOf(said) === wordsOf(last) : isBare && response?.usage !== undefined;
  return isReply ? { ...body, messages: messages.slice(0, -1) } : body;
}

function wordsOf(message: Json | undefined): string {
  const content = at(message, 'content') ?? asString(message);
  const parts = [content, at(message, 'tool_calls')].flat();
  return parts.map((part) => asString(part) ?? asString(at(part, 'text') ?? at(part, 'id')) ?? '').join('');
}

/** A response under any name, or one whose fields were merged with the body's. */
function responseByShape(holders: JsonObject[]): JsonObject | undefined {
  const members = holders.flatMap((holder) => Object.values(holder).filter(isObject));
  const billed = members.find((member) => !holders.includes(member) && isObject(member.usage ?? member.usageMetadata));
  if (billed) return billed;
  const { choices, candidates } = holders.find((holder) => holder.choices ?? holder.candidates) ?? {};
  return choices ? { choices } : candidates ? { candidates } : undefined;
}

function usageIn(holder: Json | undefined): Json | undefined {
  const loose = Object.entries(asObject(holder)).filter(([key]) => COUNT.test(plainName(key)));
  const usage = [named(holder, USAGE), Object.fromEntries(loose)].find(
    (counts) => hasOwnCounts(counts) || (named(counts, COUNT) !== undefined && !isObject(named(counts, COUNT))),
  );
  return hasOwnCounts(usage) ? (respelt(usage) ?? usage) : usage;
}

function hasOwnCounts(usage: Json | undefined): boolean {
  return typeof named(usage, OWN_COUNT) === 'number';
}

function respelt(usage: Json | undefined): JsonObject | undefined {
  const [input, output, read, written, total] = [INPUT, OUTPUT, READ, WRITTEN, /^total(tokens)?$/].map((name) =>
    named(usage, name),
  );
  // Anthropic's own names show that its way of counting was kept.
  const isRest = named(usage, /^cachereadinputtokens$/) !== undefined && named(usage, /^prompt/) === undefined;
  return usageOf({ input, output, read, written, total }, isRest || undefined);
}
