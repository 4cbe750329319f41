import type { Skipped } from '../core/exchange';
import type { JsonObject } from '../core/json';
import { NewerCaptureError } from '../capture/store/format';
import { type Decoder, type FileContext, type Format, NO_REQUEST } from './format';
import { RecordSplitter } from './records';

/** After this many records and no known one, a file that nobody named is given up. */
const MAX_UNKNOWN = 1000;
const LOOKS_LIKE_LOG = /^"?\{[^]*"(request|messages|model|contents)\\?"\s*:/;

/** Turns the bytes of one file into exchanges, in the format that its content shows. */
export class LogFile {
  firstSkipped?: Skipped;

  private readonly splitter: RecordSplitter;
  private decoder?: Decoder;
  /** Skips are held back until the file looks like a log, so that other files in a folder make no noise. */
  private held?: Skipped[] = [];
  private lastSkipped?: Skipped;
  private isTooNew = false;

  constructor(
    private readonly formats: Format[],
    private readonly context: FileContext,
  ) {
    this.splitter = new RecordSplitter(context.parser, {
      record: (record, line) => this.decode(record, line),
      unreadable: (line, reason, start) => {
        if (!this.firstSkipped && LOOKS_LIKE_LOG.test(start)) this.release();
        this.skip(line, reason);
      },
    });
  }

  get isLog(): boolean {
    return this.decoder !== undefined && !this.isTooNew;
  }

  /** Nothing complete has been written to it yet. */
  get isBlank(): boolean {
    return !this.firstSkipped && !this.splitter.hasTitle;
  }

  get isHopeless(): boolean {
    return this.held?.length === MAX_UNKNOWN;
  }

  push(chunk: Buffer): void {
    this.splitter.push(chunk);
  }

  flush(last: boolean): void {
    this.splitter.flush(last);
  }

  private decode(record: JsonObject, line: number): void {
    if (this.isTooNew) return;
    try {
      this.decoder ??= this.open(record);
      if (this.decoder) this.decoder(record, line);
      else this.skip(line, NO_REQUEST);
    } catch (error) {
      this.skip(line, (error as Error).message);
      this.isTooNew = error instanceof NewerCaptureError;
    }
  }

  private open(record: JsonObject): Decoder | undefined {
    const format = this.formats.find((format) => format.recognises(record, this.context));
    if (!format) return undefined;
    if (format.hasOtherRecords) this.held = this.held?.filter(({ reason }) => reason !== NO_REQUEST);
    this.release();
    return format.open(this.context);
  }

  private skip(line: number, reason: string): void {
    if (this.isTooNew || (this.lastSkipped?.line === line && this.lastSkipped.reason === reason)) return;
    const skipped = { file: this.context.file, line, reason };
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
