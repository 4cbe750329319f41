// Cuts a text into what stays the same between its versions and what a reminder fix would move.
import { once } from '../base/memoise';
import { headingStyleOf, isClosingTag, isHeading, isListItem, splitSentences } from '../base/prose';
import { dynamicValues, skeleton } from '../diff/dynamic';
import { render } from '../diff/render';
import type { Content } from '../model/block';

/** `value`: a sentence with another clock, id or counter. `section`: other text that changes, with its label. */
export type ChangeKind = 'fixed' | 'value' | 'section';

export interface Piece {
  changeKind: ChangeKind;
  text: string;
  /** Equal for the pieces that stand in one place in different versions. */
  key: string;
}

export interface CutText {
  /** Joined, they are the whole text. */
  pieces: Piece[];
  /** The sentences that every version has, each once. */
  common: string;
}

/** What a sentence shows by itself, whichever text it is in. */
interface Wording {
  text: string;
  trimmed: string;
  opensItem: boolean;
  readsAsLabel: boolean;
}

/** A sentence in its place in one text. */
interface Sentence {
  text: string;
  trimmed: string;
  changeKind: ChangeKind;
  /** It is on a line of a list. */
  isItem: boolean;
  isLabel: boolean;
}

/** A line that has its label in it, such as `Branch: main`. */
const OWN_LABEL = /^[^:]{1,40}: \S/;

/** A section takes in at most this many unchanged items on either side, and separators of this many characters. */
const MOST_ITEMS = 8;
const LONGEST_GAP = 40;

/** Each version is the blocks that one request has in the same place. */
export function cutterOf(versions: Content[][]): (content: Content) => CutText {
  const distinct = [...new Map(versions.map((blocks) => [blocks.map(({ hash }) => hash).join(), blocks])).values()];
  const split = once(splitter());
  const changeKindOf = changeKindsOf(distinct, split);
  // A label goes with its section even in a version where nothing under it differs.
  const labels = new Set<string>();
  for (const content of distinct.flat()) {
    const sentences = sentencesOf(split(content), changeKindOf);
    widenSections(sentences);
    for (const { isLabel, changeKind, trimmed } of sentences)
      if (isLabel && changeKind === 'section') labels.add(trimmed);
  }
  return (content) => {
    const sentences = sentencesOf(split(content), changeKindOf);
    const common = new Set(sentences.filter(({ changeKind }) => changeKind === 'fixed').map(({ trimmed }) => trimmed));
    common.delete('');
    for (const sentence of sentences) if (labels.has(sentence.trimmed)) sentence.changeKind = 'section';
    widenSections(sentences);
    return { pieces: joined(sentences, common), common: [...common].join('\n') };
  };
}

/** The text with its clocks and dates blanked. */
export function timeless(text: string): string {
  const times = dynamicValues(text).filter(({ kind }) => kind === 'clock' || kind === 'date');
  return times.reduceRight((rest, { start, end }) => rest.slice(0, start) + rest.slice(end), text);
}

/** Cuts texts into sentences. A version mostly repeats the lines of the one before it, and those are read once. */
function splitter(): (content: Content) => Wording[] {
  let last: Wording[] = [];
  return (content) => {
    const texts = splitSentences(render(content));
    const known = last;
    last = (texts.length ? texts : ['']).map((text, i) => (known[i]?.text === text ? known[i] : wordingOf(text)));
    return last;
  };
}

function wordingOf(text: string): Wording {
  const trimmed = text.trim();
  return { text, trimmed, opensItem: isListItem(text), readsAsLabel: isHeading(trimmed) };
}

/** Tells how a sentence changes, from the versions that have it and those that have it with other values. */
function changeKindsOf(versions: Content[][], split: (content: Content) => Wording[]): (trimmed: string) => ChangeKind {
  const trimmed = (blocks: Content[]): string[] =>
    ([] as Wording[]).concat(...blocks.map(split)).map((one) => one.trimmed);
  // The sentences that every version so far has.
  let fixed: Set<string> | undefined;
  for (const version of versions) fixed = new Set(trimmed(version).filter((text) => fixed?.has(text) ?? true));
  const isFixed = (text: string): boolean => !text || (fixed?.has(text) ?? true);

  // A value is words that two versions fill in differently. It need not be in every version.
  const fillings = new Map<string, Set<string>>();
  for (const version of versions) {
    const own = new Map<string, string>();
    for (const text of trimmed(version).filter((sentence) => !isFixed(sentence))) {
      const words = skeleton(text);
      own.set(words, `${own.get(words) ?? ''}${text}\n`);
    }
    for (const [words, text] of own) fillings.set(words, (fillings.get(words) ?? new Set<string>()).add(text));
  }
  return (text) => {
    if (isFixed(text)) return 'fixed';
    const hasSeveralFillings = (fillings.get(skeleton(text))?.size ?? 0) > 1;
    return hasSeveralFillings ? 'value' : 'section';
  };
}

function sentencesOf(wordings: Wording[], changeKindOf: (trimmed: string) => ChangeKind): Sentence[] {
  let startsLine = true;
  let isItem = false;
  return wordings.map(({ text, trimmed, opensItem, readsAsLabel }) => {
    if (startsLine) isItem = opensItem;
    startsLine = text.endsWith('\n');
    return { text, trimmed, changeKind: changeKindOf(trimmed), isItem, isLabel: !isItem && readsAsLabel };
  });
}

/** Gives each section its label, the rest of its list and its closing tag. */
function widenSections(sentences: Sentence[]): void {
  sentences.forEach(({ changeKind }, i) => {
    if (changeKind !== 'section') return;
    for (const sentence of sentences.slice(sectionStart(sentences, i), i)) sentence.changeKind = 'section';
  });
  let last: Sentence | undefined;
  let items = 0;
  for (const sentence of sentences) {
    const { changeKind, isItem, trimmed } = sentence;
    if (!trimmed && last?.isLabel) continue;
    items = changeKind === 'fixed' ? items + 1 : 0;
    const isOpen = last?.changeKind === 'section' && !isClosingTag(last.trimmed) && items <= MOST_ITEMS;
    const isBody = changeKind === 'value' && last?.isLabel && !hasClock(trimmed);
    if (isOpen && (isItem || isBody || isClosingTag(trimmed))) sentence.changeKind = 'section';
    last = sentence;
  }
}

/** Whether a sentence has a time or a date. It never joins a section beside it, since it is a fault of its own. */
function hasClock(text: string): boolean {
  return timeless(text) !== text;
}

/** The index of the label above a changing sentence, or of the last such sentence where little lies between them. */
function sectionStart(sentences: Sentence[], from: number): number {
  const own = sentences[from];
  if (!own || own.isLabel) return from;
  let start = from;
  let items = 0;
  let gap = 0;
  const needsLabel = own.isItem || !OWN_LABEL.test(own.trimmed);
  for (let i = from - 1; i >= 0 && items <= MOST_ITEMS && gap <= LONGEST_GAP; i--) {
    const { changeKind, trimmed, isItem, isLabel } = sentences[i] ?? own;
    if (changeKind === 'section') return i;
    if (changeKind === 'value' && !isItem && hasClock(trimmed)) break;
    if (isLabel && needsLabel && gap === 0) start = i;
    if (isLabel && headingStyleOf(trimmed) === 'title') break;
    if (changeKind === 'fixed' && isItem) items++;
    else if (changeKind === 'fixed') gap += trimmed.length;
  }
  return start;
}

/** Joins the sentences that belong together into pieces. `common` are those that every version has. */
function joined(sentences: Sentence[], common: Set<string>): Piece[] {
  const pieces: Piece[] = [];
  let lastFixed = '';
  let place = 0;
  for (const { text, trimmed, changeKind, isLabel } of sentences) {
    const last = pieces.at(-1);
    const isOwnLabel = isLabel && changeKind === 'section' && common.has(trimmed);
    const startsSection = isOwnLabel && headingStyleOf(trimmed) === 'title';
    const goesOn = last?.changeKind === changeKind && changeKind !== 'value' && !startsSection;
    const isBlankInSection = !trimmed && last?.changeKind === 'section';
    if (last && (goesOn || isBlankInSection)) {
      last.text += text;
    } else if (isOwnLabel) {
      pieces.push({ changeKind, text, key: trimmed });
    } else if (changeKind === 'fixed') {
      pieces.push({ changeKind, text, key: `${lastFixed} ` });
    } else {
      // Changing text is known by the fixed sentence before it, and its number since.
      pieces.push({ changeKind, text, key: `${lastFixed} ${place}` });
      place++;
    }
    if (changeKind === 'fixed' && trimmed) {
      lastFixed = trimmed;
      place = 0;
    }
  }
  return pieces;
}
