import { MAX_DEPTH, MAX_VALUES, TOO_DEEP, TOO_MANY } from './limits';

export const NEWLINE = 0x0a;
export const QUOTE = 0x22;
export const COMMA = 0x2c;
export const BACKSLASH = 0x5c;
export const OPEN_ARRAY = 0x5b;
export const CLOSE_ARRAY = 0x5d;
export const OPEN_OBJECT = 0x7b;
export const CLOSE_OBJECT = 0x7d;
const SPACE = 0x20;
const COLON = 0x3a;
const ZERO = 0x30;

/** Keys and short values come again and again, and looking one up costs less than making a string. */
const MAX_WORD = 64;
const words = new Array<string>(4096).fill('');
/** After so many bytes with no quote, a native search for the next one beats a loop. */
const LONG_RUN = 128;

/** The bytes end inside a value. More bytes may complete it. */
export class CutShort extends SyntaxError {}

export function isSpace(byte: number | undefined): boolean {
  return byte === SPACE || byte === NEWLINE || byte === 0x0d || byte === 0x09;
}

/** A position in JSON text that finds where values end without building them. It does not validate what it passes. */
export class Cursor {
  at = 0;
  private values = 0;
  private lineEnd = -1;

  constructor(readonly bytes: Buffer) {}

  /** Moves to the next byte that is not white space, and returns it. */
  peek(): number {
    for (; this.at < this.bytes.length; this.at++) {
      const byte = this.bytes[this.at] as number;
      if (byte > SPACE || !isSpace(byte)) return byte;
    }
    throw new CutShort();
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
    this.values++;
    if (this.values > MAX_VALUES) throw new RangeError(TOO_MANY);
  }

  /** Passes `"key":` and returns the key. */
  key(): string {
    if (this.peek() !== QUOTE) throw new SyntaxError();
    const key = this.word() ?? (JSON.parse(this.text(this.value())) as string);
    if (!this.take(COLON)) throw new SyntaxError();
    return key;
  }

  /** Passes a short string of plain ASCII, and returns it. At anything else it stays. */
  word(): string | undefined {
    const { bytes } = this;
    if (bytes[this.at] !== QUOTE) return undefined;
    const start = this.at + 1;
    let end = start;
    let slot = 0;
    for (; bytes[end] !== QUOTE; end++) {
      const byte = bytes[end] ?? 0;
      if (byte < SPACE || byte > 0x7e || byte === BACKSLASH || end - start === MAX_WORD) return undefined;
      slot = (slot * 31 + byte) & (words.length - 1);
    }
    this.at = end + 1;
    const known = words[slot] ?? '';
    let same = 0;
    while (same < known.length && known.charCodeAt(same) === bytes[start + same]) same++;
    if (same === known.length && same === end - start) return known;
    const word = bytes.toString('latin1', start, end);
    words[slot] = word;
    return word;
  }

  /** Passes a whole number before a comma or a brace, and returns it. At anything else it stays. */
  count(): number | undefined {
    const { bytes, at } = this;
    let end = at;
    let count = 0;
    for (; end < bytes.length; end++) {
      const digit = (bytes[end] ?? 0) - ZERO;
      if (digit < 0 || digit > 9) break;
      count = count * 10 + digit;
    }
    const isPlain = end > at && end - at <= 15 && (bytes[at] !== ZERO || end === at + 1);
    if (!isPlain || (bytes[end] !== COMMA && bytes[end] !== CLOSE_OBJECT)) return undefined;
    this.at = end;
    return count;
  }

  /** Passes one value that lies `depth` levels deep, and returns its bytes. */
  value(depth = 0): Buffer {
    const first = this.peek();
    const start = this.at;
    if (first === QUOTE) this.at = this.endOfString(start);
    else if (first === OPEN_OBJECT || first === OPEN_ARRAY) this.at = this.endOfNest(MAX_DEPTH - depth);
    else this.at = endOfScalar(this.bytes, start);
    return this.bytes.subarray(start, this.at);
  }

  /** The JSON text of what `value` returned. */
  text(bytes: Buffer): string {
    return bytes.toString();
  }

  private endOfString(start: number): number {
    const { bytes } = this;
    let lastQuote = start;
    for (let i = start + 1, end = bytes.length; i < end; i++) {
      const byte = bytes[i];
      if (byte === QUOTE) return i + 1;
      if (byte === NEWLINE) throw new SyntaxError();
      if (byte === BACKSLASH) {
        i++;
        if (bytes[i] === QUOTE) lastQuote = i;
      } else if (i - lastQuote > LONG_RUN) {
        lastQuote = this.nextStop(i);
        i = lastQuote - 1;
        // The loop goes on at the backslashes before it, to tell whether they escape it.
        while (bytes[i] === BACKSLASH) i--;
      }
    }
    throw new CutShort();
  }

  /** The next quote or line break, or else the end. */
  private nextStop(from: number): number {
    const find = (byte: number): number => {
      const found = this.bytes.indexOf(byte, from);
      return found < 0 ? this.bytes.length : found;
    };
    if (this.lineEnd < from) this.lineEnd = find(NEWLINE);
    return Math.min(this.lineEnd, find(QUOTE));
  }

  private endOfNest(maxDepth: number): number {
    const { bytes } = this;
    let depth = 0;
    for (let i = this.at, end = bytes.length; i < end; i++) {
      const byte = bytes[i];
      if (byte === QUOTE) i = this.endOfString(i) - 1;
      else if (byte === COMMA) this.countValue();
      else if (byte === OPEN_OBJECT || byte === OPEN_ARRAY) {
        this.countValue();
        depth++;
        if (depth > maxDepth) throw new RangeError(TOO_DEEP);
      } else if (byte === CLOSE_OBJECT || byte === CLOSE_ARRAY) {
        depth--;
        if (depth === 0) return i + 1;
      }
    }
    throw new CutShort();
  }
}

function endOfScalar(bytes: Buffer, start: number): number {
  for (let i = start, end = bytes.length; i < end; i++) {
    const byte = bytes[i];
    if (byte === COMMA || byte === CLOSE_OBJECT || byte === CLOSE_ARRAY || isSpace(byte)) return i;
  }
  throw new CutShort();
}
