import { BACKSLASH, CLOSE_ARRAY, CLOSE_OBJECT, isSpace, NEWLINE, OPEN_ARRAY, OPEN_OBJECT, QUOTE } from '../json/cursor';

/**
 * Finds the end of a record that cannot be parsed, without holding it. It is given the record's bytes piece by piece,
 * and returns the offset at which to read on, or -1 if the record goes on.
 */
export type Resync = (bytes: Buffer) => number;

export const toEndOfLine: Resync = (bytes) => bytes.indexOf(NEWLINE);

/** For an indented record: up to a brace at its own indentation, which closes it or opens the next. */
export function toOuterBrace(recordIndent: number): Resync {
  let indent = Infinity;
  return (bytes) => {
    for (let i = 0; i < bytes.length; i++) {
      const byte = bytes[i];
      if (byte === NEWLINE) indent = 0;
      else if (isSpace(byte)) indent++;
      else if (indent <= recordIndent && byte === OPEN_OBJECT) return i;
      else if (indent <= recordIndent && byte === CLOSE_OBJECT) return i + 1;
      else indent = Infinity;
    }
    return -1;
  };
}

/** For an element of an array that may share its line with others: up to its closing bracket, within the line. */
export function toEndOfElement(): Resync {
  let depth = 0;
  let inString = false;
  let escaped = false;
  return (bytes) => {
    for (let i = 0; i < bytes.length; i++) {
      const byte = bytes[i];
      if (byte === NEWLINE) return i;
      if (escaped) escaped = false;
      else if (byte === QUOTE) inString = !inString;
      else if (inString) escaped = byte === BACKSLASH;
      else if (byte === OPEN_OBJECT || byte === OPEN_ARRAY) depth++;
      else if (byte === CLOSE_OBJECT || byte === CLOSE_ARRAY) depth--;
      if (depth <= 0 && !inString) return i + 1;
    }
    return -1;
  };
}
