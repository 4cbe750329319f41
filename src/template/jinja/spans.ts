// The Jinja library keeps no positions. Its tokens come in the order of the source, so they are paired with the tags there.
import { tokenize } from '@huggingface/jinja';

export type Token = ReturnType<typeof tokenize>[number];

/** A tag of a template, or the bare text between two tags. */
export interface TemplateSpan {
  start: number;
  end: number;
  /** Counts from 1. */
  line: number;
}

const OPENING = /\{[{%#]/g;
const INSIDE_TAG = /"[^"\\]*(?:\\[^][^"\\]*)*"|'[^'\\]*(?:\\[^][^'\\]*)*'|%\}|[{}]/g;
/** The library removes these before it makes tokens. */
const GENERATION_TAG = /^\{%-?\s*(end)?generation\s*-?%\}$/;
const ENDS_A_BLOCK = /^(else$|end)/;

/** With the options that Transformers and llama.cpp use. */
export function tokensOf(source: string): Token[] {
  return tokenize(source.replaceAll('\r\n', '\n'), { lstrip_blocks: true, trim_blocks: true });
}

/** One span for each statement, in the order of a walk through the parsed template. An `elif` is a statement too. */
export function statementSpans(source: string, tokens: Token[]): TemplateSpan[] {
  const tags = tagsIn(source);
  const lines = new LineCounter(source);
  const spans: TemplateSpan[] = [];
  let nextTag = 0;
  for (const [index, { type }] of tokens.entries()) {
    if (type === 'Text') {
      const gapStart = tags[nextTag - 1]?.end ?? 0;
      const gap = source.slice(gapStart, tags[nextTag]?.start);
      const indent = gap.trim() ? gap.length - gap.trimStart().length : 0;
      spans.push({ start: gapStart + indent, end: gapStart + gap.length, line: lines.at(gapStart + indent) });
    } else if (type === 'OpenExpression' || type === 'OpenStatement' || type === 'Comment') {
      const tag = tags[nextTag] ?? { start: source.length, end: source.length };
      nextTag++;
      const endsBlock = type === 'OpenStatement' && ENDS_A_BLOCK.test(tokens[index + 1]?.value ?? '');
      if (!endsBlock) spans.push({ ...tag, line: lines.at(tag.start) });
    }
  }
  return spans;
}

/** The line of a tag that runs on to the end of the source, if there is one. */
export function lineOfUnclosedTag(source: string): number | undefined {
  const last = tagsIn(source).at(-1);
  if (!last || /(\}\}|%\}|#\})$/.test(source.slice(last.start, last.end))) return undefined;
  return new LineCounter(source).at(last.start);
}

function tagsIn(source: string): Omit<TemplateSpan, 'line'>[] {
  const tags: Omit<TemplateSpan, 'line'>[] = [];
  const opening = new RegExp(OPENING);
  for (let match = opening.exec(source); match; match = opening.exec(source)) {
    const end = match[0] === '{#' ? source.indexOf('#}', match.index + 2) + 2 : endOfTag(source, match.index);
    if (!GENERATION_TAG.test(source.slice(match.index, end))) tags.push({ start: match.index, end });
    opening.lastIndex = Math.max(end, match.index + 2);
  }
  return tags;
}

/** Passes over strings, and over the braces of a dictionary. */
function endOfTag(source: string, start: number): number {
  const inside = new RegExp(INSIDE_TAG);
  inside.lastIndex = start;
  let depth = 0;
  for (let match = inside.exec(source); match; match = inside.exec(source)) {
    if (match[0] === '{') depth++;
    if (match[0] === '}' || match[0] === '%}') depth--;
    if (depth === 0) return inside.lastIndex;
  }
  return source.length;
}

/** For offsets that only grow. */
class LineCounter {
  private offset = 0;
  private line = 1;

  constructor(private readonly source: string) {}

  at(offset: number): number {
    for (; this.offset < offset; this.offset++) {
      if (this.source[this.offset] === '\n') this.line++;
    }
    return this.line;
  }
}
