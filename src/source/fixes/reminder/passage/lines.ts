// Which lines of a string leave the prompt. Only their punctuation decides, so the language does not matter:
// `Time: {now}` leaves whole, and of `Book nothing before {now}.` only the value does.
import { closingTagOf, headingStyleOf, splitSentences } from '../../../../core/base/prose';
import type { TextChange } from '../../../../core/model/evidence';
import { HOLE } from '../../../syntax/strings';
import type { Node } from '../../../syntax/tree';
import { textOf, type Character, type CharacterRange } from './characters';
import { belongsToClock, clocksIn, isLong } from './values';

export interface Selection {
  /** Whole lines, with a heading that they would leave empty. */
  lines: CharacterRange[];
  /** Values whose sentence stays. */
  values: CharacterRange[];
  /** The indexes of the holes that change. */
  changing: number[];
  /** Those that only go along, as fields of the same object. */
  companions: number[];
}

/** Stands for a hole with other text of any length, such as the standing rules. It ends a line. */
const OTHER_TEXT = '\uFFF9';
const MAX_LABEL_WORDS = 4;
const LABEL = '[^.!?。！？\\n]{1,48}[:：]';
const ONLY_LABEL = new RegExp(`^${LABEL}$`);
/** A label, its values, and at most two more words, such as a unit. */
const FIELD = new RegExp(`^${LABEL}\\P{L}{0,4}${HOLE}(\\P{L}*\\p{L}{1,12}){0,2}\\P{L}*$`, 'u');
/** `<time>…</time>` on one line. */
const ELEMENT = /^\s*<([\w-]+)>[^<]{1,48}<\/\1>\s*$/;
/** Between the values of one reading, such as a time and its zone. */
const WITHIN_ONE_TIME = /^[^\p{L}\n]{0,3}$/u;
const LONGEST_GAP = 200;
/** The end of the text, a blank line, a heading or `OTHER_TEXT`. */
const ENDS_SECTION = /^\s*$|^[ \t]*\n[ \t]*\n|^\s*(#+ |\uFFF9)/;

/** Whether a line only names the text under it, and so may leave the prompt with that text. */
export function isMovableHeading(line: string): boolean {
  if (line.includes(HOLE)) return false;
  switch (headingStyleOf(line)) {
    case 'title':
    case 'bold':
      return true;
    case 'tag':
      return closingTagOf(line) !== undefined;
    case 'label':
      return ONLY_LABEL.test(line.trim()) && hasShortLabel(line);
    default:
      return false;
  }
}

/** Whether a line is only a label and its value, as `Time: {now}` and `<time>{now}</time>` are. */
export function isField(line: string): boolean {
  const isOneSentence = splitSentences(line.replace(/\s+/g, ' ').trim()).length === 1;
  return (FIELD.test(line) && hasShortLabel(line) && isOneSentence) || ELEMENT.test(line);
}

/** Whether few words come before the colon. More may be an instruction, such as "Answer only from these notes:". */
function hasShortLabel(line: string): boolean {
  const label = line.replace(/[:：][^]*/, '');
  return (label.match(/[\p{L}']+/gu) ?? []).length <= MAX_LABEL_WORDS;
}

export interface LinesQuery {
  characters: Character[];
  value: Node;
  change: TextChange | undefined;
  /** The value brings its own heading or label. */
  hasWords: boolean;
}

export function select({ characters, value, change, hasWords }: LinesQuery): Selection {
  const index = characters.findIndex((each) => each.value?.node.contains(value));
  const text = characters
    .map((each, at) => (at !== index && each.value && isLong(each.value.node) ? OTHER_TEXT : each.text))
    .join('');
  const changing = changingHoles(characters, text, index, change);
  const companions = fieldsOfSameObject(characters, text, index).filter((at) => !changing.includes(at));
  const selection: Selection = { lines: [], values: [], changing, companions };
  for (const at of [...changing, ...companions].sort((a, b) => a - b)) {
    if ([...selection.lines, ...selection.values].some(({ from, to }) => from <= at && at < to)) continue;
    const line = lineAround(text, at);
    const words = text.slice(line.from, line.to);
    const reading = readingAt(characters, text, at);
    const isAlone = !/[\p{L}\uFFFC]/u.test(text.slice(line.from, reading.from) + text.slice(reading.to, line.to));
    const isSelfContained = isAlone && ((hasWords && at === index) || withHeading(text, line) !== line);
    const previous = selection.lines.at(-1);
    if (!isField(words) && !isSelfContained) selection.values.push(reading);
    else if (previous && text.slice(previous.to, line.from) === '\n') previous.to = line.to;
    else selection.lines.push(line);
  }
  return { ...selection, lines: selection.lines.map((lines) => withHeading(text, lines)) };
}

/** The blamed value, the others that the traffic's change runs across, and the clocks that are read with a clock. */
function changingHoles(characters: Character[], text: string, index: number, change: TextChange | undefined): number[] {
  const holes = Array.from(text.matchAll(/\uFFFC/g), (match) => match.index);
  const isCrossed = (at: number): boolean => {
    const between = text.slice(Math.min(at, index) + 1, Math.max(at, index)).split(HOLE);
    const isInChange = (piece: string): boolean => !!change?.before.includes(piece) && change.after.includes(piece);
    return /\p{L}{3}/u.test(between.join('')) && between.every(isInChange);
  };
  const clocksAt = (at: number): ReturnType<typeof clocksIn> => {
    const node = characters[at]?.value?.node;
    return node ? clocksIn(node) : [];
  };
  const isReadAlong = (at: number): boolean => {
    const line = lineAround(text, at);
    const isFine = isField(text.slice(line.from, line.to));
    return clocksAt(index).length > 0 && clocksAt(at).some(({ precision }) => isFine || precision !== 'day');
  };
  return holes.filter((at) => at === index || isCrossed(at) || isReadAlong(at));
}

/** The labelled values on the lines around one, such as `player.room` beside `player.health`. They tend to change too. */
function fieldsOfSameObject(characters: Character[], text: string, index: number): number[] {
  const ownerAt = (at: number): string | undefined =>
    characters[at]?.value?.node.all('member').at(-1)?.children[0]?.text;
  const value = characters[index]?.value?.node;
  if (!value || !ownerAt(index) || clocksIn(value).length) return [];
  return Array.from(text.matchAll(/\uFFFC/g), (match) => match.index).filter((at) => {
    const lines = text.slice(lineAround(text, Math.min(at, index)).from, lineAround(text, Math.max(at, index)).to);
    return ownerAt(at) === ownerAt(index) && lines.split('\n').every(isField);
  });
}

function lineAround(text: string, index: number): CharacterRange {
  const ends = /[\n\uFFF9]/;
  let from = index;
  let to = index;
  while (from > 0 && !ends.test(text.charAt(from - 1))) from--;
  while (to < text.length && !ends.test(text.charAt(to))) to++;
  return { from, to };
}

/** A value with those right beside it that belong to the same clock. */
function readingAt(characters: Character[], text: string, index: number): CharacterRange {
  const isOfClock = (at: number): boolean => {
    const node = characters[at]?.value?.node;
    return node !== undefined && belongsToClock(node);
  };
  const previous = text.lastIndexOf(HOLE, index - 1);
  if (
    index > 0 &&
    previous >= 0 &&
    isOfClock(index) &&
    isOfClock(previous) &&
    WITHIN_ONE_TIME.test(text.slice(previous + 1, index))
  ) {
    return readingAt(characters, text, previous);
  }
  let to = index + 1;
  for (let next = text.indexOf(HOLE, to); isOfClock(index) && next >= 0; next = text.indexOf(HOLE, to)) {
    const between = text.slice(to, next);
    if (!WITHIN_ONE_TIME.test(between) || !isOfClock(next)) break;
    const closesBracket = /[([（]/.test(between) && /[)\]）]/.test(text.charAt(next + 1));
    to = next + (closesBracket ? 2 : 1);
  }
  return { from: index, to };
}

/** The lines with the heading above them, if nothing else is under it. Otherwise the very same stretch. */
function withHeading(text: string, lines: CharacterRange): CharacterRange {
  const above = text.slice(0, lines.from).trimEnd();
  if (!above || !text.slice(above.length, lines.from).includes('\n')) return lines;
  const { from } = lineAround(text, above.length - 1);
  const heading = above.slice(from);
  if (!isMovableHeading(heading)) return lines;
  const rest = text.slice(lines.to);
  const closingTag = closingTagOf(heading);
  if (closingTag) {
    const isClosed = rest.trimStart().startsWith(closingTag);
    return isClosed ? { from, to: text.indexOf(closingTag, lines.to) + closingTag.length } : lines;
  }
  const isLabelOfValue = /[:：]$/.test(heading) && !/\p{L}/u.test(text.slice(lines.from, lines.to));
  const endsSection = ENDS_SECTION.test(rest);
  return isLabelOfValue || endsSection ? { from, to: lines.to } : lines;
}

/** The lines with the line breaks that would be left over. */
export function withLineBreaks(characters: Character[], { from, to }: CharacterRange): CharacterRange {
  const text = textOf(characters);
  const before = /(\n[ \t]*)*$/.exec(text.slice(Math.max(0, from - LONGEST_GAP), from))?.[0] ?? '';
  const after = /^([ \t]*\n)*/.exec(text.slice(to))?.[0] ?? '';
  const breaksIn = (space: string): number => space.split('\n').length - 1;
  // The wider gap stays, since it parts the text on both sides.
  const keepsGapAfter = to === text.length || (from > 0 && breaksIn(after) >= breaksIn(before));
  return keepsGapAfter ? { from: from - before.length, to } : { from, to: to + after.length };
}
