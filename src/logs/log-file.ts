import type { JsonObject } from '../core/base/json';
import type { Skipped } from '../core/model/exchange';
import { fieldsOf } from './decoding/fields';
import { type Decoder, type FileContext, type Format, NoRequest, unreadIn } from './decoding/format';
import { countsIn, Unread } from './decoding/unread';
import type { Formats } from './formats';
import { splitDatabase } from './formats/opencode/database';
import { holdsData, type RecordSink, RecordSplitter } from './framing/records';
import { MAX_RECORD_BYTES, TOO_LARGE } from './json/limits';
import { NewerCaptureError } from './store/format';

/** After this many records and no known one, a file that nobody named is given up. */
const MAX_UNKNOWN = 1000;
const PEEK_BYTES = 400;
const HEAD_BYTES = 64 * 1024;
const CASSETTE =
  /^\s*(#.*\s+|---\s+|version: \d+\s+)*((http_)?interactions:\s+- |requests:\s+- (body|headers):|when:\s+(path|method):)/;
const DATABASE = /^SQLite format 3\0/;
const LOOKS_LIKE_LOG = /^"?\{[^]*"(request|messages|model|contents)\\?"\s*:/;

/** Turns the bytes of one file into exchanges, in the format that its content shows. */
export class LogFile {
  firstSkipped?: Skipped;
  /** How a file that is no log so far begins, in Latin-1. */
  head = '';
  /** Its rows are read from the file itself, and not from the bytes that are pushed. */
  isDatabase = false;
  /** It is read in the format that the user named, though that did not know its first record. */
  isForced = false;
  /** Why none of it counts, though a format knew some of its records. */
  refusal?: string;
  /** Where it first holds requests or counts that were not read. */
  firstUnread?: string;

  private readonly context: FileContext;
  private readonly splitter: RecordSplitter;
  private readonly sink: RecordSink;
  /** A cassette in YAML, which is parsed at its end. */
  private yaml?: Buffer[];
  private size = 0;
  private format?: Format;
  private decoder?: Decoder;
  private finish?: () => void;
  /** Skips are held back until the file looks like a log, so that other files in a folder make no noise. */
  private held?: Skipped[] = [];
  private lastSkipped?: Skipped;
  private isTooNew = false;
  /** The records that hold requests or counts which were not read. */
  private unreadRecords = 0;
  /** The first counts that were seen while no turn had any. */
  private firstCounts?: string;

  constructor(
    private readonly formats: Formats,
    private readonly isNamed: boolean,
    context: Omit<FileContext, 'expect' | 'atEnd' | 'isChosen'>,
  ) {
    this.context = {
      ...context,
      isChosen: formats.chosen !== undefined,
      expect: (layout) => {
        this.splitter.layout = layout;
      },
      atEnd: (finish) => {
        this.finish = finish;
      },
    };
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
    return this.decoder !== undefined && !this.isTooNew && !this.refusal;
  }

  /** Nothing complete has been written to it yet. */
  get isBlank(): boolean {
    return !this.firstSkipped && !this.splitter.hasTitle;
  }

  /** It cannot be read on from the middle. */
  get isReadWhole(): boolean {
    return this.yaml !== undefined || this.isDatabase || this.refusal !== undefined;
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
    if (this.size === 0) {
      const start = chunk.toString('utf8', 0, PEEK_BYTES);
      if (CASSETTE.test(start)) this.yaml = [];
      this.isDatabase = DATABASE.test(start);
    }
    this.size += chunk.length;
    if (this.yaml && this.size <= MAX_RECORD_BYTES) this.yaml.push(Buffer.from(chunk));
    if (!this.yaml && !this.isDatabase) this.splitter.push(chunk);
    if (!this.decoder) this.head += chunk.toString('latin1', 0, Math.max(0, HEAD_BYTES - this.head.length));
  }

  async flush(last: boolean): Promise<void> {
    if (this.yaml) await this.readCassette(Buffer.concat(this.yaml.splice(0)));
    else if (this.isDatabase) this.readDatabase();
    else this.splitter.flush(last);
    if (last) this.finish?.();
  }

  /** To be called once every format has handed over its turns. */
  judge(): void {
    this.refusal ??= this.misreading();
  }

  private async readCassette(bytes: Buffer): Promise<void> {
    const { splitCassette } = await import('./framing/yaml');
    try {
      if (this.size > MAX_RECORD_BYTES) throw new RangeError(TOO_LARGE);
      splitCassette(bytes.toString(), this.sink);
    } catch (error) {
      this.release();
      this.skip(1, (error as Error).message, true);
    }
  }

  private readDatabase(): void {
    try {
      splitDatabase(this.context.file, (record) => this.decode(record, 1));
    } catch (error) {
      if (!(error instanceof RangeError)) throw error;
      this.skip(1, 'the database is damaged, or was being written', true);
    }
  }

  /** A few turns out of a file that holds more, or turns without the bills that it holds, would mislead. */
  private misreading(): string | undefined {
    const { file, outbox } = this.context;
    const { chosen } = this.formats;
    if (!this.format) return undefined;
    const { turns, billed } = outbox.tallyOf(file);
    const lostCounts = billed ? undefined : this.firstCounts;
    if (!chosen) return lostCounts ?? (this.unreadRecords > turns ? this.firstUnread : undefined);
    // The user has overruled that guess, so the turns that were read stand.
    if (lostCounts && !this.firstUnread) this.skip(1, lostCounts, true);
    return undefined;
  }

  private decode(record: JsonObject, line: number, prefix?: string): void {
    if (this.isTooNew) return;
    try {
      this.decoder ??= this.open(record);
      if (!this.decoder) throw new NoRequest();
      this.decoder(record, line, prefix);
    } catch (thrown) {
      const error = unreadIn(record, thrown as Error);
      if (error instanceof Unread) {
        this.unreadRecords++;
        this.firstUnread ??= `line ${line} ${error.message}; its fields are ${fieldsOf(record)}`;
      }
      this.skip(line, error.message, !(error instanceof NoRequest));
      this.isTooNew = error instanceof NewerCaptureError;
    }
    this.noteCounts(record, line);
  }

  private noteCounts(record: JsonObject, line: number): void {
    const { file, outbox } = this.context;
    if (!this.format?.holdsWholeCalls || this.firstCounts || outbox.tallyOf(file).billed) return;
    const counts = countsIn(record);
    if (counts) this.firstCounts = `line ${line} ${new Unread(counts).message}`;
  }

  private open(record: JsonObject): Decoder | undefined {
    const { all, chosen } = this.formats;
    this.format = all.find((format) => format.recognises(record, this.context));
    this.isForced = !this.format && this.isNamed && chosen !== undefined;
    if (this.isForced) this.format = chosen?.format;
    if (!this.format) return undefined;
    if (this.format.hasOtherRecords) this.held = this.held?.filter(({ isHole }) => isHole);
    this.release();
    return this.format.open(this.context);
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
