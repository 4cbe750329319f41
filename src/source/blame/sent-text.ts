// Compares one piece of fixed text with the text that was sent.
import type { TextChange } from '../../core/model/evidence';
import { hasWord } from '../syntax/words';
import { squeeze } from './passages';

/** How well a piece fits on one side of the value. */
export interface Fit {
  /** How many characters fit. */
  length: number;
  /** No character of the piece differs from what was sent. */
  isWhole: boolean;
  /** The characters between the piece and the value. */
  distance: number;
  /** No word stands between the piece and the value. */
  isBeside: boolean;
}

/** A part of a piece. */
interface Stretch {
  start: number;
  length: number;
}

/** The fewest characters by which a whole piece can fit. `MIN_PART` is the same for a part of one. */
export const MIN_PIECE = 3;
export const MIN_PART = 16;
/** Evidence has at most this much on a side. */
export const CONTEXT = 400;
/** The words of a date or a time, which are part of the value even where they did not change. */
const CALENDAR =
  /(Mon|Tues?|Wed(nes)?|Thu(rs)?|Fri|Sat(ur)?|Sun)(day)?|Jan(uary)?|Feb(ruary)?|Mar(ch)?|Apr(il)?|May|June?|July?|Aug(ust)?|Sep(tember)?|Oct(ober)?|(Nov|Dec)(ember)?|UTC|GMT/g;
const LONGEST_VALUE = 20_000;
/** A longer change counts as this long, where a piece has to make up most of it. */
const LONGEST_CHANGE = 200;
/** Fewer characters than this may fit by chance. */
const MIN_DISTINCTIVE = 8;
/** A piece that runs from the fixed text into the change is credited with so many more characters. */
const OVERLAP_BONUS = 24;
const PROBE_LENGTH = 80;
/** It has punctuation as a label or a tag does, a capital, or a script beyond Latin-1. */
const LOOKS_LIKE_LABEL = /[:<>#=[\]\p{Lu}]|[^\0-\xff]/u;
const NEAR_LABEL = 30;
const SHORTEST_FIT = { farLabel: 6, adjacentText: 6, otherText: 12 };

/** The two versions of the text, squeezed. */
export class SentText {
  readonly changedLength: number;
  private readonly left: string;
  private readonly reversedLeft: string;
  private readonly right: string;
  private readonly values: string[];

  constructor({ left, before, after, right }: TextChange) {
    this.left = squeeze(left);
    this.right = squeeze(right);
    this.reversedLeft = reversed(this.left);
    this.values = [after, before].map((value) => squeeze(value.slice(0, LONGEST_VALUE))).filter(Boolean);
    this.changedLength = Math.min(LONGEST_CHANGE, ...this.values.map(({ length }) => length));
  }

  fitLeft(piece: string): Fit | undefined {
    if (!this.left.includes(piece.slice(-MIN_PIECE))) return undefined;
    const found = fit(reversed(piece.slice(-CONTEXT)), this.reversedLeft);
    return found && { ...found, isBeside: !hasProse(this.left.slice(this.left.length - found.distance)) };
  }

  fitRight(piece: string): Fit | undefined {
    const found = fit(piece.slice(0, CONTEXT), this.right);
    return found && { ...found, isBeside: !hasProse(this.right.slice(0, found.distance)) };
  }

  /** The part of a piece that lies in the changed text, or holds it together with its surroundings. */
  fitChanged(piece: string): Stretch | undefined {
    for (const value of this.values) {
      if (piece.length >= MIN_DISTINCTIVE && value.includes(piece)) return { start: 0, length: piece.length };
      const stretch = this.overlapWith(value, piece) ?? this.startInside(value, piece);
      if (stretch) return stretch;
    }
    return undefined;
  }

  /** For a piece that was sent whole, and runs from the unchanged text into the changed value. */
  private overlapWith(value: string, piece: string): Stretch | undefined {
    const valueStart = this.left.length;
    const at = (this.left + value + this.right).indexOf(piece, Math.max(0, valueStart - piece.length + 1));
    const overlap = Math.min(at + piece.length, valueStart + value.length) - Math.max(at, valueStart);
    if (at < 0 || overlap < Math.min(value.length, MIN_DISTINCTIVE)) return undefined;
    return { start: Math.max(0, valueStart - at), length: Math.min(piece.length, overlap + OVERLAP_BONUS) };
  }

  /** For a piece that holds the start of the changed value. A short value counts only with the text around it. */
  private startInside(value: string, piece: string): Stretch | undefined {
    const isShort = value.length < 2 * MIN_PART;
    const lead = isShort ? this.left.slice(-MIN_PART) : '';
    const tail = isShort ? this.right.slice(0, MIN_PART) : '';
    const probe = lead + value.slice(0, PROBE_LENGTH) + tail;
    if (probe.length < MIN_PART || !piece.includes(probe)) return undefined;
    const start = piece.indexOf(probe) + lead.length;
    return { start, length: Math.min(probe.length, piece.length - start) };
  }
}

/**
 * The nearest place where a piece starts in the text that follows a value, or else the longest start of it. Both may be
 * mirrored, for the text before a value.
 */
function fit(piece: string, side: string): Omit<Fit, 'isBeside'> | undefined {
  if (piece.length < MIN_PIECE) return undefined;
  const start = piece.slice(0, MIN_PIECE);
  let part: Omit<Fit, 'isBeside'> | undefined;
  for (let distance = side.indexOf(start); distance >= 0; distance = side.indexOf(start, distance + 1)) {
    let length = MIN_PIECE;
    while (length < piece.length && piece[length] === side[distance + length]) length++;
    const isWhole = length === piece.length || (distance + length === side.length && length >= MIN_DISTINCTIVE);
    const isLabel = LOOKS_LIKE_LABEL.test(piece) || side[distance - 1] === '>';
    if (isWhole && length >= shortestFit(isLabel, distance)) return { length, distance, isWhole };
    if (!isWhole && length >= MIN_PART && length > (part?.length ?? 0)) part = { length, distance, isWhole };
  }
  return part;
}

/** How many characters must fit. A common word fits anywhere, so a piece needs more unless it is a label or is close. */
function shortestFit(isLabel: boolean, distance: number): number {
  if (isLabel) return distance < NEAR_LABEL ? MIN_PIECE : SHORTEST_FIT.farLabel;
  return distance === 0 ? SHORTEST_FIT.adjacentText : SHORTEST_FIT.otherText;
}

/** Whether a text has a word that is no part of a date. */
function hasProse(text: string): boolean {
  return hasWord(text.replace(CALENDAR, ''));
}

function reversed(text: string): string {
  return text.split('').reverse().join('');
}
