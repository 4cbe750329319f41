import { createHash } from 'node:crypto';
import { isObject, type Json, type JsonObject } from '../../core/base/json';
import { HEADER, REFERENCE, type InputLines, type Run, type StoredExchange, type Uncaptured } from './format';

/** Text of this length is a part of its own, so a block that gains or loses its cache marker is not stored again. */
const LONG_TEXT = 200;

interface Place {
  list: string;
  items: string[];
  index: number;
}

/** Gives the text to append to a capture. If that text could not be written, go on with a new encoder. */
export class CaptureEncoder {
  private lines = [HEADER];
  private readonly written = new Set<string>();
  private readonly lastPlace = new Map<string, Place>();

  /** The exchange must already be redacted. */
  encode(exchange: StoredExchange): string {
    const { headers, request, response, launch, stack } = exchange;
    const fields = {
      ...exchange,
      source: undefined,
      headers: headers && new Reference(this.storeValue(headers)),
      launch: launch && new Reference(this.storeValue({ ...launch })),
      stack: stack && new Reference(this.storeList(stack.map((frame) => ({ ...frame })))),
      request: this.shareFields(request),
      response: response && this.shareFields(response),
    };
    this.lines.push(`{"exchange":${this.stringify(fields)}}`);
    return this.take();
  }

  encodeUncaptured(uncaptured: Uncaptured): string {
    this.lines.push(JSON.stringify({ uncaptured }));
    return this.take();
  }

  encodeInput({ lines }: InputLines): string {
    for (const line of lines) this.lines.push(JSON.stringify(line));
    return this.take();
  }

  private take(): string {
    const text = `${this.lines.join('\n')}\n`;
    this.lines = [];
    return text;
  }

  private shareFields(body: JsonObject): object {
    const fields = Object.entries(body).map(([key, value]) => {
      if (Array.isArray(value) && value.length > 0) return [key, new Reference(this.storeList(value))] as const;
      return [key, isObject(value) && key !== 'usage' ? new Reference(this.storeValue(value)) : value] as const;
    });
    return Object.fromEntries(fields);
  }

  private storeValue(value: Json): string {
    const json = JSON.stringify(value);
    return this.store(json, () => (typeof value === 'string' ? `"text":${json}` : `"value":${this.stringify(value)}`));
  }

  private storeList(values: Json[]): string {
    const items = values.map((value) => this.storeValue(value));
    const list = this.store(`list ${items.join()}`, () => `"list":${JSON.stringify(this.runs(items))}`);
    items.forEach((item, index) => this.lastPlace.set(item, { list, items, index }));
    return list;
  }

  /** Runs, and not only a shared prefix: a clock in the first message or a sliding window leaves no prefix. */
  private runs(items: string[]): (string | Run)[] {
    const runs: (string | Run)[] = [];
    let skipTo = 0;
    items.forEach((item, index) => {
      if (index < skipTo) return;
      const place = this.lastPlace.get(item);
      let count = 1;
      while (index + count < items.length && items[index + count] === place?.items[place.index + count]) count++;
      runs.push(place && count > 1 ? [place.list, place.index, count] : item);
      skipTo = index + count;
    });
    return runs;
  }

  private store(content: string, field: () => string): string {
    const id = createHash('sha256').update(content).digest('base64url').slice(0, 16);
    if (!this.written.has(id)) {
      const line = `{"id":"${id}",${field()}}`;
      this.lines.push(line);
      this.written.add(id);
    }
    return id;
  }

  private stringify(value: unknown): string {
    return JSON.stringify(value, (_key, inner: unknown) => {
      if (inner instanceof Reference) return REFERENCE + inner.id;
      const apart = typeof inner === 'string' && (inner.length >= LONG_TEXT || inner.startsWith(REFERENCE));
      return apart ? REFERENCE + this.storeValue(inner) : inner;
    });
  }
}

class Reference {
  constructor(readonly id: string) {}
}
