import { MAX_DEPTH, MAX_VALUES, TOO_DEEP, TOO_MANY } from './limits';

export const NEWLINE = 0x0a;
export const QUOTE = 0x22;
export const COMMA = 0x2c;
export const BACKSLASH = 0x5c;
export const OPEN_ARRAY = 0x5b;
export const CLOSE_ARRAY = 0x5d;
export const OPEN_OBJECT = 0x7b;
export const CLOSE_OBJECT = 0x7d;
const COLON = 0x3a;

/** The bytes end inside a value. More bytes may complete it. */
export class CutShort extends SyntaxError {}

export function isSpace(byte: number | undefined): boolean {
  return byte === 0x20 || byte === NEWLINE || byte === 0x0d || byte === 0x09;
}

/** A position in JSON text that finds where values end without building them. It does not validate what it passes. */
export class Cursor {
  at = 0;
  private values = 0;

  constructor(readonly bytes: Buffer) {}

  /** Moves to the next byte that is not white space, and returns it. */
  peek(): number {
    while (isSpace(this.bytes[this.at])) this.at++;
    const byte = this.bytes[this.at];
    if (byte === undefined) throw new CutShort();
    return byte;
  }

  take(byte: number): boolean {
    if (this.peek() !== byte) return false;
    this.at++;
    return true;
  }

  /** After a member of an object or array: passes its end, or a comma and tells that another member follows. */
  hasMore(close: number): boolean {
    // Hand-edited files have a comma after the last member too.
    const hadComma = this.take(COMMA);
    if (this.take(close)) return false;
    if (!hadComma) throw new SyntaxError();
    this.countValue();
    return true;
  }

  countValue(): void {
    if (++this.values > MAX_VALUES) throw new RangeError(TOO_MANY);
  }

  /** Passes `"key":` and returns the key. */
  key(): string {
    if (this.peek() !== QUOTE) throw new SyntaxError();
    const key = JSON.parse(this.text(this.value())) as string;
    if (!this.take(COLON)) throw new SyntaxError();
    return key;
  }

  /** Passes one value that lies `depth` levels deep, and returns its bytes. */
  value(depth = 0): Buffer {
    const first = this.peek();
    const start = this.at;
    if (first === QUOTE) this.at = endOfString(this.bytes, start);
    else if (first === OPEN_OBJECT || first === OPEN_ARRAY) this.at = endOfNest(this, MAX_DEPTH - depth);
    else this.at = endOfScalar(this.bytes, start);
    return this.bytes.subarray(start, this.at);
  }

  /** The JSON text of what `value` returned. */
  text(bytes: Buffer): string {
    return bytes.toString();
  }
}

function endOfString(bytes: Buffer, start: number): number {
  for (let i = start + 1, end = bytes.length; i < end; i++) {
    const byte = bytes[i];
    if (byte === QUOTE) return i + 1;
    if (byte === BACKSLASH) i++;
    else if (byte === NEWLINE) throw new SyntaxError();
  }
  throw new CutShort();
}

function endOfNest(cursor: Cursor, maxDepth: number): number {
  const { bytes } = cursor;
  let depth = 0;
  for (let i = cursor.at, end = bytes.length; i < end; i++) {
    const byte = bytes[i];
    if (byte === QUOTE) i = endOfString(bytes, i) - 1;
    else if (byte === COMMA) cursor.countValue();
    else if (byte === OPEN_OBJECT || byte === OPEN_ARRAY) {
      cursor.countValue();
      if (++depth > maxDepth) throw new RangeError(TOO_DEEP);
    } else if ((byte === CLOSE_OBJECT || byte === CLOSE_ARRAY) && --depth === 0) return i + 1;
  }
  throw new CutShort();
}

function endOfScalar(bytes: Buffer, start: number): number {
  for (let i = start, end = bytes.length; i < end; i++) {
    const byte = bytes[i];
    if (byte === COMMA || byte === CLOSE_OBJECT || byte === CLOSE_ARRAY || isSpace(byte)) return i;
  }
  throw new CutShort();
}
