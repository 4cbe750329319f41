// What a logger's own label, such as `event` or `msg`, says about a record.
import { asString, type JsonObject } from '../../../core/base/json';
import type { Exchange } from '../../../core/model/exchange';
import { API_PATH, NO_TEXT_MODEL } from '../../decoding/fields';
import { named } from '../../decoding/usage';
import { ALIASES, LABELS } from './aliases';

/** A longer one may quote the prompt. */
const LONGEST_KIND = 200;

/** In lower case, with a space between its words, and cut where JSON begins. */
export function kindOf(holders: JsonObject[], prefix = ''): string {
  const label = holders
    .map((holder) => asString(named(holder, ALIASES.label)))
    .findLast((text) => text && text[0] !== '{');
  const [words = ''] = (label ?? prefix).slice(0, LONGEST_KIND).split('{', 1);
  return words.replaceAll('_', ' ').toLowerCase();
}

export function startsCall(kind: string): boolean {
  return LABELS.start.test(kind);
}

/** An application also logs the chat that it stores, and the one that its own client sends it. */
export function isOwnChat(kind: string, { url, request }: Exchange): boolean {
  if (LABELS.storedChat.test(kind)) return true;
  // What a gateway receives is a model call.
  const isCall = url === undefined ? request.model !== undefined : API_PATH.test(url);
  return LABELS.incoming.test(kind) && !isCall;
}

/** Its errors and its usage are not the model call's, though it may have that call's id. */
export function isOfOtherService(kind: string, { model }: JsonObject): boolean {
  return LABELS.otherService.test(kind) || NO_TEXT_MODEL.test(asString(model) ?? '');
}
