// The fixed text of a file, cut at its holes and placeholders, in a form that can be compared with what was sent.
import { once } from '../../core/base/memoise';
import { placeholdersIn } from '../prompt/placeholders';
import { textsIn } from '../prompt/template-files';
import type { Span } from '../site';
import { decode, HOLE, wholeString, type Literal } from '../syntax/strings';
import { KEYED_TAG } from '../syntax/tags';
import type { Node, SourceFile } from '../syntax/tree';

/** A string with all that is joined to it by `+`, or a template file. There is a piece on each side of each gap. */
export interface SourcePassage {
  file: SourceFile;
  literal: Node | undefined;
  pieces: FixedText[];
  gaps: PassageGap[];
}

export interface FixedText {
  /** Squeezed. */
  text: string;
  /** Where in the file a character of `text` is. */
  offsetOf(index: number): number;
}

export interface PassageGap {
  span: Span;
  /** The expression in a hole. A placeholder has none. */
  value?: Node;
  /** A placeholder's variable and members. */
  names?: string[];
}

/** Indenting, joining, folding, and doubled braces or percent signs change these between the source and the wire. */
const LOOSE = /[\s{}%]/g;
const KEPT = /[^\s{}%]/g;

/** With its quotes. A shorter one cannot be told from other text. */
const SHORTEST_LITERAL = 5;

export function squeeze(text: string): string {
  return text.replace(LOOSE, '');
}

/** Only literals whose source passes `hint` are decoded. */
export function passagesIn(file: SourceFile, hint: RegExp): SourcePassage[] {
  if (file.grammar) {
    return literalsIn(file).flatMap((node) => {
      if (!hint.test(node.text)) return [];
      const literal = decode(node);
      return [passageOf(file, node, literal, (index) => literal.offsets[index] ?? node.start)];
    });
  }
  return textsIn(file).flatMap(({ start, end, hasEscapes }) => {
    const source = file.text.slice(start, end);
    // Spaces of the same length keep the offsets.
    const text = hasEscapes ? source.replace(/\\[nt\n]|\\(?=")/g, (escape) => ' '.repeat(escape.length)) : source;
    return hint.test(text) ? [passageOf(file, undefined, { text, holes: [] }, (index) => start + index)] : [];
  });
}

/** Without docstrings and the names of modules. */
const literalsIn = once((file: SourceFile): Node[] => {
  const wholes = new Set(file.root.all('string').map(wholeString));
  return [...wholes].filter(
    (node) =>
      node.end - node.start >= SHORTEST_LITERAL &&
      node.parent?.type !== 'expression_statement' &&
      node.field !== 'source',
  );
});

function passageOf(
  file: SourceFile,
  literal: Node | undefined,
  { text, holes }: Pick<Literal, 'text' | 'holes'>,
  offsetAt: (index: number) => number,
): SourcePassage {
  const placeholders = placeholdersIn(text).filter(({ start, end }) => !text.slice(start, end).includes(HOLE));
  const cuts = [
    ...holes.map(({ index, value }) => ({ start: index, end: index + 1, gap: { span: value.span, value } })),
    ...placeholders.map(({ start, end, names }) => ({
      start,
      end,
      gap: {
        names,
        get span(): Span {
          return file.span(offsetAt(start), offsetAt(end - 1) + 1);
        },
      },
    })),
  ].sort((a, b) => a.start - b.start);
  const pieces = [0, ...cuts.map(({ end }) => end)].map((start, position): FixedText => {
    // Tags are gone by the time that the text is sent.
    const source = text.slice(start, cuts[position]?.start).replace(KEYED_TAG, (tag) => ' '.repeat(tag.length));
    return {
      text: squeeze(source),
      offsetOf: (index) => offsetAt(start + ([...source.matchAll(KEPT)][index]?.index ?? 0)),
    };
  });
  return { file, literal, pieces, gaps: cuts.map(({ gap }) => gap) };
}
