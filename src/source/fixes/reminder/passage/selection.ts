// Which lines of a string leave the prompt. `Time: {now}` leaves whole, and of `Book nothing before {now}.` only the
// value does.
import { closingTagOf } from '../../../../core/base/prose';
import type { TextChange } from '../../../../core/model/evidence';
import { HOLE } from '../../../syntax/strings';
import type { Node } from '../../../syntax/tree';
import { hasWord } from '../../../syntax/words';
import { isInAny, textOf, type Character, type CharacterRange } from './characters';
import { isField, isMovableHeading } from './lines';
import { belongsToClock, clocksIn, isLong } from './values';

/** Each number is an index into the characters of the string. */
export interface Selection {
  /** Whole lines, with a heading that they would leave empty. */
  lines: CharacterRange[];
  /** Values whose sentence stays. */
  values: CharacterRange[];
  /** The holes that change. */
  changing: number[];
  /** The holes that only go along, as fields of the same object. */
  companions: number[];
}

interface SelectionQuery {
  characters: Character[];
  /** It fills one of the holes. */
  value: Node;
  change: TextChange | undefined;
  /** The value brings its own heading or label. */
  hasOwnLabel: boolean;
}

/** A string while its lines are chosen. */
interface Layout {
  /** With `HOLE` or `LONG_TEXT` for each value. */
  text: string;
  /** The expression at each index of the text that is a hole. */
  holes: Map<number, Node>;
  /** The index of the hole that is known to change. */
  blamed: number;
}

/** Stands for a hole with much text of its own, such as the standing rules. It ends a line. */
const LONG_TEXT = '\uFFF9';
const LETTER_OR_HOLE = new RegExp(`[\\p{L}${HOLE}]`, 'u');
/** What may stand between the values of one time, such as the ` (` before its zone. */
const WITHIN_ONE_TIME = /^[^\p{L}\n]{0,3}$/u;
/** The end of the text, a blank line, a Markdown heading or `LONG_TEXT`. */
const ENDS_SECTION = new RegExp(`^\\s*$|^[ \\t]*\\n[ \\t]*\\n|^\\s*(#+ |${LONG_TEXT})`);
/** So many characters before a line are searched for blank lines. */
const LONGEST_GAP = 200;

export function select({ characters, value, change, hasOwnLabel }: SelectionQuery): Selection {
  const layout = layoutOf(characters, value);
  const { text, holes, blamed } = layout;
  const changing = [...holes.keys()].filter(
    (hole) => hole === blamed || isInsideChange(layout, hole, change) || ticksAlong(layout, hole),
  );
  const companions = fieldsOfSameObject(layout).filter((hole) => !changing.includes(hole));
  const lines: CharacterRange[] = [];
  const values: CharacterRange[] = [];
  for (const hole of [...changing, ...companions].sort((a, b) => a - b)) {
    if (isInAny([...lines, ...values], hole)) continue;
    const line = lineAround(text, hole);
    const wholeValue = withRestOfTime(layout, hole);
    const restOfLine = text.slice(line.from, wholeValue.from) + text.slice(wholeValue.to, line.to);
    const isNamed = (hasOwnLabel && hole === blamed) || withHeading(text, line) !== undefined;
    const canLeaveWhole = isField(text.slice(line.from, line.to)) || (isNamed && !LETTER_OR_HOLE.test(restOfLine));
    const previous = lines.at(-1);
    if (!canLeaveWhole) values.push(wholeValue);
    else if (previous && text.slice(previous.to, line.from) === '\n') previous.to = line.to;
    else lines.push(line);
  }
  return { lines: lines.map((range) => withHeading(text, range) ?? range), values, changing, companions };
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

function layoutOf(characters: Character[], value: Node): Layout {
  const blamed = characters.findIndex((each) => each.value?.node.contains(value));
  const holes = new Map<number, Node>();
  let text = '';
  for (const [index, character] of characters.entries()) {
    const node = character.value?.node;
    const isLongText = node !== undefined && index !== blamed && isLong(node);
    if (node && !isLongText) holes.set(index, node);
    text += isLongText ? LONG_TEXT : character.text;
  }
  return { text, holes, blamed };
}

/** Whether the change in the traffic runs from the blamed hole to this one, and so holds the words between them. */
function isInsideChange({ text, blamed }: Layout, hole: number, change: TextChange | undefined): boolean {
  if (!change) return false;
  const between = text.slice(Math.min(hole, blamed) + 1, Math.max(hole, blamed)).split(HOLE);
  const isInChange = (piece: string): boolean => change.before.includes(piece) && change.after.includes(piece);
  return hasWord(between.join('')) && between.every(isInChange);
}

/** Whether a hole is another clock beside the blamed one. A date in a sentence is not worth a pointer. */
function ticksAlong({ text, holes, blamed }: Layout, hole: number): boolean {
  const own = holes.get(blamed);
  const other = holes.get(hole);
  if (!own || !other || !clocksIn(own).length) return false;
  const { from, to } = lineAround(text, hole);
  return clocksIn(other).some(({ precision }) => precision !== 'day' || isField(text.slice(from, to)));
}

/** The labelled values on the lines around one, such as `player.room` beside `player.health`. They tend to change too. */
function fieldsOfSameObject({ text, holes, blamed }: Layout): number[] {
  const ownerOf = (node: Node | undefined): string | undefined => node?.all('member').at(-1)?.children[0]?.text;
  const value = holes.get(blamed);
  if (!value || !ownerOf(value) || clocksIn(value).length) return [];
  return [...holes.keys()].filter((hole) => {
    const { from } = lineAround(text, Math.min(hole, blamed));
    const { to } = lineAround(text, Math.max(hole, blamed));
    return ownerOf(holes.get(hole)) === ownerOf(value) && text.slice(from, to).split('\n').every(isField);
  });
}

function lineAround(text: string, index: number): CharacterRange {
  const endsLine = (character: string | undefined): boolean => character === '\n' || character === LONG_TEXT;
  let from = index;
  let to = index;
  while (from > 0 && !endsLine(text[from - 1])) from--;
  while (to < text.length && !endsLine(text[to])) to++;
  return { from, to };
}

/** A hole with those right beside it that show the same time, as in `{date} {time} ({zone})`. */
function withRestOfTime({ text, holes }: Layout, hole: number): CharacterRange {
  const isOfClock = (index: number): boolean => {
    const node = holes.get(index);
    return node !== undefined && belongsToClock(node);
  };
  if (!isOfClock(hole)) return { from: hole, to: hole + 1 };
  let from = hole;
  for (const earlier of [...holes.keys()].filter((index) => index < hole).reverse()) {
    if (!isOfClock(earlier) || !WITHIN_ONE_TIME.test(text.slice(earlier + 1, from))) break;
    from = earlier;
  }
  let to = from + 1;
  for (const later of [...holes.keys()].filter((index) => index > from)) {
    const between = text.slice(to, later);
    if (!isOfClock(later) || !WITHIN_ONE_TIME.test(between)) break;
    to = later + 1;
    const closesBracket = /[([（]/.test(between) && /[)\]）]/.test(text.charAt(to));
    if (closesBracket) to++;
  }
  return { from, to };
}

/** The lines with the heading above them. Undefined if there is none, or if other text stands under it too. */
function withHeading(text: string, lines: CharacterRange): CharacterRange | undefined {
  const above = text.slice(0, lines.from).trimEnd();
  if (!above || !text.slice(above.length, lines.from).includes('\n')) return undefined;
  const { from } = lineAround(text, above.length - 1);
  const heading = above.slice(from);
  if (!isMovableHeading(heading)) return undefined;
  const rest = text.slice(lines.to);
  const closingTag = closingTagOf(heading);
  if (closingTag) {
    const isClosed = rest.trimStart().startsWith(closingTag);
    return isClosed ? { from, to: text.indexOf(closingTag, lines.to) + closingTag.length } : undefined;
  }
  const isLabelOfValue = /[:：]$/.test(heading) && !/\p{L}/u.test(text.slice(lines.from, lines.to));
  return isLabelOfValue || ENDS_SECTION.test(rest) ? { from, to: lines.to } : undefined;
}
