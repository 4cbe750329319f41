// Finds the places in a workspace whose fixed text fits a change that was seen on the wire.
import { rankBy } from '../../core/base/rank';
import type { TextChange } from '../../core/model/evidence';
import type { Workspace } from '../semantic/workspace';
import type { Span } from '../site';
import { callOf } from '../syntax/shapes';
import { passagesIn, REMINDER_TAG, type SourceText, type FixedText } from './passages';
import { TIERS, type Tier } from './tiers';
import { CONTEXT, MIN_PIECE, Wire, type Fit } from './wire';

export interface Match {
  passage: SourceText;
  /**
   * The value comes between the pieces `from` and `to`; pieces between them are too short to tell by. -1 and the count
   * of pieces stand for whatever is put before and after the passage. Undefined when the fixed text itself changed.
   */
  between: { from: number; to: number } | undefined;
  /** The fixed text that fits. */
  text: Span;
  tier: Tier;
  /** How many characters fit. */
  length: number;
  left?: Fit;
  right?: Fit;
  /** How much of the text around the change its file holds. */
  held: number;
}

type Found = Omit<Match, 'held'>;

const MAX_MATCHES = 100;
/** The whole of a shorter value may be written somewhere by chance, as an example or a default. */
const TELLING_LENGTH = 16;

/** Best first. Tests are searched only when nothing else fits. */
export function search(workspace: Workspace, change: TextChange): Match[] {
  const hint = hintOf(change);
  if (!hint) return [];
  const files = workspace.files().filter(({ text }) => hint.test(text));
  const wire = new Wire(change);
  const matchesAmong = (tests: boolean): Match[] =>
    files.filter((file) => file.isTest === tests).flatMap((file) => matchesIn(passagesIn(file, hint), wire));
  const matches = matchesAmong(false);
  return rankBy(matches.length ? matches : matchesAmong(true), (match) => [
    ...placeOf(match),
    !match.passage.file.isExample,
    hasHole(match),
    -match.length,
    -match.held,
  ]).slice(0, MAX_MATCHES);
}

/** Where another label stands between a label and the value, the value belongs to the nearer one. */
export function placeOf({ tier, left, right }: Match): (boolean | number)[] {
  const isOnlyAfter = !left && right !== undefined;
  const isPartOfChange = !left && !right && tier === 'text-nearby';
  return [TIERS.indexOf(tier), !isOnlyAfter, !isPartOfChange, (left ?? right)?.distance ?? 0];
}

/** With no hole at that place, the value would have to come from the code around the passage. */
function hasHole({ between, passage }: Pick<Match, 'between' | 'passage'>): boolean {
  if (!between) return false;
  return between.to - between.from > 1 || (between.from >= 0 && between.to < passage.pieces.length);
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
    ...lines.filter((words) => words.length < 3).flat(),
    ...labels,
  ];
  const pairs = lines.flatMap((line) => line.slice(1).map((word, index) => `${line[index]}[^\\p{L}]{1,8}${word}`));
  const patterns = new Set([...single.filter((word) => word.length >= MIN_PIECE || /[^\0-\xff]/.test(word)), ...pairs]);
  return patterns.size ? new RegExp([...patterns].join('|'), 'u') : undefined;
}

function matchesIn(passages: SourceText[], wire: Wire): Match[] {
  const found = passages.flatMap((passage) => [...gapMatches(passage, wire), ...textMatches(passage, wire)]);
  if (!found.length) return [];
  const held = passages.flatMap(({ pieces }) => pieces).reduce((sum, piece) => sum + wire.held(piece.text), 0);
  return found.map((match) => ({ ...match, held, tier: isForPeople(match.passage) ? 'doubtful' : match.tier }));
}

function gapMatches(passage: SourceText, wire: Wire): Found[] {
  const { pieces } = passage;
  const telling = [...pieces.entries()].filter(([, { text }]) => isTelling(text)).map(([index]) => index);
  const bounds = [-1, ...telling, pieces.length];
  return bounds.slice(1).flatMap((to, position): Found[] => {
    const between = { from: bounds[position] ?? -1, to };
    const previous = pieces[between.from];
    const next = pieces[to];
    // A label is still known after it has moved into a reminder.
    const left = previous && (wire.fitLeft(previous.text) ?? wire.fitLeft(previous.text.replace(REMINDER_TAG, '')));
    const right = next && wire.fitRight(next.text);
    const text = left
      ? spanOf(passage, previous, previous.text.length - left.length, previous.text.length, 'last')
      : right && spanOf(passage, next, 0, right.length, 'first');
    if (!text) return [];
    // The gap closes before the change, or opens after it.
    if (left && !right && next && isNearer(wire.fitLeft(next.text), left)) return [];
    if (right && !left && previous && isNearer(wire.fitRight(previous.text), right)) return [];
    const match = { passage, between, text, length: (left?.length ?? 0) + (right?.length ?? 0), left, right };
    return [{ ...match, tier: tierOfGap(match) }];
  });
}

function isNearer(one: Fit | undefined, other: Fit): boolean {
  return one !== undefined && one.distance < other.distance;
}

function tierOfGap(match: Omit<Found, 'tier'>): Tier {
  const { left, right, passage } = match;
  // Nothing fills the start or the end of a file.
  if (!passage.literal && !hasHole(match)) return 'doubtful';
  // A passage that was edited since it was sent fits only in part, and so does one that merely shares a sentence.
  if (!left?.isWhole && !right?.isWhole) return 'text-nearby';
  if (left?.isBeside) return right?.isBeside ? 'text-on-both-sides' : 'text-on-one-side';
  return !left && right?.isBeside && hasHole(match) ? 'text-on-one-side' : 'text-nearby';
}

/** Fixed text that was itself added, removed or swapped. */
function textMatches(passage: SourceText, wire: Wire): Found[] {
  const fits = passage.pieces.flatMap((piece, index) => {
    const fit = isTelling(piece.text) ? wire.fitChanged(piece.text) : undefined;
    return fit ? [{ ...fit, piece, index }] : [];
  });
  const best = fits.sort((a, b) => b.length - a.length)[0];
  if (!best) return [];
  const length = fits.reduce((sum, fit) => sum + fit.length, 0);
  const first = Math.min(...fits.map(({ index }) => index));
  const between = passage.literal && first < passage.gaps.length ? { from: first, to: first + 1 } : undefined;
  const text = spanOf(passage, best.piece, best.start, best.start + best.length, 'first');
  const isMostOfChange = 2 * length >= wire.changedLength;
  if (length < TELLING_LENGTH)
    return [{ passage, between, text, length, tier: isMostOfChange ? 'text-nearby' : 'doubtful' }];
  return [
    { passage, between, text, length, tier: isMostOfChange && passage.literal ? 'text-on-one-side' : 'text-nearby' },
  ];
}

function isTelling(text: string): boolean {
  return text.length >= MIN_PIECE && /\p{L}{2}/u.test(text);
}

/** The first or the last line of a stretch of a piece. */
function spanOf({ file }: SourceText, piece: FixedText, from: number, to: number, line: 'first' | 'last'): Span {
  const start = piece.offsetOf(from);
  const end = piece.offsetOf(Math.min(to, piece.text.length) - 1) + 1;
  const lines = file.text.slice(start, end).split(/\s*\n\s*/);
  const { length } = lines.at(line === 'first' ? 0 : -1) ?? '';
  return line === 'first' ? file.span(start, start + length) : file.span(end - length, end);
}

/** Docs quote prompts, and labels such as "Time:" are also written to logs and screens. */
function isForPeople({ file, literal }: SourceText): boolean {
  if (!literal) return /(^|\/)(docs?\/|readme|changelog)/i.test(file.relativePath);
  const callee = callOf(literal.closest(({ kind }) => kind === 'call' || kind === 'function'))?.callee.text ?? '';
  return /^(console\.|print$|(\w+\.)*_*(log|logger|logging)\.)|Error$/i.test(callee.slice(0, 80));
}
