import { ChainMap, fold, type Chain } from '../../core/base/chain';
import { asArray, asObject, without, type Json, type JsonObject } from '../../core/base/json';
import type { Exchange, RebuiltHistory } from '../../core/model/exchange';
import { keysIn, keysOf, redactHeaders } from './headers';
import { isSecretName } from './names';
import { redactBody, redactField } from './settings';
import { redactUrl } from './urls';
import { concealKeyShapes, concealText, mapStrings } from './values';

export { redactBody, redactHeaders, redactUrl };

type Redactable = Pick<Exchange, 'url' | 'headers' | 'request' | 'history' | 'status' | 'response'>;

const cleanHistories = new ChainMap<Chain<Json>, Chain<Json>>();

/** Most requests go where the one before went. */
let lastCleanUrl: string | undefined;

/** Removes every credential. What holds none is returned as the same object. */
export function redactExchange<T extends Redactable>(exchange: T): T {
  const { url, headers, request, history, response } = exchange;
  const keys = keysOf(headers ?? {}, url);
  const kept = redactHeaders(headers ?? {}, url);
  const cleanRequest = redactBody(request, keys);
  const cleanUrl = url && (url === lastCleanUrl && keys.length === 0 ? url : redactUrl(concealText(url, keys)));
  const cleanHeaders = Object.keys(headers ?? kept).length > 0 ? kept : headers;
  const cleanResponse = response && redactBody(withoutQuotedKeys(exchange, response, keys), keys);
  const cleanHistory = history && withoutSecrets(history, keys);
  if (cleanUrl === url) lastCleanUrl = url;
  const isSameBody = cleanRequest === request && cleanHistory === history && cleanResponse === response;
  if (isSameBody && cleanUrl === url && cleanHeaders === headers) return exchange;
  return {
    ...exchange,
    request: cleanRequest,
    history: cleanHistory,
    url: cleanUrl,
    headers: cleanHeaders,
    response: cleanResponse,
  };
}

function withoutSecrets(history: RebuiltHistory, keys: readonly string[]): RebuiltHistory {
  const { field } = history;
  const items = fold(history.items, cleanHistories, history.items.take(0), (done, item: Json, start) => {
    const clean = asArray(redactField([item], field, keys))[0] ?? null;
    return clean === item && done === start.parent ? start : done.append(clean);
  });
  return items === history.items ? history : { field, items };
}

/** A refusal may quote the key, also one that the log holds among the request's arguments or not at all. */
function withoutQuotedKeys({ request, status = 200 }: Redactable, response: JsonObject, sent: string[]): JsonObject {
  if (status < 400 && !response.error) return response;
  const keys = [...sent, ...keysIn(secretsIn(without(request, 'messages', 'input', 'contents')))];
  return asObject(mapStrings(response, (text) => concealKeyShapes(concealText(text, keys))));
}

function secretsIn(value: Json | undefined, name = ''): string[] {
  if (typeof value === 'string') return isSecretName(name) ? [value] : [];
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([key, inner]) => secretsIn(inner, isSecretName(name) ? name : key));
}
