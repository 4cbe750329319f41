import type { Exchange, Skipped } from '../../core/exchange';
import { isObject, type JsonObject } from '../../core/json';
import type { Decoder, FileContext } from './format';
import { FORMATS } from './formats';
import { RecordSplitter } from './records';
import type { SharingParser } from './sharing';

export interface FileSink {
  exchange(exchange: Exchange): void;
  skipped(skipped: Skipped): void;
}

/** A file with this many records and no known one is no log. */
const MAX_UNKNOWN = 1000;
const LOOKS_LIKE_LOG = /^\W*\{[^]*(request|messages|model|contents)\\?"\s*:/;

/** Turns the bytes of one file into exchanges, in the format that its content shows. */
export class LogFile {
  /** Why records were unreadable while the format was not known yet. They count only if the file is a log. */
  readonly early: Skipped[] = [];
  /** The file starts like a log, but no record of it could be read so far. */
  isDamaged = false;

  private readonly splitter: RecordSplitter;
  private readonly context: FileContext;
  private decoder?: Decoder;
  private readonly decoded: Exchange[] = [];

  constructor(
    private readonly file: string,
    parser: SharingParser,
    private readonly sink: FileSink,
  ) {
    this.context = {
      file,
      emit: (exchange) => this.decoded.push(exchange),
      body: (value) => (typeof value === 'string' ? parser.parseBody(value) : isObject(value) ? value : undefined),
    };
    this.splitter = new RecordSplitter(parser, {
      record: (record, line) => this.decode(record, line),
      unreadable: (line, reason, start) => {
        this.isDamaged ||= this.early.length === 0 && LOOKS_LIKE_LOG.test(start);
        this.skip(line, reason);
      },
    });
  }

  get isLog(): boolean {
    return this.decoder !== undefined;
  }

  get isHopeless(): boolean {
    return !this.isLog && this.early.length >= MAX_UNKNOWN;
  }

  push(chunk: Buffer): void {
    this.splitter.push(chunk);
    this.handOver();
  }

  flush(last: boolean): void {
    this.splitter.flush(last);
    this.decoder?.flush?.();
    this.handOver();
  }

  private decode(record: JsonObject, line: number): void {
    try {
      this.decoder ??= FORMATS.find((format) => format.recognises(record, this.context))?.open(this.context);
      if (!this.decoder) throw new Error('no request body');
      for (const skipped of this.early.splice(0)) this.sink.skipped(skipped);
      this.decoder.record(record, line);
    } catch (error) {
      this.skip(line, (error as Error).message);
    }
  }

  private skip(line: number, reason: string): void {
    const skipped = { file: this.file, line, reason };
    if (this.isLog) this.sink.skipped(skipped);
    else if (!this.isHopeless) this.early.push(skipped);
  }

  /** Apart from decoding, so that a fault in the sink is not taken for a bad record. */
  private handOver(): void {
    for (const exchange of this.decoded.splice(0)) this.sink.exchange(exchange);
  }
}
