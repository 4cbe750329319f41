// Reads the rows of an SQLite database, after https://www.sqlite.org/fileformat2.html. Node 20 has no SQLite, and those
// in WebAssembly load a file whole or lock it. This only reads, a page at a time, and sees the write-ahead log.
import { closeSync, existsSync, fstatSync, openSync, readSync } from 'node:fs';
import { isBehindLink } from './links';

export type Value = string | number | null;

/** Gives a column's value. One that is not asked for is not read. */
export type TableRow = (column: string) => Value;

const HEADER_BYTES = 100;
const WAL_HEADER_BYTES = 32;
const FRAME_HEADER_BYTES = 24;
const INTERIOR_PAGE = 5;
const LEAF_PAGE = 13;
/** By serial type, for those that are no text and no blob. */
const FIXED_SIZES = [0, 1, 2, 3, 4, 6, 8, 8, 0, 0, 0, 0];
const SCHEMA = { root: 1, columns: ['type', 'name', 'tbl_name', 'rootpage', 'sql'] };

/** Throws a RangeError on a damaged page, as one is that was read while it was being written. */
export function withDatabase<T>(file: string, use: (database: Database) => T): T {
  const main = openSync(file, 'r');
  let wal: number | undefined;
  try {
    if (existsSync(walOf(file)) && !isBehindLink(walOf(file), file)) wal = openSync(walOf(file), 'r');
    return use(new Database(main, wal));
  } finally {
    closeSync(main);
    if (wal !== undefined) closeSync(wal);
  }
}

export function walOf(file: string): string {
  return `${file}-wal`;
}

export class Database {
  private readonly pageBytes: number;
  private readonly usableBytes: number;
  /** Where the write-ahead log has the newest committed version of a page. */
  private readonly logged = new Map<number, number>();
  private readonly tables = new Map<string, typeof SCHEMA>();

  constructor(
    private readonly main: number,
    private readonly wal: number | undefined,
  ) {
    const header = bytesAt(main, 0, HEADER_BYTES);
    this.pageBytes = header.readUInt16BE(16) === 1 ? 65_536 : header.readUInt16BE(16);
    this.usableBytes = this.pageBytes - header.readUInt8(20);
    if (this.usableBytes < 480) throw new RangeError('no page size');
    if (wal !== undefined) this.readLog(wal);
    for (const row of this.scan(SCHEMA)) {
      if (row('type') !== 'table') continue;
      this.tables.set(String(row('name')), { root: Number(row('rootpage')), columns: columnsOf(String(row('sql'))) });
    }
  }

  /** In the order of insertion. A table that does not exist has none. */
  rows(name: string): Iterable<TableRow> {
    const table = this.tables.get(name);
    return table ? this.scan(table) : [];
  }

  private readLog(wal: number): void {
    const { size } = fstatSync(wal);
    if (size < WAL_HEADER_BYTES) return;
    const salt = bytesAt(wal, 16, 8);
    const frameBytes = FRAME_HEADER_BYTES + this.pageBytes;
    const uncommitted = new Map<number, number>();
    for (let offset = WAL_HEADER_BYTES; offset + frameBytes <= size; offset += frameBytes) {
      const frame = bytesAt(wal, offset, FRAME_HEADER_BYTES);
      // A frame with another salt is left over from before the last checkpoint.
      if (!frame.subarray(8, 16).equals(salt)) break;
      uncommitted.set(frame.readUInt32BE(0), offset + FRAME_HEADER_BYTES);
      const isCommit = frame.readUInt32BE(4) > 0;
      if (!isCommit) continue;
      for (const [page, at] of uncommitted) this.logged.set(page, at);
      uncommitted.clear();
    }
  }

  private page(number: number, visited: Set<number>): Buffer {
    if (number < 1 || visited.has(number)) throw new RangeError('a damaged link between pages');
    visited.add(number);
    const logged = this.logged.get(number);
    if (logged !== undefined && this.wal !== undefined) return bytesAt(this.wal, logged, this.pageBytes);
    return bytesAt(this.main, (number - 1) * this.pageBytes, this.pageBytes);
  }

  private *scan({ root, columns }: typeof SCHEMA): Generator<TableRow> {
    const visited = new Set<number>();
    const waiting = [root];
    for (let number = waiting.pop(); number !== undefined; number = waiting.pop()) {
      const page = this.page(number, visited);
      const start = number === 1 ? HEADER_BYTES : 0;
      const kind = page.readUInt8(start);
      if (kind !== LEAF_PAGE && kind !== INTERIOR_PAGE) throw new RangeError('a page of another kind');
      const pointers = start + (kind === LEAF_PAGE ? 8 : 12);
      const cells = Array.from({ length: page.readUInt16BE(start + 3) }, (_, i) => page.readUInt16BE(pointers + 2 * i));
      if (kind === LEAF_PAGE) for (const cell of cells) yield this.rowAt(page, cell, columns);
      else waiting.push(page.readUInt32BE(start + 8), ...cells.reverse().map((cell) => page.readUInt32BE(cell)));
    }
  }

  private rowAt(page: Buffer, cell: number, columns: string[]): TableRow {
    const size = varintAt(page, cell);
    const start = varintAt(page, size.end).end;
    const localBytes = this.localBytesOf(size.value);
    let payload = page.subarray(start, start + localBytes);
    const upTo = (end: number): Buffer => {
      if (end > payload.length && payload.length < size.value) {
        payload = this.withOverflow(payload, page.readUInt32BE(start + localBytes), size.value);
      }
      return payload;
    };
    return (column) => valueAt(upTo, columns.indexOf(column));
  }

  /** How much of a payload lies in its cell. The rest is on overflow pages. */
  private localBytesOf(payloadBytes: number): number {
    const most = this.usableBytes - 35;
    if (payloadBytes <= most) return payloadBytes;
    const least = Math.floor(((this.usableBytes - 12) * 32) / 255) - 23;
    const filling = least + ((payloadBytes - least) % (this.usableBytes - 4));
    return filling <= most ? filling : least;
  }

  private withOverflow(local: Buffer, firstPage: number, payloadBytes: number): Buffer {
    const parts = [local];
    const visited = new Set<number>();
    let next = firstPage;
    for (let length = local.length; length < payloadBytes; length += this.usableBytes - 4) {
      const page = this.page(next, visited);
      parts.push(page.subarray(4, this.usableBytes));
      next = page.readUInt32BE(0);
    }
    return Buffer.concat(parts, payloadBytes);
  }
}

/** Null for a blob, and for a column that was added after the row was written. */
function valueAt(upTo: (end: number) => Buffer, position: number): Value {
  const headerSize = varintAt(upTo(0), 0);
  const header = upTo(headerSize.value);
  let start = headerSize.value;
  for (let index = 0, at = headerSize.end; at < headerSize.value; index++) {
    const { value: type, end } = varintAt(header, at);
    const length = FIXED_SIZES[type] ?? Math.floor((type - 12) / 2);
    if (index === position) return decode(type, upTo(start + length).subarray(start, start + length));
    start += length;
    at = end;
  }
  return null;
}

function decode(type: number, bytes: Buffer): Value {
  if (type >= 1 && type <= 5) return bytes.readIntBE(0, bytes.length);
  if (type === 6) return Number(bytes.readBigInt64BE());
  if (type === 7) return bytes.readDoubleBE();
  if (type === 8 || type === 9) return type - 8;
  return type >= 13 && type % 2 === 1 ? bytes.toString() : null;
}

/** Seven bits a byte, and all eight of the ninth. */
function varintAt(bytes: Buffer, start: number): { value: number; end: number } {
  let value = 0;
  for (let at = start; at < start + 8; at++) {
    const byte = bytes.readUInt8(at);
    value = value * 128 + (byte % 128);
    if (byte < 128) return { value, end: at + 1 };
  }
  return { value: value * 256 + bytes.readUInt8(start + 8), end: start + 9 };
}

/** The first word of each definition. Those of constraints come last, and do no harm. */
function columnsOf(createTable: string): string[] {
  const definitions = createTable.slice(createTable.indexOf('(') + 1).replace(/'[^']*'|\([^()]*\)/g, '');
  return definitions.split(',').map((definition) => /\w+/.exec(definition)?.[0] ?? '');
}

function bytesAt(handle: number, position: number, length: number): Buffer {
  const bytes = Buffer.allocUnsafe(length);
  if (readSync(handle, bytes, 0, length, position) < length) throw new RangeError('cut short');
  return bytes;
}
