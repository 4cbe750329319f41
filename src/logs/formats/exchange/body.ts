// Finds the request body in a record, wherever its logger put it.
import {
  asArray,
  asObject,
  asString,
  at,
  isObject,
  type Json,
  type JsonObject,
  without,
} from '../../../core/base/json';
import { bodyOf, isPrompt } from '../../decoding/fields';
import { named, plainName } from '../../decoding/usage';
import type { SharingParser } from '../../json/sharing';
import { ALIASES } from './aliases';
import { isBeside, isOfApi } from './beside';

export interface Found {
  body: JsonObject;
  /** The objects that can hold the logger's own fields, innermost first. */
  holders: JsonObject[];
}

const MAX_NESTING = 3;
const MAX_PREFIX = 200;

export function findBody(record: JsonObject, parser: SharingParser): Found | undefined {
  const found = search(record, [], parser);
  return found && { body: withModelAndSystem(found), holders: found.holders };
}

/** `outer` holds the objects around this one, innermost first. */
function search(object: JsonObject, outer: JsonObject[], parser: SharingParser): Found | undefined {
  const holders = [object, ...outer];
  if (isPrompt(object) && !wrapsBody(object.input)) return { body: sentFieldsOf(object), holders };
  const stated = bodyOf(object.request ?? object.body, parser);
  if (stated && isPrompt(stated)) {
    const body = withoutLoggersFields(stated);
    return { body, holders: body === stated ? holders : [...holders, stated] };
  }
  // A request that continues a stored conversation may have no history, and Code Assist wraps its own.
  const isCall = typeof object.url === 'string' || isPrompt(asObject(stated?.request));
  if (stated?.model !== undefined && isCall) return { body: stated, holders };

  for (const [key, value] of Object.entries(object)) {
    if (ALIASES.neverRequest.test(plainName(key))) continue;
    if (isMessages(value) && ALIASES.messages.test(plainName(key))) {
      return { body: { ...sentFieldsOf(without(object, key)), messages: value }, holders };
    }
    if (outer.length >= MAX_NESTING) continue;
    const inner = bodyOf(typeof value === 'string' ? withoutPrefix(value) : value, parser);
    const found = inner && search(inner, holders, parser);
    if (found) return found;
  }
  return undefined;
}

/** A logger's message may have words before its JSON. */
function withoutPrefix(text: string): string | undefined {
  const start = text.slice(0, MAX_PREFIX).search(/\{\s*"/);
  return start < 0 ? undefined : text.slice(start);
}

/** DashScope's `input` holds messages and nothing else. */
function wrapsBody(input: Json | undefined): boolean {
  return isObject(input) && isPrompt(input) && Object.keys(input).length > 1;
}

function isMessages(value: Json | undefined): value is Json[] {
  return typeof at(asArray(value)[0], 'role') === 'string';
}

function withoutLoggersFields(object: JsonObject): JsonObject {
  const logged = Object.keys(object).filter((key) => isBeside(key, object[key]));
  return logged.length ? without(object, ...logged) : object;
}

/** A body among a logger's fields. An unknown one there is likelier a step's number than a parameter. */
function sentFieldsOf(object: JsonObject): JsonObject {
  const body = withoutLoggersFields(object);
  return body === object ? body : without(body, ...Object.keys(body).filter((key) => !isOfApi(key)));
}

/** A Gemini body does not name its model, and loggers keep the model or the system prompt under names of their own. */
function withModelAndSystem({ body, holders }: Found): JsonObject {
  const textOf = (name: RegExp): Json | undefined =>
    holders.map((holder) => named(holder, name)).find((value) => typeof value === 'string' && value !== '');
  const model = (body.model ?? body.modelId) ? undefined : textOf(ALIASES.model);
  const messages = asArray(body.messages);
  const lacksSystem =
    messages.length > 0 && !body.system && !/system|developer/.test(asString(at(messages[0], 'role')) ?? '');
  const system = lacksSystem ? textOf(ALIASES.system) : undefined;
  if (!model && !system) return body;
  return {
    ...body,
    ...(model && { model }),
    ...(system && { messages: [{ role: 'system', content: system }, ...messages] }),
  };
}
