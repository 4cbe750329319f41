// Finds the places in a workspace whose fixed text fits a change that was seen on the wire.
import type { TextChange } from '../../core/evidence';
import type { SourceFile } from '../file';
import type { Span } from '../site';
import { callOf } from '../syntax/shapes';
import type { Workspace } from '../workspace';
import { passagesIn, squeeze, type Passage, type Piece } from './passages';

export interface Match {
  passage: Passage;
  /**
   * The value comes between the pieces `from` and `to`; pieces between them are too short to tell by. -1 and the count
   * of pieces stand for whatever is put before and after the passage. Undefined when the fixed text itself changed.
   */
  between: { from: number; to: number } | undefined;
  /** The fixed text that fits. */
  text: Span;
  /** From 0 to about 2. */
  score: number;
}

/** How well a piece fits on one side of the value. */
interface Fit {
  score: number;
  length: number;
  /** The characters between the piece and the value. */
  distance: number;
}

const MIN_PIECE = 3;
const MIN_PART = 16;
const MIN_SCORE = 0.08;
const MAX_MATCHES = 12;
/** Evidence has at most this much on a side, so a shorter side is the whole rest of its block. */
const CONTEXT = 400;

/** Best first. Tests are searched only when nothing else fits. */
export function search(workspace: Workspace, change: TextChange): Match[] {
  const hint = hintOf(change);
  const files = hint ? workspace.files().filter(({ text }) => hint.test(text)) : [];
  const wire = new Wire(change);
  const matchesAmong = (tests: boolean): Match[] =>
    files
      .filter((file) => file.isTest === tests)
      .flatMap((file) => matchesIn(file, wire))
      .filter(({ score }) => score >= MIN_SCORE);
  const matches = matchesAmong(false);
  return (matches.length ? matches : matchesAmong(true)).sort((a, b) => b.score - a.score).slice(0, MAX_MATCHES);
}

/** A quick test of a file's raw text: two words in a row, or one that stands alone or next to the value. */
function hintOf({ left, before, after, right }: TextChange): RegExp | undefined {
  const wordsIn = (text: string): string[] => text.match(/[\p{L}]{2,24}/gu) ?? [];
  const lines = [left, right, before.slice(0, CONTEXT), after.slice(0, CONTEXT)]
    .flatMap((text) => text.split('\n'))
    .map(wordsIn);
  const single = [
    ...wordsIn(left).slice(-4),
    ...wordsIn(right).slice(0, 2),
    ...lines.flatMap((line) => line.slice(0, 1)),
  ];
  const pairs = lines.flatMap((line) => line.slice(1).map((word, index) => `${line[index]}[^\\p{L}]{1,8}${word}`));
  const patterns = new Set([...single.filter((word) => word.length >= MIN_PIECE || /[^\0-\xff]/.test(word)), ...pairs]);
  return patterns.size ? new RegExp([...patterns].join('|'), 'u') : undefined;
}

function matchesIn(file: SourceFile, wire: Wire): Match[] {
  const passages = passagesIn(file);
  const found = passages.flatMap((passage) => [...gapMatches(passage, wire), ...textMatches(passage, wire)]);
  if (!found.length) return [];
  // The more of the surrounding text a file holds, the likelier it is the one that made this prompt.
  const held = passages.flatMap(({ pieces }) => pieces).reduce((sum, piece) => sum + wire.share(piece.text), 0);
  const weight = weightOfFile(file) * (1 + 0.5 * Math.min(1, held));
  return found.map((match) => ({ ...match, score: match.score * weight * weightOfLiteral(match.passage) }));
}

function gapMatches(passage: Passage, wire: Wire): Match[] {
  const { pieces } = passage;
  const telling = pieces.flatMap(({ text }, index) => (isTelling(text) ? [index] : []));
  const bounds = [-1, ...telling, pieces.length];
  return bounds.slice(1).flatMap((to, position): Match[] => {
    const from = bounds[position]!;
    const [previous, next] = [pieces[from], pieces[to]];
    const left = previous && wire.fitLeft(previous.text);
    const right = next && wire.fitRight(next.text);
    if (!left && !right) return [];
    let score = (left?.score ?? 0) + 0.7 * (right?.score ?? 0);
    // With no hole on that side, the value would have to come from the code around the passage.
    if (to - from === 1 && (!previous || !next)) score *= passage.literal ? (previous ? 0.75 : 0.4) : 0.2;
    if (next && !right)
      score *= (wire.fitLeft(next.text)?.distance ?? Infinity) < left!.distance ? 0.1 : wire.endsRight ? 0.4 : 0.8;
    if (previous && !left)
      score *= (wire.fitRight(previous.text)?.distance ?? Infinity) < right!.distance ? 0.1 : wire.endsLeft ? 0.4 : 0.8;
    const text = left
      ? spanOf(passage, previous, previous.text.length - Math.min(left.length, 8), previous.text.length)
      : spanOf(passage, next!, 0, Math.min(right!.length, 8));
    return [{ passage, between: { from, to }, text, score }];
  });
}

/** Fixed text that was itself added, removed or swapped. */
function textMatches(passage: Passage, wire: Wire): Match[] {
  const fits = passage.pieces.flatMap((piece, index) => {
    const fit = isTelling(piece.text) ? wire.fitChanged(piece.text) : undefined;
    return fit ? [{ ...fit, piece, index }] : [];
  });
  const best = fits.sort((a, b) => b.length - a.length)[0];
  if (!best) return [];
  const length = fits.reduce((sum, fit) => sum + fit.length, 0);
  const { piece, start } = best;
  // The whole of a short value may be written somewhere by chance, as an example or a default.
  const score =
    (length / (length + 16)) * (passage.literal ? 1.2 : 0.6) * (0.5 + 0.5 * Math.min(1, length / wire.changedLength));
  const first = Math.min(...fits.map(({ index }) => index));
  const between = passage.literal && first < passage.gaps.length ? { from: first, to: first + 1 } : undefined;
  return [{ passage, between, text: spanOf(passage, piece, start, start + Math.min(best.length, 40)), score }];
}

function isTelling(text: string): boolean {
  return text.length >= MIN_PIECE && /\p{L}{2}/u.test(text);
}

function spanOf({ file }: Passage, piece: Piece, start: number, end: number): Span {
  const offset = piece.offsetOf(end - 1) + 1;
  const lineStart = file.text.lastIndexOf('\n', offset - 1) + 1;
  const first = piece.offsetOf(start);
  return start === 0 ? file.span(first, offset) : file.span(Math.max(first, lineStart), offset);
}

function weightOfFile({ relativePath, grammar }: SourceFile): number {
  if (grammar) return /(^|\/)(examples?|docs?|demos?|benchmarks?|evals?|fixtures)\//.test(relativePath) ? 0.8 : 1;
  if (/(^|\/)(docs?\/|readme|changelog)/i.test(relativePath)) return 0.3;
  return /prompt|system|template|instruction|persona|\.(j2|jinja2?|hbs|mustache|njk|liquid)$/i.test(relativePath)
    ? 1
    : 0.7;
}

/** Labels such as "Time:" are also written to logs and screens. */
function weightOfLiteral({ literal }: Passage): number {
  const call = callOf(literal?.closest(({ kind }) => kind === 'call' || kind === 'function'));
  return call && /^(console\.|print$|(\w+\.)*_*(log|logger|logging)\.)|Error$/i.test(call.callee.text.slice(0, 80))
    ? 0.3
    : 1;
}

/** The two versions of the text, squeezed. */
class Wire {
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
  const start = piece.slice(0, MIN_PIECE);
  let best: Fit | undefined;
  for (let distance = side.indexOf(start); distance >= 0; distance = side.indexOf(start, distance + 1)) {
    let length = MIN_PIECE;
    while (length < piece.length && piece[length] === side[distance + length]) length++;
    const isWhole = length === piece.length || (distance + length === side.length && length >= 8);
    // A common word fits anywhere, unless it is a label or stands right beside the value.
    const isLabel = /[:<>#=[\]\p{Lu}]|[^\0-\xff]/u.test(piece);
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
