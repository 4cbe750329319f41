// Finds the places in a workspace whose fixed text fits a change that was seen in the requests.
import { leadingReminderTag } from '../../core/base/prose';
import { rankBy } from '../../core/base/rank';
import type { TextChange } from '../../core/model/evidence';
import type { Workspace } from '../semantic/workspace';
import type { Span } from '../site';
import { callOf } from '../syntax/shapes';
import { passagesIn, type SourcePassage, type FixedText } from './passages';
import { TIERS, type Tier } from './tiers';
import { CONTEXT, MIN_PIECE, SentText, type Fit } from './sent-text';

export interface Match {
  passage: SourcePassage;
  /**
   * The value comes between the pieces `from` and `to`; pieces between them are too short to tell by. `BEFORE_PASSAGE`
   * and the count of pieces stand for whatever is put before and after it. Undefined when the fixed text itself changed.
   */
  between: { from: number; to: number } | undefined;
  /** The fixed text that fits. */
  text: Span;
  tier: Tier;
  /** How many characters fit. */
  length: number;
  left?: Fit;
  right?: Fit;
}

export const BEFORE_PASSAGE = -1;

const MAX_MATCHES = 100;
/** The whole of a shorter value may be written somewhere by chance, as an example or a default. */
const MIN_DISTINCTIVE_LENGTH = 16;

const WORD = /\p{L}{2,24}/gu;
/** The word in `Time:`, `<time>` or `time=`. */
const LABEL = /\p{L}{3,24}(?=[:>=])/gu;
/** Source code may have quotes, a `+` or a line break where the request has one space. */
const BETWEEN_WORDS = String.raw`[^\p{L}]{1,8}`;
/** In a script such as Chinese, two characters are a word. */
const BEYOND_LATIN_1 = /[^\0-\xff]/;
const WORDS_BEFORE_VALUE = 4;
const WORDS_AFTER_VALUE = 2;
const WORDS_IN_SHORT_LINE = 2;
const DOCUMENTATION_PATH = /(^|\/)(docs?\/|readme|changelog)/i;
/** `console.log`, `print`, `self._logger.info` or `ValueError`. */
const PRINTS_OR_THROWS = /^(console\.|print$|(\w+\.)*_*(log|logger|logging)\.)|Error$/i;
const LONGEST_CALLEE = 80;

/** Best first. Tests are searched only when nothing else fits. */
export function search(workspace: Workspace, change: TextChange): Match[] {
  const hint = hintOf(change);
  if (!hint) return [];
  const files = workspace.files().filter(({ text }) => hint.test(text));
  const sent = new SentText(change);
  const matchesAmong = (tests: boolean): Match[] =>
    files
      .filter((file) => file.isTest === tests)
      .flatMap((file) => passagesIn(file, hint).flatMap((passage) => matchesIn(passage, sent)));
  const matches = matchesAmong(false);
  return rankBy(matches.length ? matches : matchesAmong(true), (match) => [
    ...rankingTraits(match),
    !match.passage.file.isExample,
    hasHole(match),
    -match.length,
  ]).slice(0, MAX_MATCHES);
}

/**
 * The first traits to rank a match by. Text before the value beats text after it only, and nearer text beats farther,
 * since a value belongs to the nearest label.
 */
export function rankingTraits({ tier, left, right }: Match): (boolean | number)[] {
  const isOnlyAfter = !left && right !== undefined;
  const isPartOfChange = !left && !right && tier === 'text-nearby';
  return [TIERS.indexOf(tier), !isOnlyAfter, !isPartOfChange, (left ?? right)?.distance ?? 0];
}

/**
 * Whether the passage has a hole or placeholder where the value stands. If not, code around it would have to add the
 * value.
 */
function hasHole({ between, passage }: Pick<Match, 'between' | 'passage'>): boolean {
  if (!between) return false;
  return between.to - between.from > 1 || (between.from >= 0 && between.to < passage.pieces.length);
}

/** A quick test of whether a file's raw text is worth parsing: it has two words in a row, or one important word. */
function hintOf({ left, before, after, right }: TextChange): RegExp | undefined {
  const wordsIn = (text: string): string[] => text.match(WORD) ?? [];
  const lines = [left, right, before.slice(0, CONTEXT), after.slice(0, CONTEXT)]
    .flatMap((text) => text.split('\n'))
    .map(wordsIn);
  const besideValue = [...wordsIn(left).slice(-WORDS_BEFORE_VALUE), ...wordsIn(right).slice(0, WORDS_AFTER_VALUE)];
  const inShortLines = lines.filter((words) => words.length <= WORDS_IN_SHORT_LINE).flat();
  const labels = `${left} ${right}`.match(LABEL) ?? [];
  const singles = [...besideValue, ...inShortLines, ...labels].filter(
    (word) => word.length >= MIN_PIECE || BEYOND_LATIN_1.test(word),
  );
  const pairs = lines.flatMap((line) => line.slice(1).map((word, index) => `${line[index]}${BETWEEN_WORDS}${word}`));
  const patterns = new Set([...singles, ...pairs]);
  return patterns.size ? new RegExp([...patterns].join('|'), 'u') : undefined;
}

function matchesIn(passage: SourcePassage, sent: SentText): Match[] {
  const found = [...gapMatches(passage, sent), ...textMatches(passage, sent)];
  return found.map((match) => (isForPeople(passage) ? { ...match, tier: 'doubtful' } : match));
}

/** The places between two pieces of a passage where the changed value could stand, judged by the text on each side. */
function gapMatches(passage: SourcePassage, sent: SentText): Match[] {
  const { pieces } = passage;
  const distinctive = [...pieces.entries()].filter(([, { text }]) => isDistinctive(text)).map(([index]) => index);
  const bounds = [BEFORE_PASSAGE, ...distinctive, pieces.length];
  return bounds.slice(1).flatMap((to, position): Match[] => {
    const between = { from: bounds[position] ?? BEFORE_PASSAGE, to };
    const previous = pieces[between.from];
    const next = pieces[to];
    // A label is still known after it has moved into a reminder.
    const untagged = previous?.text.slice(leadingReminderTag(previous.text).length) ?? '';
    const left = previous && (sent.fitLeft(previous.text) ?? sent.fitLeft(untagged));
    const right = next && sent.fitRight(next.text);
    const text = left
      ? spanOf(passage, previous, previous.text.length - left.length, previous.text.length, 'last')
      : right && spanOf(passage, next, 0, right.length, 'first');
    if (!text) return [];
    // If both pieces stand on one side of the value, it is not between them.
    if (left && !right && next && isNearer(sent.fitLeft(next.text), left)) return [];
    if (right && !left && previous && isNearer(sent.fitRight(previous.text), right)) return [];
    const match = { passage, between, text, length: (left?.length ?? 0) + (right?.length ?? 0), left, right };
    return [{ ...match, tier: tierOfGap(match) }];
  });
}

function isNearer(one: Fit | undefined, other: Fit): boolean {
  return one !== undefined && one.distance < other.distance;
}

function tierOfGap(match: Omit<Match, 'tier'>): Tier {
  const { left, right, passage } = match;
  // Code may add a value before or after a string, but a template file takes values only at its placeholders.
  if (!passage.literal && !hasHole(match)) return 'doubtful';
  // A passage that was edited since it was sent fits only in part, and so does one that merely shares a sentence.
  if (!left?.isWhole && !right?.isWhole) return 'text-nearby';
  if (left?.isBeside) return right?.isBeside ? 'text-on-both-sides' : 'text-on-one-side';
  return !left && right?.isBeside && hasHole(match) ? 'text-on-one-side' : 'text-nearby';
}

/** Fixed text that was itself added, removed or swapped. */
function textMatches(passage: SourcePassage, sent: SentText): Match[] {
  const fits = passage.pieces.flatMap((piece, index) => {
    const fit = isDistinctive(piece.text) ? sent.fitChanged(piece.text) : undefined;
    return fit ? [{ ...fit, piece, index }] : [];
  });
  const best = fits.sort((a, b) => b.length - a.length)[0];
  if (!best) return [];
  const length = fits.reduce((sum, fit) => sum + fit.length, 0);
  const first = Math.min(...fits.map(({ index }) => index));
  const between = passage.literal && first < passage.gaps.length ? { from: first, to: first + 1 } : undefined;
  const text = spanOf(passage, best.piece, best.start, best.start + best.length, 'first');
  const isMostOfChange = 2 * length >= sent.changedLength;
  let tier: Tier = 'text-nearby';
  if (length < MIN_DISTINCTIVE_LENGTH && !isMostOfChange) tier = 'doubtful';
  if (length >= MIN_DISTINCTIVE_LENGTH && isMostOfChange && passage.literal) tier = 'text-on-one-side';
  return [{ passage, between, text, length, tier }];
}

/** Whether a piece has enough text to be searched for, unlike the `, ` between two values. */
function isDistinctive(text: string): boolean {
  return text.length >= MIN_PIECE && /\p{L}{2}/u.test(text);
}

/** The first or the last line of a stretch of a piece. */
function spanOf({ file }: SourcePassage, piece: FixedText, from: number, to: number, line: 'first' | 'last'): Span {
  const start = piece.offsetOf(from);
  const end = piece.offsetOf(Math.min(to, piece.text.length) - 1) + 1;
  const lines = file.text.slice(start, end).split(/\s*\n\s*/);
  const { length } = lines.at(line === 'first' ? 0 : -1) ?? '';
  return line === 'first' ? file.span(start, start + length) : file.span(end - length, end);
}

/**
 * Whether a passage is documentation, a log line or an error. Those quote prompts, and use labels such as "Time:" too.
 */
function isForPeople({ file, literal }: SourcePassage): boolean {
  if (!literal) return DOCUMENTATION_PATH.test(file.relativePath);
  const callee = callOf(literal.closest(({ kind }) => kind === 'call' || kind === 'function'))?.callee.text ?? '';
  return PRINTS_OR_THROWS.test(callee.slice(0, LONGEST_CALLEE));
}
