import { isObject, type JsonObject } from '../../core/base/json';
import {
  CLOSE_ARRAY,
  CLOSE_OBJECT,
  COMMA,
  Cursor,
  CutShort,
  isSpace,
  NEWLINE,
  OPEN_ARRAY,
  OPEN_OBJECT,
  QUOTE,
} from '../json/cursor';
import { CALLS, type JsonLayout } from '../json/layouts';
import { MAX_RECORD_BYTES, TOO_LARGE } from '../json/limits';
import type { SharingParser } from '../json/sharing';
import { type Resync, toEndOfElement, toEndOfLine, toOuterBrace } from './resync';
import { EXPORT, GROUP, HAR, Wrappers } from './wrappers';

export interface RecordSink {
  /** `prefix` is what a logger wrote before it on its line. */
  record(record: JsonObject, line: number, prefix?: string): void;
  /** `start` is how the unreadable text begins. */
  unreadable(line: number, reason: string, start: string): void;
}

/** When more bytes will come. */
type More = 'now' | 'later' | 'never';

const PEEK_BYTES = 400;
/** An export that is longer than this is read part by part. */
const MAX_WHOLE_BYTES = 2 * 1024 * 1024;
const CUT_SHORT = 'cut short: the file ends inside this record';
const BOM = Buffer.from('\ufeff');
const RECORD = /^(\{|"\{)/;
const INDENTED = /^\{[ \t\r]*\n/;
/** It may have fields in braces, such as `{user=7}`. */
const LOGGER_PREFIX = /^(?:[^{}"\n]|\{[^{}"\n]*\})+(?=\{\s*")/;
/** Before a second record on a line, as in `request={…} response={…}`. */
const FIELD_NAME = /^\w+[=:] ?(?=\{\s*")/;
/** A whole line of a logger's, with its time and no object. */
const LOGGED_WORDS = /^[^{}\n]{0,40}\d\d:\d\d:\d\d[^{}\n]*\n/;
const MAX_TITLE_LINES = 20;
const REMARK = /^(#|\/\/|```)/;

/**
 * Cuts a stream of bytes into JSON objects, however they are laid out: one a line, indented, in an array, or
 * inside a HAR file or a large export. It holds one record at a time, and reads on after a bad one.
 */
export class RecordSplitter {
  hasTitle = false;
  layout: JsonLayout = CALLS;

  private buffer: Buffer = Buffer.alloc(0);
  private start = 0;
  private end = 0;
  /** An unfinished record is tried again when it has doubled, which keeps a huge one linear. */
  private retryAt = 0;

  private line = 1;
  private indent = 0;
  /** The line on which the last record began. */
  private recordLine = 0;
  private oneALine = false;
  private inArray = false;
  private readonly wrappers = new Wrappers();
  private wasCut = false;
  private resync?: Resync;
  private prefix?: { line: number; text: string };

  constructor(
    private readonly parser: SharingParser,
    private readonly sink: RecordSink,
  ) {}

  /** Whether it holds the start of something that more bytes have to complete. */
  get isWaiting(): boolean {
    return this.start < this.end;
  }

  private get isInList(): boolean {
    return this.wrappers.isOpen ? !this.wrappers.isAtMember : this.inArray;
  }

  push(chunk: Buffer): void {
    if (!this.isWaiting) {
      // The caller fills its chunk again, so what is left of it is copied out.
      this.buffer = chunk;
      this.start = 0;
      this.end = chunk.length;
      this.split('now');
      return this.moveTo(Buffer.allocUnsafe(this.end - this.start));
    }
    if (this.end + chunk.length > this.buffer.length) {
      const needed = this.end - this.start + chunk.length;
      this.moveTo(needed * 2 > this.buffer.length ? Buffer.allocUnsafe(needed * 3) : this.buffer);
    }
    this.end += chunk.copy(this.buffer, this.end);
    if (this.end - this.start >= this.retryAt) this.split('now');
  }

  /** Hands over all that is complete. Unless this is the `last` of the file, an unfinished record waits for more. */
  flush(last: boolean): void {
    this.split(last ? 'never' : 'later');
    if (last && this.wrappers.isOpen && !this.wasCut) this.sink.unreadable(this.line, CUT_SHORT, '{');
    this.moveTo(Buffer.allocUnsafe(this.end - this.start));
  }

  private moveTo(buffer: Buffer): void {
    this.end = this.buffer.copy(buffer, 0, this.start, this.end);
    this.start = 0;
    this.buffer = buffer;
  }

  private split(more: More): void {
    do this.readLines();
    while (this.start < this.end && this.step(this.buffer.subarray(this.start, this.end), more));
    this.retryAt = Math.min((this.end - this.start) * 2, MAX_RECORD_BYTES + 1);
  }

  /** The usual case, with no look at what else a line might be. It stops before any line that is not one record. */
  private readLines(): void {
    if (!this.oneALine || this.inArray || this.resync || this.wrappers.isOpen) return;
    const bytes = this.buffer.subarray(0, this.end);
    while (bytes[this.start] === NEWLINE && bytes[this.start + 1] === OPEN_OBJECT) {
      const end = bytes.indexOf(NEWLINE, this.start + 1);
      if (end < 0 || end - this.start > MAX_WHOLE_BYTES) return;
      let record;
      try {
        record = this.parser.parseLine(bytes.subarray(this.start + 1, end), this.layout);
      } catch {
        return;
      }
      if (!isObject(record) || isObject(record.log)) return;
      this.start = end;
      this.line++;
      this.recordLine = this.line;
      this.sink.record(record, this.line);
    }
  }

  /** Consumes the next thing, or returns false to wait for more bytes. */
  private step(rest: Buffer, more: More): boolean {
    if (this.resync) {
      const end = this.resync(rest);
      if (end >= 0) this.resync = undefined;
      this.advance(end >= 0 ? end : rest.length);
    } else if (!this.passSeparators(rest)) {
      const start = rest.toString('utf8', 0, PEEK_BYTES);
      try {
        this.read(rest.subarray(0, MAX_RECORD_BYTES), start, more);
      } catch (error) {
        const unfinished = error instanceof CutShort;
        if (unfinished && more !== 'never' && rest.length <= MAX_RECORD_BYTES) return false;
        const reason = unfinished && rest.length > MAX_RECORD_BYTES ? TOO_LARGE : reasonOf(error);
        this.wasCut ||= unfinished;
        this.sink.unreadable(this.line, reason, start);
        if (INDENTED.test(start)) this.resync = toOuterBrace(this.indent);
        else this.resync = this.isInList && RECORD.test(start) ? toEndOfElement() : toEndOfLine;
      }
    }
    return true;
  }

  private passSeparators(rest: Buffer): boolean {
    let i = 0;
    for (; i < rest.length; i++) {
      const byte = rest[i];
      if (byte === NEWLINE) this.indent = 0;
      else if (isSpace(byte)) this.indent++;
      else if (byte === CLOSE_ARRAY && this.wrappers.isOpen) this.wrappers.leaveList();
      else if (byte === OPEN_ARRAY || byte === CLOSE_ARRAY) this.inArray = byte === OPEN_ARRAY;
      else if (byte === CLOSE_OBJECT && this.wrappers.isAtMember) this.wrappers.leave();
      else if (byte === BOM[0] && BOM.equals(rest.subarray(i, i + BOM.length))) i += BOM.length - 1;
      else if (byte !== COMMA) break;
    }
    this.advance(i);
    return i > 0;
  }

  private read(rest: Buffer, start: string, more: More): void {
    const isExport = EXPORT.test(start);
    // The one before it was cut short.
    if (isExport) this.wrappers.leaveAll();
    if (this.wrappers.isAtMember) {
      const cursor = new Cursor(rest);
      this.wrappers.passMember(cursor);
      this.advance(cursor.at);
    } else if (HAR.test(start)) {
      this.wrappers.leaveAll();
      this.enter();
    } else if (rest.length > MAX_WHOLE_BYTES && (isExport || (this.wrappers.isOpen && GROUP.test(start)))) {
      try {
        this.readRecord(rest.subarray(0, MAX_WHOLE_BYTES), start, 'now');
      } catch (error) {
        if (!(error instanceof CutShort)) throw error;
        this.enter();
      }
    } else if (RECORD.test(start)) this.readRecord(rest, start, more);
    else this.passText(rest, start, more);
  }

  private enter(): void {
    this.wrappers.enter();
    this.advance(1);
  }

  private readRecord(rest: Buffer, start: string, more: More): void {
    // In JSON Lines a cut line must not swallow the next.
    const isLine = this.oneALine && this.line > this.recordLine && !this.isInList && !INDENTED.test(start);
    const lineEnd = isLine ? rest.indexOf(NEWLINE) : -1;
    if (isLine && lineEnd < 0 && (more === 'now' || rest.length === MAX_RECORD_BYTES)) throw new CutShort();
    const cursor = new Cursor(lineEnd < 0 ? rest : rest.subarray(0, lineEnd));
    let value;
    try {
      value = this.parser.parse(cursor, this.layout);
    } catch (error) {
      throw lineEnd >= 0 && error instanceof CutShort ? new SyntaxError() : error;
    }
    const record = typeof value === 'string' ? this.parser.parseBody(value) : value;
    if (!isObject(record)) throw new SyntaxError();
    const line = this.line;
    if (lineEnd < 0) this.advance(cursor.at);
    else this.start += cursor.at;
    this.oneALine = this.line === line;
    this.recordLine = line;
    this.sink.record(this.wrappers.around(record), line, this.prefix?.line === line ? this.prefix.text : undefined);
  }

  /** A title above the records, a remark between them, or a logger's words before one is no fault. */
  private passText(rest: Buffer, start: string, more: More): void {
    const lineEnd = rest.indexOf(NEWLINE);
    if (lineEnd < 0 && (more !== 'never' || rest.length === MAX_RECORD_BYTES)) throw new CutShort();
    this.inArray = false;
    const isRemark = REMARK.test(start);
    const text = (this.line > this.recordLine ? LOGGER_PREFIX : FIELD_NAME).exec(start)?.[0];
    if (text && !isRemark) {
      this.prefix = { line: this.line, text };
      // Words in another encoding have another length in bytes, but no quote either.
      return this.advance(rest.lastIndexOf(OPEN_OBJECT, rest.indexOf(QUOTE)));
    }
    const isTitle = this.recordLine === 0 && this.line <= MAX_TITLE_LINES && !holdsData(start);
    const isNote = this.recordLine > 0 && LOGGED_WORDS.test(start) && !holdsData(start);
    if (!isTitle && !isRemark && !isNote) throw new SyntaxError();
    this.hasTitle = true;
    this.advance(lineEnd < 0 ? rest.length : lineEnd);
  }

  private advance(length: number): void {
    const passed = this.buffer.subarray(this.start, this.start + length);
    this.start += length;
    for (let i = passed.indexOf(NEWLINE); i >= 0; i = passed.indexOf(NEWLINE, i + 1)) this.line++;
  }
}

/** Whether a line is or was part of a record, and no mere words. */
export function holdsData(line: string): boolean {
  return /^("?\{|.*(["}]\s*[:}\]]|\{.*'(messages|role|model|method|input|contents)': ))/.test(line);
}

function reasonOf(error: unknown): string {
  if (error instanceof CutShort) return CUT_SHORT;
  if (error instanceof SyntaxError) return 'not valid JSON';
  if (error instanceof RangeError) return error.message;
  throw error;
}
