import type { Exchange, PromptLayer } from '../../../core/exchange';
import { asArray, asNumber, asString, isObject, type Json, type JsonObject } from '../../../core/json';
import type { FileContext, Format } from '../format';
import { timeOf } from '../time';

const LAYERS: PromptLayer[] = ['tools', 'system', 'messages'];

export const exchangeLog: Format = {
  recognises(record, context) {
    const request = context.body(record.request);
    return isBody(request ?? record) || (request !== undefined && typeof record.url === 'string');
  },
  open: (context) => ({ record: (record, line) => context.emit(exchangeOf(record, line, context)) }),
};

function isBody(body: JsonObject): boolean {
  return Array.isArray(body.messages) || body.contents !== undefined || body.input !== undefined;
}

function exchangeOf(record: JsonObject, line: number, context: FileContext): Exchange {
  const source = { file: context.file, line };
  if (isBody(record)) return { source, request: record };
  const request = context.body(record.request);
  if (!request) throw new Error('no request body');
  const missing = LAYERS.filter((layer) => asArray(record.missing).includes(layer));
  return {
    source,
    time: timeOf(record.time),
    url: asString(record.url),
    headers: headersOf(record.headers),
    request,
    status: asNumber(record.status),
    firstByteMs: asNumber(record.firstByteMs),
    durationMs: asNumber(record.durationMs),
    response: context.body(record.response),
    id: asString(record.id),
    missing: missing.length > 0 ? missing : undefined,
    follows: asString(record.follows),
    compacted: record.compacted === true || undefined,
  };
}

function headersOf(headers: Json | undefined): Record<string, string> | undefined {
  if (!isObject(headers)) return undefined;
  return Object.fromEntries(
    Object.entries(headers).map(([name, value]) => [name.toLowerCase(), asString(value) ?? '']),
  );
}
