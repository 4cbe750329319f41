// Decides what is tagged for a site: which stretches of text, and which of their words stay in the prompt.
import type { TextChange } from '../../../core/model/evidence';
import { refuse } from '../../edit/refusal';
import { firstForward } from '../../flow/forward';
import { trace } from '../../flow/trace';
import { aliasesOf } from '../../flow/values';
import { volatilesIn } from '../../flow/volatile';
import { placeholdersFor } from '../../prompt/placeholders';
import { nodeAt, nodeOf } from '../../prompt/sites';
import type { Workspace } from '../../semantic/workspace';
import type { Site, Span } from '../../site';
import type { Range } from '../../syntax/change';
import { HOLE } from '../../syntax/strings';
import type { Node } from '../../syntax/tree';
import { quote } from '../../syntax/words';
import {
  chooseSpan,
  isOnlyLabels,
  leavesElementOpen,
  slice,
  trimmed,
  wholeRun,
  withHeading,
  type Stretch,
} from './span';
import { textAtPlaceholder } from './template-text';
import { BREAK, charsOf, stringAround, stringOf, textAround, type Char, type Text } from './text';
import { alternativesTo, changedBeside, dependsOnValue, isRepeated, valuesToTag } from './values';
import { hasWords } from './wording';

/** A stretch of text to tag. */
export interface Tagging extends Stretch {
  chars: Char[];
  /** Where the words stay in the prompt: the values that leave it. */
  values: Stretch[];
  /** The expression that the changing value comes from. */
  source: Node | undefined;
  /** It is in the prompt at some times and not at others, or once for each item. */
  isOptional: boolean;
  /** Why this may not be the place. */
  doubt?: string;
}

const MAX_PLACEHOLDERS = 3;

export function taggingsFor(workspace: Workspace, site: Site, change: TextChange | undefined): Tagging[] {
  const origin = nodeOf(workspace, site);
  const file = site.hole && workspace.file(site.hole.file);
  const hole = site.hole && nodeAt(workspace, site.hole);
  if (site.hole && file && (!hole || isPlaceholder(hole, site.hole))) {
    const filler = site.filler && nodeAt(workspace, site.filler);
    return [atPlaceholder({ ...site.hole, file }, filler ?? origin, change)];
  }
  if (!origin) refuse('Cacheblame could not find where this value enters the text.');
  const [filler] = hole ? [] : firstForward(origin, (node) => placeholdersFor(node).length > 0);
  if (filler) {
    const doubt = `Only its name says that ${quote(filler)} fills this placeholder.`;
    return placeholdersFor(filler)
      .slice(0, MAX_PLACEHOLDERS)
      .map((each) => ({ ...atPlaceholder(each, filler, change), doubt }));
  }
  const taggings = valuesToTag(origin, hole, site.cause === 'dynamic-value')
    .flatMap((value) => [value, ...changedBeside(value, change)])
    .flatMap((value) => atValue(value, change));
  // Several values may share a sentence, and a branch may have been tagged whole for another.
  const longestFirst = taggings.toSorted((a, b) => b.to - b.from - (a.to - a.from));
  const longerThan = (tagging: Tagging): Tagging[] => longestFirst.slice(0, longestFirst.indexOf(tagging));
  return taggings.filter((each) => !longerThan(each).some((other) => overlaps(other, each)));
}

/** A placeholder is a stretch of a string's text, and any other hole is a whole expression. */
function isPlaceholder(node: Node, { start, end }: Span): boolean {
  return node.start !== start || node.end !== end || /^string_(content|fragment)$/.test(node.type);
}

function overlaps(a: Tagging, b: Tagging): boolean {
  const isIn = (char: Char): boolean =>
    char.piece !== undefined &&
    b.chars.slice(b.from, b.to).some(({ piece, start }) => piece?.file === char.piece?.file && start === char.start);
  return a.chars.slice(a.from, a.to).some(isIn);
}

function atValue(value: Node, change: TextChange | undefined): Tagging[] {
  const text = textAround(value);
  const { chars, index } = text;
  const [words, string] = [stringOf(chars), stringAround(value) ?? value];
  const { piece } = chars[index] ?? refuse('Cacheblame could not find where this value enters the text.');
  const own = {
    from: chars.findIndex((each) => each.piece === piece),
    to: chars.findLastIndex((each) => each.piece === piece) + 1,
  };
  const run = wholeRun(words, index, own);
  const whole = (stretch: Stretch): Tagging => ({ chars, ...stretch, values: [], source: value, isOptional: true });
  if (isRepeated(string)) return [whole(withHeading(words, run))];
  const written = slice(words, run);
  const isSection = (isOnlyLabels(written) && !leavesElementOpen(written)) || comesAndGoes(written, change);
  if (!isSection || !dependsOnValue(string, value)) return [atSentence(text, value)];
  const others = run.from === own.from && run.to === own.to ? alternativesTo(string).map(charsOf) : [];
  const isShort = (other: Char[]): boolean => other.length > 0 && other.length < 400;
  return [
    whole(others.length ? run : withHeading(words, run)),
    ...others.filter(isShort).map((other) => ({ ...whole({ from: 0, to: other.length }), chars: other })),
  ];
}

/** Whether traffic shows these fixed words in one request and not in the other. Then they are no standing rule. */
function comesAndGoes(words: string, change: TextChange | undefined): boolean {
  const pieces = words
    .split(new RegExp(`[${HOLE}\\n]`))
    .map((piece) => piece.trim())
    .filter(hasWords);
  const longest = pieces.sort((a, b) => b.length - a.length)[0]?.replace(/^\S+ (?=\S+ )|\W+$/g, '');
  if (!change || !longest) return false;
  const [before, after] = [change.before, change.after].map((value) =>
    (change.left + value + change.right).includes(longest),
  );
  return before !== after;
}

function atPlaceholder(hole: Range, source: Node | undefined, change: TextChange | undefined): Tagging {
  const text = textAtPlaceholder(hole) ?? refuse('Cacheblame could not read the template.');
  const tagging = atSentence(text, source);
  const wide = textAtPlaceholder(hole, true);
  if (!wide) return tagging;
  // An `if` that holds nothing else is tagged from outside, so that the prompt is the same with and without it.
  const words = stringOf(text.chars);
  const branch = slice(words, wholeRun(words, text.index, { from: 0, to: words.length }));
  if (!isOnlyLabels(branch) && !comesAndGoes(branch, change)) return tagging;
  const block = wide.chars[wide.index];
  const inside = text.chars.filter(({ start, end }) => block && block.start <= start && end <= block.end);
  const holdsMore =
    stringOf(inside)
      .split(BREAK)
      .filter((part) => part.trim()).length > 1 && stringOf(inside).length > 400;
  if (holdsMore) return tagging;
  const stretch = withHeading(stringOf(wide.chars), { from: wide.index, to: wide.index + 1 });
  return { chars: wide.chars, ...stretch, values: [], source, isOptional: false };
}

function atSentence({ chars, index }: Text, source: Node | undefined): Tagging {
  const words = stringOf(chars);
  if (words[index] !== HOLE) refuse('Cacheblame could not find where this value enters the text.');
  const { keepsWords, ...chosen } = chooseSpan(words, index);
  const tagging = { chars, ...trimmed(words, chosen), values: [], source, isOptional: false };
  if (!keepsWords) return tagging;
  const moved = chars[index]?.value;
  const isChanging = (at: number): boolean => {
    const value = chars[at]?.value;
    return at === index || (value !== undefined && changesWith(value, moved));
  };
  // Values with no word between them, such as a time and its zone, are one.
  const runs = slice(words, tagging).matchAll(new RegExp(`${HOLE}(?:[^\\p{L}\\n${HOLE}]{0,3}${HOLE}[)）\\]]?)*`, 'gu'));
  const values = Array.from(runs, (run) => ({
    from: tagging.from + run.index,
    to: tagging.from + run.index + run[0].length,
  }));
  const changing = values.filter(({ from, to }) =>
    chars.slice(from, to).some((_, offset) => isChanging(from + offset)),
  );
  // The words of another expression cannot be in the same tags.
  const isOwn = (each: Char): boolean => each.piece === chars[index]?.piece;
  const from = Math.max(tagging.from, chars.findIndex(isOwn));
  return {
    ...tagging,
    ...trimmed(words, { from, to: Math.min(tagging.to, chars.findLastIndex(isOwn) + 1) }),
    values: changing,
  };
}

/** Another value of the sentence leaves too if it is a clock, or a field of the same changing record. */
function changesWith(value: Node, moved: Node | undefined): boolean {
  const isVolatile = (node: Node): boolean => volatilesIn(trace(node, 100)).length > 0;
  if (value.text === moved?.text || isVolatile(value)) return true;
  const recordOf = (node: Node): string | undefined =>
    aliasesOf(node).find((step) => step.node.kind === 'member')?.node.children[0]?.text;
  const record = moved && !isVolatile(moved) ? recordOf(moved) : undefined;
  return record !== undefined && !/^(this|self)$/.test(record) && record === recordOf(value);
}
