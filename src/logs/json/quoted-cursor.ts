import {
  BACKSLASH,
  CLOSE_ARRAY,
  CLOSE_OBJECT,
  COMMA,
  Cursor,
  CutShort,
  NEWLINE,
  OPEN_ARRAY,
  OPEN_OBJECT,
  QUOTE,
} from './cursor';
import { MAX_DEPTH, TOO_DEEP } from './limits';

const SPACE = 0x20;
const ESCAPED_SPACES = new Set<number | undefined>(Buffer.from('nrt'));

/**
 * A cursor in JSON text that lies inside a JSON string, as a HAR file holds a body. It reads the escaped bytes where
 * they are, so that repeated history can be matched without decoding it first.
 */
export class QuotedCursor extends Cursor {
  override peek(): number {
    for (;;) {
      const byte = this.bytes[this.at];
      const next = this.bytes[this.at + 1];
      if (byte === undefined || (byte === BACKSLASH && next === undefined)) throw new CutShort();
      if (byte === SPACE) this.at++;
      else if (byte === BACKSLASH && ESCAPED_SPACES.has(next)) this.at += 2;
      else return byte === BACKSLASH && next === QUOTE ? QUOTE : byte;
    }
  }

  /** Here a plain quote ends the whole text. */
  override word(): undefined {
    return undefined;
  }

  override value(depth = 0): Buffer {
    this.peek();
    const start = this.at;
    this.at = endOfValue(this, MAX_DEPTH - depth);
    return this.bytes.subarray(start, this.at);
  }

  override text(bytes: Buffer): string {
    return JSON.parse(`"${bytes.toString()}"`) as string;
  }
}

function endOfValue(cursor: Cursor, maxDepth: number): number {
  const { bytes } = cursor;
  let depth = 0;
  let inString = false;
  let escaped = false;
  for (let i = cursor.at, end = bytes.length; i < end; i++) {
    let byte = bytes[i];
    if (byte === QUOTE || byte === NEWLINE) throw new SyntaxError();
    // Of the escapes, only those of a quote and a backslash bear on structure, and they end in that very byte.
    if (byte === BACKSLASH) {
      i++;
      byte = bytes[i];
    }
    if (escaped) escaped = false;
    else if (byte === QUOTE) {
      inString = !inString;
      if (!inString && depth === 0) return i + 1;
    } else if (inString) escaped = byte === BACKSLASH;
    else if (byte === OPEN_OBJECT || byte === OPEN_ARRAY) {
      cursor.countValue();
      depth++;
      if (depth > maxDepth) throw new RangeError(TOO_DEEP);
    } else if (byte === CLOSE_OBJECT || byte === CLOSE_ARRAY) {
      if (depth === 0) return i;
      depth--;
      if (depth === 0) return i + 1;
    } else if (byte === COMMA) {
      if (depth === 0) return i;
      cursor.countValue();
    }
  }
  throw new CutShort();
}
