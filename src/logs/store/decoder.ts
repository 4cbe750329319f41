import { asArray, asNumber, asObject, asString, isObject, type Json, type JsonObject } from '../../core/base/json';
import type { Exchange, RebuiltHistory, Skipped, Source } from '../../core/model/exchange';
import { sourceOf, stackOf, UNANSWERED } from '../decoding/fields';
import { MAX_DEPTH, TOO_DEEP } from '../json/limits';
import { isCaptureHeader, NewerCaptureError, REFERENCE, VERSION } from './format';
import { contain, Damaged, List, type StoredValue } from './parts';

/** By the end of its path, where an API takes the history. */
const HISTORY_FIELDS: [RegExp, string][] = [
  [/\/(messages|chat\/completions)(\?[^/]*)?$/, 'messages'],
  [/\/responses(\?[^/]*)?$/, 'input'],
];

/** Reads a capture one parsed line at a time. A part that recurs is handed over as the same object. */
export class CaptureDecoder {
  /** The line at which each recorder started that has not stopped. */
  readonly running = new Map<string, number>();

  private readonly parts = new Map<string, StoredValue>();
  private readonly empty = new List();

  /**
   * Takes the record over, and fills its references in place, which keeps the parser's key order. Returns nothing for
   * a header or a part. Throws only NewerCaptureError.
   */
  decode(record: JsonObject, source: Source): Exchange | Skipped | undefined {
    if (isCaptureHeader(record)) {
      if ((asNumber(record.version) ?? 0) > VERSION) throw new NewerCaptureError();
      const reason = 'a write to this capture failed, as on a full disk';
      return record.cacheblame === 'partial' ? { ...source, reason, isHole: true } : undefined;
    }
    if (typeof record.recorder === 'string') {
      if (record.state === 'started') this.running.set(record.recorder, source.line);
      else this.running.delete(record.recorder);
      return undefined;
    }
    if (isObject(record.uncaptured)) {
      const { url, reason } = record.uncaptured;
      const where = url ? ` (${asString(url) ?? ''})` : '';
      return { ...source, reason: `not captured: ${asString(reason) ?? ''}${where}`, isHole: true };
    }
    try {
      if (typeof record.id !== 'string') return this.exchange(record.exchange, source);
      if (!this.parts.has(record.id)) this.parts.set(record.id, this.part(record));
      return undefined;
    } catch (error) {
      if (!(error instanceof Damaged)) throw error;
      return { ...source, reason: error.message, isHole: true };
    }
  }

  private exchange(stored: Json | undefined, source: Source): Exchange {
    const history = this.takeHistory(asObject(stored));
    const fields = this.fill(stored ?? null, 0).value;
    if (!isObject(fields) || !isObject(fields.request)) throw new Damaged('no part of a capture');
    const { time, url, headers, request, status, firstByteMs, durationMs, response, sentFrom } = fields;
    const exchange: Exchange = { source, request };
    if (history) exchange.history = history;
    for (const [key, value] of Object.entries({ time, status, firstByteMs, durationMs })) {
      if (typeof value === 'number') Object.assign(exchange, { [key]: value });
    }
    if (typeof url === 'string') exchange.url = url;
    if (isObject(headers)) exchange.headers = headers as Record<string, string>;
    if (isObject(response)) exchange.response = response;
    // The call ended with no byte of a reply: it hung, or was cut.
    else if (durationMs !== undefined && firstByteMs === undefined) exchange.response = UNANSWERED;
    if (sourceOf(sentFrom)) exchange.sentFrom = sourceOf(sentFrom);
    if (fields.stack) exchange.stack = stackOf(fields.stack);
    const { command, cwd, time: started } = asObject(fields.launch);
    const words = asArray(command).filter((word) => typeof word === 'string');
    if (words.length && typeof cwd === 'string' && typeof started === 'number') {
      exchange.launch = { command: words, cwd, time: started };
    }
    return exchange;
  }

  private part(record: JsonObject): StoredValue {
    if (typeof record.text === 'string') return { value: record.text, size: record.text.length, depth: 0 };
    if (!Array.isArray(record.list)) return this.fill(record.value ?? null, 0);

    return record.list.reduce<List>((list, entry) => {
      if (typeof entry === 'string') return list.append(this.find(entry));
      const [id, start, count] = asArray(entry);
      const source = this.find(asString(id) ?? '');
      if (!(source instanceof List)) throw new Damaged('a damaged list');
      return list.appendRun(source, asNumber(start) ?? 0, asNumber(count) ?? -1);
    }, this.empty);
  }

  /** Leaves an empty list in its place, so that no array is made of it. */
  private takeHistory({ url, request }: JsonObject): RebuiltHistory | undefined {
    const field = HISTORY_FIELDS.find(([path]) => path.test(asString(url) ?? ''))?.[1];
    if (!field || !isObject(request)) return undefined;
    const reference = asString(request[field]);
    const list = reference?.startsWith(REFERENCE) ? this.find(reference.slice(1)) : undefined;
    if (!(list instanceof List)) return undefined;
    request[field] = [];
    return { field, items: list.items };
  }

  private fill(value: Json, depth: number): StoredValue {
    if (typeof value === 'string') {
      return value.startsWith(REFERENCE) ? this.find(value.slice(1)) : { value, size: value.length, depth: 0 };
    }
    if (typeof value !== 'object' || value === null) return { value, size: 1, depth: 0 };
    if (depth > MAX_DEPTH) throw new Damaged(TOO_DEEP);
    const children = Object.entries(value).map(([key, inner]) => {
      const child = this.fill(inner ?? null, depth + 1);
      (value as JsonObject)[key] = child.value;
      return child;
    });
    return contain(value, children);
  }

  private find(id: string): StoredValue {
    const part = this.parts.get(id);
    if (!part) throw new Damaged('needs an earlier line that is missing or damaged');
    return part;
  }
}
