// Chooses the stretch of text to tag: a sentence with its label, or a section with its heading.
import { HOLE } from '../../syntax/strings';
import { BREAK } from './text';
import { hasWords, isPlainLabel, refersAhead, refersBack, statesFact } from './wording';

/** Indexes into a text. `to` is one past the end. */
export interface Stretch {
  from: number;
  to: number;
}

export interface Choice extends Stretch {
  /** The words stay in the prompt, and only the value leaves it. */
  keepsWords: boolean;
}

const SENTENCE_END = /(?<!^\W*\d+|\b(?:e\.g|i\.e|vs|no))[.!?]["')]?(?=\s|$)|[。！？]/gi;
const HEADING = /^(#{1,6}\s.*|\*\*[^*]+\*\*:?|\[[^\]]+\]|【.+】|[=-]{2,} .+ [=-]{2,})$/;
const OPENING_TAG = /^<([\w-]+)(?:\s[^<>]*)?>$/;
const MAX_QUOTED_LABEL = 80;

/** A fact leaves the prompt with its label. Anything else stays there, and points to the reminder for its value. */
export function chooseSpan(text: string, index: number): Choice {
  const line = lineAt(text, index);
  const sentence = sentenceAt(text, line, index);
  const words = slice(text, sentence);
  const keep = { ...sentence, keepsWords: true };
  const [before, after] = [
    text.slice(Math.max(0, sentence.from - 200), sentence.from),
    text.slice(sentence.to, sentence.to + 200),
  ];
  const isFact =
    !hasWords(words) ||
    (statesFact(withoutElement(words)) && !/^\W*\d+[.)]\s/.test(words) && !/[<>]/.test(withoutElement(words)));
  if (!isFact || isWrapped(words, before, after) || refersBack(after.trimStart().replace(/(?<=[.!?\n]).*/s, '')))
    return keep;

  const isWholeLine = sentence.from === line.from && sentence.to === line.to;
  const section = isWholeLine ? sectionAround(text, line, hasWords(words)) : undefined;
  if (section) return section;
  return hasWords(words) && !refersAhead(before.trimEnd().replace(/.*\n/s, ''))
    ? { ...sentence, keepsWords: false }
    : keep;
}

/** All the text around an index that the same piece of code writes, up to where other text is filled in. */
export function wholeRun(text: string, index: number, piece: Stretch): Stretch {
  const from = Math.max(piece.from, text.lastIndexOf(BREAK, index) + 1);
  const next = text.indexOf(BREAK, index);
  return { from, to: Math.min(piece.to, next < 0 ? text.length : next) };
}

/** A stretch with the heading above it or the element around it, where these hold nothing else. */
export function withHeading(text: string, stretch: Stretch): Stretch {
  const section = sectionAround(text, trimmed(text, stretch), false);
  return section && !section.keepsWords
    ? { from: Math.min(section.from, stretch.from), to: Math.max(section.to, stretch.to) }
    : stretch;
}

/** Whether fixed text is only headings, elements and labels, in any language. */
export function isOnlyLabels(text: string): boolean {
  const isLabel = (line: string): boolean =>
    !hasWords(withoutElement(line)) ||
    HEADING.test(line) ||
    /^<\/?[\w-]+[^<>]*>$/.test(line) ||
    isPlainLabel(line) ||
    (!/[a-z]/i.test(line) && /^[^。！？，]{1,10}[:：]/.test(line));
  return text.split('\n').every((line) => isLabel(line.trim()));
}

export function leavesElementOpen(text: string): boolean {
  return Array.from(text.matchAll(/^\s*<([\w-]+)>$/gm)).some(([, name]) => !text.includes(`</${name}>`));
}

export function trimmed(text: string, { from, to }: Stretch): Stretch {
  const inner = text.slice(from, to);
  return {
    from: to - inner.trimStart().length,
    to: Math.max(from + inner.trimEnd().length, to - inner.trimStart().length),
  };
}

export function slice(text: string, { from, to }: Stretch): string {
  return text.slice(from, to);
}

function sectionAround(text: string, body: Stretch, hasOwnLabel: boolean): Choice | undefined {
  const gap = /\s*$/.exec(text.slice(Math.max(0, body.from - 200), body.from))?.[0] ?? '';
  const labelEnd = body.from - gap.length;
  if (labelEnd <= 0 || text[labelEnd - 1] === BREAK || gap.split('\n').length > 3) return undefined;
  const line = lineAt(text, labelEnd - 1);
  const label = slice(text, line);
  const rest = text.slice(body.to);
  const element = OPENING_TAG.exec(label)?.[1];
  if (element) {
    const closing = new RegExp(`^\\s*</${element}>`).exec(rest)?.[0];
    return closing === undefined ? undefined : { from: line.from, to: body.to + closing.length, keepsWords: false };
  }
  const endsSection = new RegExp(`^[ \\t]*(\\n\\s*(\\n|#|$|${BREAK})|$|${BREAK})`).test(rest);
  if (HEADING.test(label) && !label.includes(HOLE) && endsSection)
    return { from: line.from, to: body.to, keepsWords: false };
  if (hasOwnLabel || !/[:：]$/.test(label)) return undefined;
  const lead = sentenceAt(text, line, labelEnd - 1);
  if (isPlainLabel(slice(text, lead)) && endsSection) return { from: lead.from, to: body.to, keepsWords: false };
  return lead.to - lead.from <= MAX_QUOTED_LABEL && !slice(text, lead).includes(HOLE)
    ? { from: lead.from, to: body.to, keepsWords: true }
    : undefined;
}

function lineAt(text: string, index: number): Stretch {
  const from = Math.max(text.lastIndexOf('\n', index), text.lastIndexOf(BREAK, index)) + 1;
  const length = text.slice(index).search(new RegExp(`[\\n${BREAK}]|$`));
  return trimmed(text, { from, to: index + length });
}

function sentenceAt(text: string, line: Stretch, index: number): Stretch {
  const ends = Array.from(slice(text, line).matchAll(SENTENCE_END), (end) => line.from + end.index + end[0].length);
  return trimmed(text, {
    from: ends.findLast((end) => end <= index) ?? line.from,
    to: ends.find((end) => end > index) ?? line.to,
  });
}

/** Whether the sentence starts on the line above, or goes on in the next one. */
function isWrapped(sentence: string, before: string, after: string): boolean {
  const startsAbove = /[\p{L},] *\n *$/u.test(before) && /^\p{Ll}[^:]*$/u.test(sentence);
  return startsAbove || (!/[.!?。]$/.test(sentence) && /^ *\n *\p{Ll}[^:\n]*(\n|$)/u.test(after));
}

/** `<time>…</time>` is labelled like `time: …`. */
function withoutElement(sentence: string): string {
  return sentence.replace(/^<([\w-]+)>(.*)<\/\1>$/, '$1: $2').replaceAll('_', ' ');
}
