// A string as the model reads it, with the way back to the code that writes each character.
import { insertion, replacement, type CodeChange } from '../../../syntax/change';
import { writerOf } from '../../../syntax/languages';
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

/** The literal or sum of strings that a value is written into. */
export function stringAround(value: Node): Node | undefined {
  const inner = isSubstitution(value.parent) ? value.parent?.parent : value;
  const whole = inner && wholeString(inner);
  return whole && whole !== wrapped(value) && isString(whole) ? whole : undefined;
}

export function isString(node: Node): boolean {
  return termsOf(node).some(({ kind }) => kind === 'string');
}

function termsOf(node: Node): Node[] {
  const isSum = node.kind === 'binary' && node.operator === '+';
  const isJoint = isSum || node.type === 'concatenated_string' || node.type === 'parenthesized_expression';
  const inner = isJoint ? node.children.flatMap(termsOf) : [];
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

export function valueOfHole(node: Node): Value {
  const hole = node.parent?.type === 'interpolation' ? node.parent : undefined;
  const format = hole && node.file.text.slice(node.end, hole.end - 1).trimStart();
  return format ? { node, format } : { node };
}

export function textOf(characters: Character[]): string {
  return characters.map(({ text }) => text).join('');
}

/** Without the white space at either end. */
export function partsOf(characters: Character[]): TextPart[] {
  const text = textOf(characters);
  const parts: TextPart[] = [];
  for (const character of characters.slice(text.length - text.trimStart().length, text.trimEnd().length)) {
    const last = parts.at(-1);
    if (!character.value && typeof last === 'string') parts[parts.length - 1] = last + character.text;
    else parts.push(character.value ?? character.text);
  }
  return parts;
}

/** Puts fixed text, which needs no escapes, or nothing in place of some stretches of a string. */
export function rewrite(
  string: Node,
  characters: Character[],
  stretches: (CharacterRange & { text: string })[],
): CodeChange[] {
  const isGone = (index: number): boolean => stretches.some(({ from, to }) => from <= index && index < to);
  const kept = characters.filter((_, index) => !isGone(index));
  const [only] = kept;
  const isOneValue = only?.value && kept.length === 1 && !only.value.format && stretches.every(({ text }) => !text);
  if (isOneValue && only.value) return [replacement(string, only.value.node.text)];

  const terms = termsOf(string);
  const emptied: Node[] = [];
  const changes: CodeChange[] = [];
  for (const term of terms) {
    const own: CodeChange[] = [];
    for (const { from, to, text } of stretches) {
      const gone = characters.slice(from, to).filter((character) => character.term === term);
      const first = gone[0];
      const last = gone.at(-1);
      if (!first || !last) continue;
      const added = first === characters[from] ? text : '';
      const before = characters[from - 1];
      if (added && term.kind !== 'string' && before?.term.kind === 'string' && !isGone(from - 1)) {
        // The text joins the literal before it, and the term goes.
        changes.push(insertion(term.file, before.end, added));
        own.push(replacement(term, ''));
        continue;
      }
      const code = term.kind === 'string' || !added ? added : writerOf(term.file).string(added);
      own.push(replacement({ file: term.file, start: first.start, end: last.end }, code));
    }
    if (!own.length) continue;
    const rest = kept.filter((character) => character.term === term);
    if (!rest.length && own.every(({ text }) => !text)) emptied.push(term);
    else if (isSpareTemplate(term, rest)) changes.push(replacement(term, plainString(term, characters, stretches)));
    else changes.push(...own, ...withoutSparePrefix(term, rest));
  }
  return [...changes, ...withoutTerms(terms, emptied)];
}

/** Linters report a template that could be a plain string. */
function isSpareTemplate(term: Node, rest: Character[]): boolean {
  const isPlainTemplate = term.type === 'template_string' && term.field !== 'arguments';
  return isPlainTemplate && !term.text.includes('\n') && !rest.some(({ value }) => value);
}

function plainString(term: Node, characters: Character[], stretches: (CharacterRange & { text: string })[]): string {
  const texts = characters.map((character, index) => {
    const stretch = stretches.find(({ from, to }) => from <= index && index < to);
    if (character.term !== term) return '';
    if (!stretch) return character.text;
    return stretch.from === index ? stretch.text : '';
  });
  return writerOf(term.file).string(texts.join(''));
}

/** Linters report an f-string with no value in it. */
function withoutSparePrefix(term: Node, rest: Character[]): CodeChange[] {
  const isSpare = /^f["']/.test(term.text) && !rest.some(({ value, text }) => value || /[{}]/.test(text));
  return isSpare ? [replacement({ file: term.file, start: term.start, end: term.start + 1 }, '')] : [];
}

/** Each term goes with the operator after it, or at the end of the sum with the one before. */
function withoutTerms(terms: Node[], emptied: Node[]): CodeChange[] {
  const lastKept = terms.findLastIndex((term) => !emptied.includes(term));
  return emptied.map((term) => {
    const index = terms.indexOf(term);
    const { file } = term;
    if (index < lastKept) return replacement({ file, start: term.start, end: terms[index + 1]?.start ?? term.end }, '');
    return replacement({ file, start: terms[index - 1]?.end ?? term.start, end: term.end }, '');
  });
}
