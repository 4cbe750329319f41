// Finds the places in a workspace whose fixed text fits a change that was seen on the wire.
import type { TextChange } from '../../core/model/evidence';
import type { Workspace } from '../semantic/workspace';
import type { Span } from '../site';
import { callOf } from '../syntax/shapes';
import type { SourceFile } from '../syntax/tree';
import { passagesIn, REMINDER_TAG, type Passage, type Piece } from './passages';
import { CONTEXT, MIN_PIECE, Wire, type Fit } from './wire';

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
  /** How many characters fit. */
  length: number;
  left?: Fit;
  right?: Fit;
}

const MIN_SCORE = 0.08;
const MAX_MATCHES = 12;

/** Best first. Tests are searched only when nothing else fits. */
export function search(workspace: Workspace, change: TextChange): Match[] {
  const hint = hintOf(change);
  if (!hint) return [];
  const files = workspace.files().filter(({ text }) => hint.test(text));
  const wire = new Wire(change);
  const matchesAmong = (tests: boolean): Match[] =>
    files
      .filter((file) => file.isTest === tests)
      .flatMap((file) => matchesIn(passagesIn(file, hint), wire))
      .filter(({ score }) => score >= MIN_SCORE);
  const matches = matchesAmong(false);
  const best = (matches.length ? matches : matchesAmong(true)).sort((a, b) => b.score - a.score).slice(0, 100);
  return best
    .map((match) => (best.some((other) => shadows(other, match)) ? { ...match, score: match.score * 0.4 } : match))
    .sort((a, b) => b.score - a.score)
    .slice(0, MAX_MATCHES);
}

/** Where another label stands between a label and the value, the value belongs to the nearer one. */
function shadows(near: Match, far: Match): boolean {
  const isBetween = (a: Fit | undefined, b: Fit | undefined): boolean =>
    a !== undefined && b !== undefined && a.length >= 8 && a.distance + a.length <= b.distance;
  return (
    near.score > far.score * 0.4 && (isBetween(near.left, far.left) || (!far.left && isBetween(near.right, far.right)))
  );
}

/** A quick test of a file's raw text: two words in a row, or one that stands alone or next to the value. */
function hintOf({ left, before, after, right }: TextChange): RegExp | undefined {
  const wordsIn = (text: string): string[] => text.match(/[\p{L}]{2,24}/gu) ?? [];
  const lines = [left, right, before.slice(0, CONTEXT), after.slice(0, CONTEXT)]
    .flatMap((text) => text.split('\n'))
    .map(wordsIn);
  const labels = `${left} ${right}`.match(/\p{L}{3,24}(?=[:>=])/gu) ?? [];
  const single = [
    ...wordsIn(left).slice(-4),
    ...wordsIn(right).slice(0, 2),
    ...lines.flatMap((line) => (line.length < 3 ? line : [])),
    ...labels,
  ];
  const pairs = lines.flatMap((line) => line.slice(1).map((word, index) => `${line[index]}[^\\p{L}]{1,8}${word}`));
  const patterns = new Set([...single.filter((word) => word.length >= MIN_PIECE || /[^\0-\xff]/.test(word)), ...pairs]);
  return patterns.size ? new RegExp([...patterns].join('|'), 'u') : undefined;
}

function matchesIn(passages: Passage[], wire: Wire): Match[] {
  const found = passages.flatMap((passage) => [...gapMatches(passage, wire), ...textMatches(passage, wire)]);
  if (!found[0]) return [];
  // The more of the surrounding text a file holds, the likelier it is the one that made this prompt.
  const held = passages.flatMap(({ pieces }) => pieces).reduce((sum, piece) => sum + wire.share(piece.text), 0);
  const weight = weightOfFile(found[0].passage.file) * (1 + 0.5 * Math.min(1, held));
  return found.map((match) => ({ ...match, score: match.score * weight * weightOfLiteral(match.passage) }));
}

function gapMatches(passage: Passage, wire: Wire): Match[] {
  const { pieces } = passage;
  const telling = pieces.flatMap(({ text }, index) => (isTelling(text) ? [index] : []));
  const bounds = [-1, ...telling, pieces.length];
  return bounds.slice(1).flatMap((to, position): Match[] => {
    const from = bounds[position] ?? -1;
    const [previous, next] = [pieces[from], pieces[to]];
    // A label is still known after it has moved into a reminder.
    const left = previous && (wire.fitLeft(previous.text) ?? wire.fitLeft(previous.text.replace(REMINDER_TAG, '')));
    const right = next && wire.fitRight(next.text);
    const text = left
      ? spanOf(passage, previous, previous.text.length - left.length, previous.text.length, 'last')
      : right && spanOf(passage, next, 0, right.length, 'first');
    if (!text) return [];
    let score = (left?.score ?? 0) + 0.7 * (right?.score ?? 0);
    // With no hole on that side, the value would have to come from the code around the passage.
    if (to - from === 1 && (!previous || !next)) score *= passage.literal ? (previous ? 0.85 : 0.4) : 0.2;
    if (next && left && !right)
      score *= (wire.fitLeft(next.text)?.distance ?? Infinity) < left.distance ? 0.1 : wire.endsRight ? 0.4 : 0.8;
    if (previous && right && !left)
      score *= (wire.fitRight(previous.text)?.distance ?? Infinity) < right.distance ? 0.1 : wire.endsLeft ? 0.4 : 0.8;
    return [
      { passage, between: { from, to }, text, score, length: (left?.length ?? 0) + (right?.length ?? 0), left, right },
    ];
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
    (length / (length + 16)) * (passage.literal ? 1.2 : 0.6) * Math.min(1, 0.1 + (1.5 * length) / wire.changedLength);
  const first = Math.min(...fits.map(({ index }) => index));
  const between = passage.literal && first < passage.gaps.length ? { from: first, to: first + 1 } : undefined;
  return [{ passage, between, text: spanOf(passage, piece, start, start + best.length, 'first'), score, length }];
}

function isTelling(text: string): boolean {
  return text.length >= MIN_PIECE && /\p{L}{2}/u.test(text);
}

/** The first or the last line of a stretch of a piece. */
function spanOf({ file }: Passage, piece: Piece, from: number, to: number, line: 'first' | 'last'): Span {
  const [start, end] = [piece.offsetOf(from), piece.offsetOf(Math.min(to, piece.text.length) - 1) + 1];
  const lines = file.text.slice(start, end).split(/\s*\n\s*/);
  const { length } = lines.at(line === 'first' ? 0 : -1) ?? '';
  return line === 'first' ? file.span(start, start + length) : file.span(end - length, end);
}

function weightOfFile({ relativePath, grammar, isExample }: SourceFile): number {
  if (grammar) return isExample ? 0.8 : 1;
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
