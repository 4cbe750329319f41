// A record that holds many calls must not pass for one.
import { asArray, isObject, type Json, type JsonObject } from '../../../core/base/json';
import { callDataIn, countsIn, type UnreadField, under } from '../../decoding/unread';
import { plainName } from '../../decoding/usage';
import { ALIASES } from './aliases';
import type { Found } from './body';

/** A stored conversation ends with a reply, and at most a few results or notes. */
const LAST_MESSAGES = 8;

/** Where a record shows more calls than the one whose body was found. */
export function otherCallsIn(record: JsonObject, found: Found): UnreadField | undefined {
  return billedMessageIn(found) ?? listOfCallsIn(record, found);
}

/** The replies of a stored conversation carry their own counts. A logger that says `request` is taken at its word. */
function billedMessageIn({ body, holders }: Found): UnreadField | undefined {
  if (holders.some((holder) => isObject(holder.request) && holder.response)) return undefined;
  const field = ['messages', 'input', 'contents'].find((key) => Array.isArray(body[key])) ?? '';
  const messages = asArray(body[field]);
  for (let index = Math.max(0, messages.length - LAST_MESSAGES); index < messages.length; index++) {
    const counts = countsIn(messages[index]);
    if (counts) return under(field, under(index, counts));
  }
  return undefined;
}

function listOfCallsIn(value: Json | undefined, found: Found): UnreadField | undefined {
  if (Array.isArray(value)) {
    if (value.length < 2) return undefined;
    const calls = value.map(callDataIn);
    const first = calls.findIndex(Boolean);
    const hasSecond = calls.findLastIndex(Boolean) > first;
    return hasSecond && calls[first] ? under(first, calls[first]) : undefined;
  }
  if (!isObject(value)) return undefined;
  const sent = [found.body.messages, found.body.input, found.body.contents, found.body.tools];
  for (const key in value) {
    const inner = value[key];
    if (typeof inner !== 'object') continue;
    // The events of one stream repeat its counts.
    if (sent.includes(inner) || (ALIASES.reply.test(plainName(key)) && found.holders.includes(value))) continue;
    const calls = listOfCallsIn(inner, found);
    if (calls) return under(key, calls);
  }
  return undefined;
}
