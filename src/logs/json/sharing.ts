import { hash } from 'node:crypto';
import { asString, type Json, type JsonObject } from '../../core/base/json';
import { isSameList } from '../../core/base/memoise';
import { CLOSE_ARRAY, CLOSE_OBJECT, Cursor, CutShort, isSpace, OPEN_ARRAY, OPEN_OBJECT, QUOTE } from './cursor';
import { HeldBytes } from './held-bytes';
import { Interner } from './interner';
import { CALLS, type JsonLayout, ROWS, type Rule, TRACES } from './layouts';
import { MAX_ITEMS, MAX_VALUES, TOO_LONG } from './limits';
import { parseAsLogged, parseInOrder } from './parse';
import { QuotedCursor } from './quoted-cursor';

/**
 * The depths to which a layout's `envelope` and `nest` rules are followed. What lies deeper is parsed without sharing.
 */
const MAX_ENVELOPES = 6;
const MAX_NESTS = 16;

/** How many successors of a list element are remembered. */
const MAX_GUESSES = 4;
/** So many bytes at the start of an element are hashed to one of the `SLOTS` of `byOpening`. */
const OPENING_BYTES = 96;
const SLOTS = 2 ** 14;

const NO_GUESSES: SharedValue[] = [];

/** A place in a list, with the pieces that lately came next. */
interface Place {
  next: SharedValue[];
}

interface SharedValue extends Place {
  value: Json;
  /** Where its bytes are held, if they still are, and how many they are. */
  position: number;
  length: number;
  /** The latest list that ended here. */
  list: Json[] | undefined;
}

/**
 * Parses log records so that the same bytes give the same object.
 *
 * Every request repeats its history, so the element after a known one is nearly always the one that followed it last
 * time. Checking that guess is one `memcmp`. Only where it fails is the element scanned and hashed, and only where the
 * hash is new is it parsed.
 */
export class SharingParser {
  private readonly pieces = new Map<string, SharedValue>();
  /** The last piece that opened with certain bytes: the guess for an element that has moved. */
  private readonly byOpening = new Array<SharedValue | undefined>(SLOTS);
  private readonly starts = new Map<string, Place>();
  private readonly interner = new Interner();
  private readonly held = new HeldBytes();

  /**
   * Parses the record at the cursor. A record or a body that is logged as a string of JSON comes as that object.
   * Throws a SyntaxError, or a RangeError past a limit.
   */
  parse(cursor: Cursor, layout = CALLS): Json {
    return this.envelope(cursor, layout, 0);
  }

  /** Parses bytes that hold one record and nothing else. */
  parseLine(bytes: Buffer, layout: JsonLayout): Json {
    // So few bytes cannot hold too many values.
    if (layout === ROWS && bytes.length <= MAX_VALUES) return parseInOrder(bytes.toString());
    const cursor = new Cursor(bytes);
    const record = this.parse(cursor, layout);
    while (isSpace(bytes[cursor.at])) cursor.at++;
    if (cursor.at < bytes.length) throw new SyntaxError();
    return record;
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

  /** For a value that was put together, and not parsed: the same object for the same content. */
  share<T extends Json>(value: T): T {
    return this.interner.intern(value);
  }

  private envelope(cursor: Cursor, layout: JsonLayout, depth: number, bodyKey?: string): Json {
    const first = cursor.peek();
    if (first === OPEN_OBJECT && depth < MAX_ENVELOPES) return this.object(cursor, layout, depth, bodyKey);
    const inner = quotedIn(cursor, OPEN_OBJECT);
    return (inner && unquoted(cursor, inner, () => this.envelope(inner, layout, depth))) ?? plain(cursor, depth);
  }

  /** `name` is that of the attribute whose value this object wraps, as OTLP does to state its type. */
  private object(cursor: Cursor, layout: JsonLayout, depth: number, bodyKey?: string, name?: string): JsonObject {
    cursor.take(OPEN_OBJECT);
    const object: JsonObject = {};
    if (cursor.take(CLOSE_OBJECT)) return object;
    do {
      const key = cursor.key();
      const attribute = layout === TRACES && key === 'value' ? asString(object.key) : undefined;
      const ruleKey = attribute ?? name ?? key;
      const value =
        attribute !== undefined && name === undefined && cursor.peek() === OPEN_OBJECT
          ? this.object(cursor, layout, depth + 1, undefined, attribute)
          : this.member(cursor, ruleKey, key === bodyKey ? 'envelope' : layout(ruleKey), layout, depth + 1);
      if (key === '__proto__') Object.defineProperty(object, key, { value, enumerable: true, configurable: true });
      else object[key] = value;
    } while (cursor.hasMore(CLOSE_OBJECT));
    return object;
  }

  private member(cursor: Cursor, key: string, rule: Rule | undefined, layout: JsonLayout, depth: number): Json {
    if (rule === undefined || depth > MAX_NESTS) return plain(cursor, depth);
    // HAR holds a request's body in `postData.text`.
    if (rule === 'envelope') return this.envelope(cursor, layout, depth, key === 'postData' ? 'text' : undefined);
    if (rule === 'nest') return this.nest(cursor, layout, depth);
    let start = this.starts.get(key);
    if (!start) {
      start = { next: [] };
      this.starts.set(key, start);
    }
    if (cursor.take(OPEN_ARRAY)) return this.list(cursor, start, depth + 1);
    if (rule === 'repeated') return cursor.word() ?? this.piece(cursor, start, depth).value;
    const inner = quotedIn(cursor, OPEN_ARRAY);
    const list = inner && unquoted(cursor, inner, () => this.member(inner, key, rule, layout, depth));
    return list ?? (rule === 'input' ? this.envelope(cursor, CALLS, 1) : plain(cursor, depth));
  }

  private nest(cursor: Cursor, layout: JsonLayout, depth: number): Json {
    if (depth > MAX_NESTS) return plain(cursor, depth);
    if (cursor.peek() === OPEN_OBJECT) return this.object(cursor, layout, depth);
    if (!cursor.take(OPEN_ARRAY)) return plain(cursor, depth);
    const items: Json[] = [];
    if (cursor.take(CLOSE_ARRAY)) return items;
    do items.push(this.nest(cursor, layout, depth + 1));
    while (cursor.hasMore(CLOSE_ARRAY));
    return items;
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
    if (!last.list || !isSameList(last.list, list)) last.list = list.slice();
    return last.list;
  }

  private piece(cursor: Cursor, after: Place, depth: number): SharedValue {
    const first = cursor.peek();
    for (const guess of after.next) if (this.skipIfNext(cursor, guess)) return guess;
    const slot = slotOf(cursor);
    const alike = this.byOpening[slot];
    if (alike && this.skipIfNext(cursor, alike)) return rememberNext(after, alike);

    // LangChain puts the messages of each prompt in a list of their own.
    if (depth <= MAX_NESTS && cursor.take(OPEN_ARRAY)) return newPiece(this.list(cursor, after, depth + 1));
    const bytes = cursor.value(depth);
    // A number does not mark its own end: as a guess, 1 would match the start of 12.
    if (first !== OPEN_OBJECT && first !== QUOTE) return newPiece(parseAsLogged(cursor.text(bytes)));
    const key = hash('sha256', bytes, 'base64');
    let piece = this.pieces.get(key);
    if (!piece) {
      piece = newPiece(parseAsLogged(cursor.text(bytes)), bytes.length);
      this.pieces.set(key, piece);
    }
    if (!this.held.has(piece.position)) piece.position = this.held.add(bytes, piece.position >= 0);
    this.byOpening[slot] = piece;
    return rememberNext(after, piece);
  }

  /** Moves the cursor past the piece, if its bytes are what comes next. */
  private skipIfNext(cursor: Cursor, { position, length }: SharedValue): boolean {
    if (!this.held.matches(position, length, cursor.bytes, cursor.at)) return false;
    cursor.at += length;
    return true;
  }
}

function newPiece(value: Json, length = 0): SharedValue {
  return { value, next: NO_GUESSES, position: -1, length, list: undefined };
}

function slotOf({ bytes, at }: Cursor): number {
  const end = Math.min(at + OPENING_BYTES, bytes.length);
  let slot = 0;
  for (let i = at; i < end; i++) slot = (slot * 31 + (bytes[i] ?? 0)) & (SLOTS - 1);
  return slot;
}

/** Remembers that `piece` came after this place, as the first guess for next time. */
function rememberNext(after: Place, piece: SharedValue): SharedValue {
  if (after.next === NO_GUESSES) after.next = [piece];
  else if (!after.next.includes(piece)) after.next = [piece, ...after.next.slice(0, MAX_GUESSES - 1)];
  return piece;
}

/** Parses a value without sharing. Short strings and whole numbers have a quick path. */
function plain(cursor: Cursor, depth: number): Json {
  cursor.peek();
  return cursor.word() ?? cursor.count() ?? parseAsLogged(cursor.text(cursor.value(depth)));
}

/** A cursor inside the string at `cursor`, if its text opens with that bracket. */
function quotedIn(cursor: Cursor, bracket: number): Cursor | undefined {
  if (cursor instanceof QuotedCursor || cursor.peek() !== QUOTE) return undefined;
  const inner = new QuotedCursor(cursor.bytes);
  inner.at = cursor.at + 1;
  return inner.peek() === bracket ? inner : undefined;
}

/** Leaves `cursor` where it is unless its string holds just the one value, escaped in the usual way. */
function unquoted(cursor: Cursor, inner: Cursor, parse: () => Json): Json | undefined {
  try {
    const value = parse();
    if (inner.peek() !== QUOTE || inner.bytes[inner.at] !== QUOTE) return undefined;
    cursor.at = inner.at + 1;
    return value;
  } catch (error) {
    if (error instanceof SyntaxError && !(error instanceof CutShort)) return undefined;
    throw error;
  }
}
