// Chooses what to take out of a text: the sentence or section around a value, with its label and nothing more.
import { HOLE } from '../../syntax/strings';
import { refuse } from '../../edit/refusal';
import { givesInstruction, hasWords, refersBack, statesFact } from './wording';

export interface Excerpt {
  from: number;
  to: number;
  /** A heading or sentence above that says what the value is, and that has to stay. */
  context: string;
  /** The words around the value are needed where they are, so only the value goes, and a pointer takes its place. */
  keepsWords: boolean;
}

const HEADING = /^\s*(#{1,6} .*|\*\*[^*]+\*\*:?|[=-]{2,} ?\w.*[=-]{2,}|\[[^\]]+\]|[A-Z][A-Z _]{3,}:?)\s*$/;
const CLAUSE_BREAK = /,\s+(?:(?:and|so|but)\s+)?|;\s+|\s[—–-]\s|\s(?:and|so)\s|\s?[()]/g;

/** `targets` are the indexes of the holes to move, in order, and `prompts` those of holes that bring sentences. */
export function excerptsOf(text: string, targets: number[], prompts: number[]): Excerpt[] {
  const breaks = sentenceBreaks(text, prompts);
  const joined: Excerpt[] = [];
  for (const target of targets) {
    const next = sentenceAround(text, target, breaks);
    const last = joined.at(-1);
    if (last && (next.from <= last.to || !text.slice(last.to, next.from).trim())) {
      last.to = Math.max(last.to, next.to);
      last.keepsWords ||= next.keepsWords;
    } else joined.push(next);
  }
  return joined.map((excerpt) => {
    const whole = excerpt.keepsWords ? excerpt : withLabel(text, excerpt);
    if (!whole.keepsWords && !isBalanced(text.slice(whole.from, whole.to))) {
      refuse('The value is part of a tag or a bracket that holds more than it.');
    }
    const following = /^[ \t]*\n?[ \t]*(.*?(?:[.!?](?=\s)|$))/m.exec(text.slice(whole.to, whole.to + 300));
    return following?.index === 0 && refersBack(following[1]!) ? { ...whole, keepsWords: true } : whole;
  });
}

function isBalanced(text: string): boolean {
  const count = (pattern: RegExp): number => text.match(pattern)?.length ?? 0;
  const tags = count(/<[\p{L}\uFFFC][^<>]*(?<!\/)>/gu) - count(/<\/[^<>]+>/g);
  return tags === 0 && count(/[([{]/g) === count(/[)\]}]/g) && count(/"/g) % 2 === 0;
}

/** The stretches of white space, some of them empty, that end one sentence and start the next. */
function sentenceBreaks(text: string, prompts: number[]): [number, number][] {
  const candidates = new RegExp(String.raw`\s+(?:\|\s+)?|(?<=[。！？${HOLE}])|(?=${HOLE})`, 'g');
  return Array.from(text.matchAll(candidates), ({ 0: gap, index }): [number, number] => [
    index,
    index + gap.length,
  ]).filter(([from, to]) => {
    const [before, gap, after] = [
      text.slice(Math.max(0, from - 200), from),
      text.slice(from, to),
      text.slice(to, to + 80),
    ];
    if (gap.includes('\n')) return !isWrapped(before, gap, after);
    if (gap.includes('|') || (prompts.includes(to) && before.endsWith(HOLE)) || /[。！？]$/.test(before)) return true;
    if (/[.!?]["')]?$/.test(before))
      return (
        !/(\b(e\.g|i\.e|etc|vs|no|[ap]\.m)|(^|\n)\s*\d+)\.$/i.test(before) &&
        (gap !== '' || /[a-z]{2}[.!?]$/.test(before))
      );
    if (before.endsWith(`${HOLE}]`)) return gap !== '';
    if (!before.endsWith(HOLE)) return false;
    return prompts.includes(from - 1) || (after.startsWith(HOLE) ? !gap : /^[A-Z][a-z]+ [a-z]/.test(after));
  });
}

/** Whether a line break falls inside a sentence. */
function isWrapped(before: string, gap: string, after: string): boolean {
  const line = before.slice(before.lastIndexOf('\n') + 1);
  if (/\n\s*\n/.test(gap) || HEADING.test(line) || /^[\w ]{1,25}[:=]/.test(after)) return false;
  return /\b(is|are|at|on|of|the|and|as|to|in)$|,$/.test(line) || (/[^.!?:>]$/.test(line) && /^[a-z]/.test(after));
}

function sentenceAround(text: string, target: number, breaks: [number, number][]): Excerpt {
  const from = breaks.findLast(([, end]) => end <= target)?.[1] ?? 0;
  const to = breaks.find(([start]) => start > target)?.[0] ?? text.trimEnd().length;
  const sentence = text.slice(from, to);
  if (statesFact(sentence)) return { from, to, context: '', keepsWords: false };

  // One clause may state the fact while another gives an instruction.
  const cuts = Array.from(sentence.matchAll(CLAUSE_BREAK), ({ 0: gap, index }) => [
    from + index,
    from + index + gap.length,
  ]);
  const [gapStart, start] = cuts.findLast(([, end]) => end! <= target) ?? [from, from];
  const end = cuts.find(([each]) => each! > target)?.[0] ?? to;
  const clause = text.slice(start, end);
  if (!statesFact(clause) || !/:|\bis\b|'s\b/.test(clause.slice(0, target - start!))) {
    refuse(
      'The value is part of an instruction, and instructions belong in the system prompt. Reword it as a fact of its own first.',
    );
  }
  if (text[start! - 1] === '(' && text[end] === ')')
    return { from: gapStart!, to: end + 1, context: '', keepsWords: false };
  const isTail = end === to && /^,? and /.test(text.slice(gapStart, start));
  if (isTail) return { from: gapStart!, to: to - Number(/[.!]$/.test(clause)), context: '', keepsWords: false };
  return { from: start!, to: end, context: '', keepsWords: true };
}

/** Grows an excerpt over the tags, fences and headings that hold nothing else. */
function withLabel(text: string, excerpt: Excerpt): Excerpt {
  const { from, to } = excerpt;
  const above = /([^\n]*\S)([ \t]*\n\s*)$/.exec(text.slice(Math.max(0, from - 400), from));
  const below = /^([ \t]*(?:\n\s*|$))([^\n]*)/.exec(text.slice(to, to + 400));
  if (!above) return excerpt;
  const [line, next] = [above[1]!.trim(), below?.[2]!.trim()];
  const start = from - above[2]!.length - line.length;
  const isBare = !hasWords(text.slice(from, to).replace(/^```\w*/, ''));
  const tag = /^<([\w-]+)[^<>]*>$/.exec(line)?.[1];
  const closing = tag ? `</${tag}>` : /^(```|"""|---)/.exec(line)?.[0];
  if (closing && next === closing && (tag || isBare)) {
    return withLabel(text, { ...excerpt, from: start, to: to + below![1]!.length + closing.length });
  }

  const isHeading = HEADING.test(line);
  if (!isHeading && !/[:：]$/.test(line)) return excerpt;
  const sentences = line.split(/(?<=[.!?])\s+/);
  const label = isHeading ? line : sentences.at(-1)!;
  const isOrder = givesInstruction(label) || label.includes(HOLE + HOLE);
  const endsParagraph = below !== null && /\n\s*\n/.test(below[1]!);
  const endsSection = next === '' || (next !== undefined && (HEADING.test(next) || next.startsWith('</')));
  const isClose = !/\n\s*\n/.test(above[2]!);
  const isOnlyContent =
    endsSection || (endsParagraph && (isClose || isBare)) || (isBare && !isHeading && below !== null);
  if (isOrder) {
    const lead = !isHeading && refersBack(label) ? sentences.at(-2) : undefined;
    const context = lead && !givesInstruction(lead) ? `${lead} ${label}` : label;
    return isBare || isOnlyContent ? { ...excerpt, context, keepsWords: !isHeading } : excerpt;
  }
  if (!isOnlyContent) return isBare ? { ...excerpt, context: label } : excerpt;
  const grown = { ...excerpt, from: start + line.length - label.length };
  return isHeading ? grown : withLabel(text, grown);
}
