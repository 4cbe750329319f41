import { hash } from 'node:crypto';
import type { Json, JsonObject } from '../../core/base/json';
import { CLOSE_ARRAY, CLOSE_OBJECT, Cursor, CutShort, OPEN_ARRAY, OPEN_OBJECT, QUOTE } from './cursor';
import { MAX_ITEMS, TOO_LONG } from './limits';
import { parseAsLogged } from './parse';
import { QuotedCursor } from './quoted-cursor';

/** Keys whose value comes again in later requests, whole or element by element. */
const REPEATED = new Set([
  ...['tools', 'functions', 'system', 'instructions', 'messages', 'input', 'contents'],
  ...['systemInstruction', 'system_instruction', 'response_format', 'output_config', 'generationConfig'],
]);
/** Keys of the objects that lead from a log record to those. */
const ENVELOPES = new Set([
  'request',
  'response',
  'body',
  'postData',
  'kwargs',
  'toolConfig',
  'config',
  'payload',
  'params',
  'data',
]);
const MAX_ENVELOPES = 6;

const MAX_GUESSES = 4;
const MAX_HELD_BYTES = 48 * 1024 * 1024;

/** A place in a list, with the pieces that lately came next. */
interface Place {
  next: Piece[];
}

interface Piece extends Place {
  value: Json;
  /** Held for recent pieces only, so that guessing costs bounded memory. */
  bytes?: Buffer;
  /** The latest list that ended here. */
  list?: Json[];
}

/**
 * Parses log records so that the same bytes give the same object.
 *
 * Every request repeats its history, so the element after a known one is nearly always the one that followed it last
 * time. Checking that guess is one `memcmp`. Only where it fails is the element scanned and hashed, and only where the
 * hash is new is it parsed.
 */
export class SharingParser {
  private readonly pieces = new Map<string, Piece>();
  private readonly starts = new Map<string, Place>();
  private held: Piece[] = [];
  private heldBytes = 0;

  /**
   * Parses the value at the cursor. A record or a body that is logged as a string of JSON comes as that object.
   * Throws a SyntaxError, or a RangeError past a limit.
   */
  parse(cursor: Cursor, depth = 0, bodyKey?: string): Json {
    const quoted = cursor.peek() === QUOTE && this.quoted(cursor, depth);
    if (quoted) return quoted;
    if (depth >= MAX_ENVELOPES || !cursor.take(OPEN_OBJECT)) return plain(cursor, depth);
    if (cursor.take(CLOSE_OBJECT)) return {};
    const entries: [string, Json][] = [];
    do {
      const key = cursor.key();
      const isEnvelope = ENVELOPES.has(key) || key === bodyKey;
      const inner = key === 'postData' ? 'text' : undefined;
      entries.push([key, isEnvelope ? this.parse(cursor, depth + 1, inner) : this.member(cursor, key, depth + 1)]);
    } while (cursor.hasMore(CLOSE_OBJECT));
    return Object.fromEntries(entries);
  }

  /** Parses a body that was logged as text. Returns undefined unless it is one JSON object. */
  parseBody(text: string): JsonObject | undefined {
    const cursor = new Cursor(Buffer.from(text.trim()));
    try {
      if (cursor.peek() !== OPEN_OBJECT) return undefined;
      const body = this.parse(cursor) as JsonObject;
      return cursor.at === cursor.bytes.length ? body : undefined;
    } catch (error) {
      if (error instanceof SyntaxError) return undefined;
      throw error;
    }
  }

  /** Leaves the cursor where it is unless the string there holds one object, escaped in the usual way. */
  private quoted(cursor: Cursor, depth: number): Json | undefined {
    if (cursor instanceof QuotedCursor) return undefined;
    const inner = new QuotedCursor(cursor.bytes);
    inner.at = cursor.at + 1;
    try {
      if (inner.peek() !== OPEN_OBJECT) return undefined;
      const body = this.parse(inner, depth);
      if (inner.peek() !== QUOTE || inner.bytes[inner.at] !== QUOTE) return undefined;
      cursor.at = inner.at + 1;
      return body;
    } catch (error) {
      if (error instanceof SyntaxError && !(error instanceof CutShort)) return undefined;
      throw error;
    }
  }

  private member(cursor: Cursor, key: string, depth: number): Json {
    if (!REPEATED.has(key)) return plain(cursor, depth);
    const start = this.starts.get(key) ?? { next: [] };
    this.starts.set(key, start);
    return cursor.take(OPEN_ARRAY) ? this.list(cursor, start, depth + 1) : this.piece(cursor, start, depth).value;
  }

  private list(cursor: Cursor, start: Place, depth: number): Json[] {
    if (cursor.take(CLOSE_ARRAY)) return [];
    let last = this.piece(cursor, start, depth);
    const list = [last.value];
    while (cursor.hasMore(CLOSE_ARRAY)) {
      if (list.length === MAX_ITEMS) throw new RangeError(TOO_LONG);
      last = this.piece(cursor, last, depth);
      list.push(last.value);
    }
    // The copy drops the spare capacity that pushing left.
    if (last.list?.length !== list.length || last.list.some((value, i) => value !== list[i])) last.list = list.slice();
    return last.list;
  }

  private piece(cursor: Cursor, after: Place, depth: number): Piece {
    const first = cursor.peek();
    const { bytes: text, at } = cursor;
    for (const guess of after.next) {
      const end = at + (guess.bytes?.length ?? Infinity);
      if (end <= text.length && guess.bytes?.compare(text, at, end) === 0) {
        cursor.at = end;
        return guess;
      }
    }

    const bytes = cursor.value(depth);
    // A number does not mark its own end: as a guess, 1 would match the start of 12.
    if (first !== OPEN_OBJECT && first !== QUOTE) return { value: parseAsLogged(cursor.text(bytes)), next: [] };
    const key = hash('sha256', bytes, 'base64');
    const piece = this.pieces.get(key) ?? { value: parseAsLogged(cursor.text(bytes)), next: [] };
    this.pieces.set(key, piece);
    if (!piece.bytes) this.hold(piece, bytes);
    if (!after.next.includes(piece)) after.next = [piece, ...after.next.slice(0, MAX_GUESSES - 1)];
    return piece;
  }

  private hold(piece: Piece, bytes: Buffer): void {
    if (this.heldBytes > MAX_HELD_BYTES) {
      for (const old of this.held) old.bytes = undefined;
      this.held = [];
      this.heldBytes = 0;
    }
    piece.bytes = Buffer.from(bytes);
    this.held.push(piece);
    this.heldBytes += bytes.length;
  }
}

function plain(cursor: Cursor, depth: number): Json {
  return parseAsLogged(cursor.text(cursor.value(depth)));
}
