// A string as the model reads it, with the way back to the code that writes each character.
import { wrapped } from '../../../syntax/shapes';
import { decode, HOLE, isSubstitution, wholeString } from '../../../syntax/strings';
import type { Node } from '../../../syntax/tree';
import type { TextPart, Value } from './passage';

/** One character, or a `HOLE` for all that a value puts there. */
export interface Character {
  text: string;
  /** The literal that it is in, or the value itself where that is a term of a sum. */
  term: Node;
  start: number;
  end: number;
  value?: Value;
}

/** Indexes of characters. `to` is the first one after it. */
export interface CharacterRange {
  from: number;
  to: number;
}

export function isInAny(ranges: CharacterRange[], index: number): boolean {
  return ranges.some(({ from, to }) => from <= index && index < to);
}

/** The literal or sum of strings that a value is written into. */
export function stringAround(value: Node): Node | undefined {
  const inner = isSubstitution(value.parent) ? value.parent?.parent : value;
  const whole = inner && wholeString(inner);
  return whole && whole !== wrapped(value) && isString(whole) ? whole : undefined;
}

export function isString(node: Node): boolean {
  return termsOf(node).some(({ kind }) => kind === 'string');
}

/** The literals and values that a string is added up from. `a + b` counts as one value unless a literal is beside it. */
export function termsOf(node: Node): Node[] {
  const isSum = node.kind === 'binary' && node.operator === '+';
  const joinsTerms = isSum || node.type === 'concatenated_string' || node.type === 'parenthesized_expression';
  const inner = joinsTerms ? node.children.flatMap(termsOf) : [];
  const isStartOfSum = isSum && node.parent?.operator === '+';
  return isStartOfSum || inner.some(({ kind }) => kind === 'string') ? inner : [node];
}

export function charactersOf(string: Node): Character[] {
  return termsOf(string).flatMap((term): Character[] => {
    if (term.kind !== 'string') return [{ text: HOLE, term, start: term.start, end: term.end, value: { node: term } }];
    const { text, offsets, holes } = decode(term);
    const values = new Map(holes.map(({ index, value }) => [index, valueOfHole(value)]));
    const { end } = term.file.language.bodyOf(term);
    return offsets.map((start, index) => ({
      text: text.charAt(index),
      term,
      start,
      end: offsets[index + 1] ?? end,
      value: values.get(index),
    }));
  });
}

/** With the `!r` or `:%H` that follows it in an f-string. */
function valueOfHole(node: Node): Value {
  const hole = node.parent?.type === 'interpolation' ? node.parent : undefined;
  const format = hole && node.file.text.slice(node.end, hole.end - 1).trimStart();
  return format ? { node, format } : { node };
}

export function textOf(characters: Character[]): string {
  return characters.map(({ text }) => text).join('');
}

/** The fixed text and the values, without the white space at either end. */
export function textPartsOf(characters: Character[]): TextPart[] {
  const text = textOf(characters);
  const parts: TextPart[] = [];
  for (const character of characters.slice(text.length - text.trimStart().length, text.trimEnd().length)) {
    const last = parts.at(-1);
    if (!character.value && typeof last === 'string') parts[parts.length - 1] = last + character.text;
    else parts.push(character.value ?? character.text);
  }
  return parts;
}
