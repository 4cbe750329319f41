// Compares one piece of fixed text with the text that was sent.
import type { TextChange } from '../../core/model/evidence';
import { squeeze } from './passages';

/** How well a piece fits on one side of the value. */
export interface Fit {
  score: number;
  length: number;
  /** The characters between the piece and the value. */
  distance: number;
}

export const MIN_PIECE = 3;
const MIN_PART = 16;
/** Evidence has at most this much on a side, so a shorter side is the whole rest of its block. */
export const CONTEXT = 400;

/** The two versions of the text, squeezed. */
export class Wire {
  readonly endsLeft: boolean;
  readonly endsRight: boolean;
  readonly changedLength: number;
  private readonly left: string;
  private readonly mirroredLeft: string;
  private readonly right: string;
  private readonly values: string[];

  constructor({ left, before, after, right }: TextChange) {
    [this.left, this.right] = [squeeze(left), squeeze(right)];
    this.mirroredLeft = mirror(this.left);
    [this.endsLeft, this.endsRight] = [left.length < CONTEXT - 40, right.length < CONTEXT - 40];
    this.values = [after, before].map((value) => squeeze(value.slice(0, 20_000))).filter(Boolean);
    this.changedLength = Math.min(200, ...this.values.map(({ length }) => length));
  }

  fitLeft(piece: string): Fit | undefined {
    return this.left.includes(piece.slice(-MIN_PIECE))
      ? fit(mirror(piece.slice(-CONTEXT)), this.mirroredLeft)
      : undefined;
  }

  fitRight(piece: string): Fit | undefined {
    return fit(piece.slice(0, CONTEXT), this.right);
  }

  /** The part of a piece that lies in the changed text, or holds it together with its surroundings. */
  fitChanged(piece: string): { start: number; length: number } | undefined {
    for (const value of this.values) {
      if (piece.length >= 8 && value.includes(piece)) return { start: 0, length: piece.length };
      const whole = this.left + value + this.right;
      const at = whole.indexOf(piece, Math.max(0, this.left.length - piece.length + 1));
      const overlap = Math.min(at + piece.length, this.left.length + value.length) - Math.max(at, this.left.length);
      if (at >= 0 && overlap >= Math.min(value.length, 8))
        return { start: Math.max(0, this.left.length - at), length: Math.min(piece.length, overlap + 24) };
      const margin = value.length < 2 * MIN_PART ? MIN_PART : 0;
      const [lead, tail] = [margin ? this.left.slice(-margin) : '', this.right.slice(0, margin)];
      const probe = lead + value.slice(0, 80) + tail;
      const start = probe.length >= MIN_PART ? piece.indexOf(probe) : -1;
      if (start >= 0)
        return { start: start + lead.length, length: Math.min(probe.length, piece.length - start - lead.length) };
    }
    return undefined;
  }

  /** The share of the surrounding text that a piece accounts for. */
  share(piece: string): number {
    if (piece.length < 8) return 0;
    const length = this.fitLeft(piece)?.length ?? this.fitRight(piece)?.length ?? 0;
    return length / (this.left.length + this.right.length || 1);
  }
}

/** Where a piece starts in the text that follows a value. Both may be mirrored, for the text before one. */
function fit(piece: string, side: string): Fit | undefined {
  if (piece.length < MIN_PIECE) return undefined;
  const start = piece.slice(0, MIN_PIECE);
  let best: Fit | undefined;
  for (let distance = side.indexOf(start); distance >= 0; distance = side.indexOf(start, distance + 1)) {
    let length = MIN_PIECE;
    while (length < piece.length && piece[length] === side[distance + length]) length++;
    const isWhole = length === piece.length || (distance + length === side.length && length >= 8);
    // A common word fits anywhere, unless it is a label or stands right beside the value.
    const isLabel = /[:<>#=[\]\p{Lu}]|[^\0-\xff]/u.test(piece) || side[distance - 1] === '>';
    const needed = !isWhole ? MIN_PART : isLabel ? (distance < 30 ? MIN_PIECE : 6) : distance ? 12 : 6;
    if (length < needed) continue;
    const score = (length / (length + 5)) * (isWhole ? 1 : 0.4) * (0.3 + 0.7 / (1 + distance / 10));
    if (!best || score > best.score) best = { score, length, distance };
  }
  return best;
}

function mirror(text: string): string {
  return text.split('').reverse().join('');
}
