import type { JsonObject } from '../core/base/json';
import type { Skipped } from '../core/model/exchange';
import { type Decoder, type FileContext, type Format, NoRequest } from './decoding/format';
import { holdsData, type RecordSink, RecordSplitter } from './framing/records';
import { MAX_RECORD_BYTES, TOO_LARGE } from './json/limits';
import { NewerCaptureError } from './store/format';

/** After this many records and no known one, a file that nobody named is given up. */
const MAX_UNKNOWN = 1000;
const PEEK_BYTES = 400;
const HEAD_BYTES = 64 * 1024;
const CASSETTE = /^\s*(#.*\s+|---\s+|version: \d+\s+)*((http_)?interactions:\s+- |requests:\s+- (body|headers):)/;
const LOOKS_LIKE_LOG = /^"?\{[^]*"(request|messages|model|contents)\\?"\s*:/;

/** Turns the bytes of one file into exchanges, in the format that its content shows. */
export class LogFile {
  firstSkipped?: Skipped;
  /** How a file that is no log so far begins, in Latin-1. */
  head = '';

  private readonly context: FileContext;
  private readonly splitter: RecordSplitter;
  private readonly sink: RecordSink;
  /** A cassette in YAML, which is parsed whole. */
  private yaml?: Buffer[];
  private size = 0;
  private decoder?: Decoder;
  /** Skips are held back until the file looks like a log, so that other files in a folder make no noise. */
  private held?: Skipped[] = [];
  private lastSkipped?: Skipped;
  private isTooNew = false;

  constructor(
    private readonly formats: Format[],
    context: Omit<FileContext, 'expect'>,
  ) {
    this.context = { ...context, expect: (layout) => (this.splitter.layout = layout) };
    this.sink = {
      record: (record, line, prefix) => this.decode(record, line, prefix),
      unreadable: (line, reason, start) => {
        if (!this.firstSkipped && LOOKS_LIKE_LOG.test(start)) this.release();
        this.skip(line, reason, holdsData(start));
      },
    };
    this.splitter = new RecordSplitter(context.parser, this.sink);
  }

  get isLog(): boolean {
    return this.decoder !== undefined && !this.isTooNew;
  }

  /** Nothing complete has been written to it yet. */
  get isBlank(): boolean {
    return !this.firstSkipped && !this.splitter.hasTitle;
  }

  /** It cannot be read on from the middle. */
  get isReadWhole(): boolean {
    return this.yaml !== undefined;
  }

  get isInFirstRecord(): boolean {
    return !this.firstSkipped && this.splitter.isWaiting;
  }

  get isHopeless(): boolean {
    return this.held?.length === MAX_UNKNOWN;
  }

  /** Whether the lines that were skipped have been reported. */
  get isReported(): boolean {
    return !this.held;
  }

  push(chunk: Buffer): void {
    if (this.size === 0 && CASSETTE.test(chunk.toString('utf8', 0, PEEK_BYTES))) this.yaml = [];
    this.size += chunk.length;
    if (!this.yaml) this.splitter.push(chunk);
    else if (this.size <= MAX_RECORD_BYTES) this.yaml.push(Buffer.from(chunk));
    if (!this.decoder) this.head += chunk.toString('latin1', 0, Math.max(0, HEAD_BYTES - this.head.length));
  }

  async flush(last: boolean): Promise<void> {
    if (!this.yaml) return this.splitter.flush(last);
    const text = Buffer.concat(this.yaml.splice(0)).toString();
    const { splitCassette } = await import('./framing/yaml');
    try {
      if (this.size > MAX_RECORD_BYTES) throw new RangeError(TOO_LARGE);
      splitCassette(text, this.sink);
    } catch (error) {
      this.release();
      this.skip(1, (error as Error).message, true);
    }
  }

  private decode(record: JsonObject, line: number, prefix?: string): void {
    if (this.isTooNew) return;
    try {
      this.decoder ??= this.open(record);
      if (!this.decoder) throw new NoRequest();
      this.decoder(record, line, prefix);
    } catch (error) {
      this.skip(line, (error as Error).message, !(error instanceof NoRequest));
      this.isTooNew = error instanceof NewerCaptureError;
    }
  }

  private open(record: JsonObject): Decoder | undefined {
    const format = this.formats.find((format) => format.recognises(record, this.context));
    if (!format) return undefined;
    if (format.hasOtherRecords) this.held = this.held?.filter(({ isHole }) => isHole);
    this.release();
    return format.open(this.context);
  }

  private skip(line: number, reason: string, isHole: boolean): void {
    if (this.isTooNew || (this.lastSkipped?.line === line && this.lastSkipped.reason === reason)) return;
    const skipped: Skipped = { file: this.context.file, line, reason, ...(isHole && { isHole }) };
    this.firstSkipped ??= skipped;
    this.lastSkipped = skipped;
    if (!this.held) this.context.outbox.skip(skipped);
    else if (!this.isHopeless) this.held.push(skipped);
  }

  private release(): void {
    for (const skipped of this.held ?? []) this.context.outbox.skip(skipped);
    this.held = undefined;
  }
}
