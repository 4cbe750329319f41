import { memoised } from '../base/memoise';
import { skeleton } from './dynamic';

/** Long texts are compared this many characters at a time, and the last stretch character by character. */
const STRIDES = [2048, 256, 32];
/** How many characters at the start of two texts show that they differ in more than white space. */
const OPENING = 512;
/** The length of the sample by which a shared document is found. */
const PROBE = 256;
/** Two texts are similar if this share of the longer is the same at their ends, or in whole lines. */
const SIMILAR = { atEnds: 0.6, inLines: 0.5 };
/** Shorter texts are also similar if they differ only in values such as clocks. */
const LONGEST_TEMPLATE = 4000;

/** The search for a parent holds one message against many, turn after turn. */
const knownSkeleton = memoised(skeleton);

/** The first index at which two strings differ. */
export function commonPrefix(a: string, b: string): number {
  const most = Math.min(a.length, b.length);
  let i = 0;
  if (a.charCodeAt(0) !== b.charCodeAt(0)) return 0;
  for (const stride of STRIDES) {
    while (i + stride <= most && a.slice(i, i + stride) === b.slice(i, i + stride)) i += stride;
  }
  while (i < most && a.charCodeAt(i) === b.charCodeAt(i)) i++;
  return i;
}

/** The length of the shared end, leaving out the first `skip` characters of each. */
export function commonSuffix(a: string, b: string, skip: number): number {
  const most = Math.min(a.length, b.length) - skip;
  let i = 0;
  for (const stride of STRIDES) {
    while (i + stride <= most && stretchBeforeEnd(a, i, stride) === stretchBeforeEnd(b, i, stride)) i += stride;
  }
  while (i < most && a.charCodeAt(a.length - 1 - i) === b.charCodeAt(b.length - 1 - i)) i++;
  return i;
}

function stretchBeforeEnd(text: string, distance: number, length: number): string {
  return text.slice(text.length - distance - length, text.length - distance);
}

export function lines(text: string): string[] {
  const all: string[] = [];
  for (let start = 0; start < text.length;) {
    const end = text.indexOf('\n', start) + 1 || text.length;
    all.push(text.slice(start, end));
    start = end;
  }
  return all;
}

/** The offset of each line, and last that of the end. */
export function lineStarts(all: string[]): number[] {
  const starts = [0];
  for (const line of all) starts.push((starts.at(-1) ?? 0) + line.length);
  return starts;
}

/** Whether two texts differ at most in white space. Unrelated texts are told apart by their start alone. */
export function isRespaced(a: string, b: string): boolean {
  const bare = (text: string): string => text.replace(/\s/g, '');
  const first = bare(a.slice(0, OPENING));
  const second = bare(b.slice(0, OPENING));
  return (first.startsWith(second) || second.startsWith(first)) && bare(a) === bare(b);
}

/** Whether one text reads as an edit of the other, and not as something else. */
export function isSimilar(a: string, b: string): boolean {
  if (a === b) return true;
  const longer = Math.max(a.length, b.length);
  const prefix = commonPrefix(a, b);
  if (prefix + commonSuffix(a, b, prefix) >= longer * SIMILAR.atEnds) return true;
  return sharedLines(a, b) >= longer * SIMILAR.inLines || (longer < LONGEST_TEMPLATE && differOnlyInValues(a, b));
}

/** Whether two texts are the same but for clocks, ids and counters. */
export function differOnlyInValues(a: string, b: string): boolean {
  return knownSkeleton(a) === knownSkeleton(b);
}

/** About how many characters of `b` are in `a` too: at both ends, or as whole lines. */
export function sharedLength(a: string, b: string): number {
  const prefix = commonPrefix(a, b);
  return Math.max(prefix + commonSuffix(a, b, prefix), sharedLines(a, b));
}

/** The stretch around the middle of `b` that `a` has too. It finds a document that makes up most of `b`. */
export function sharedRun(a: string, b: string): { start: number; length: number } {
  const middle = Math.floor(b.length / 2);
  const found = b.length > 2 * PROBE ? a.indexOf(b.slice(middle, middle + PROBE)) : -1;
  if (found < 0) return { start: 0, length: 0 };
  const back = commonSuffix(a.slice(0, found), b.slice(0, middle), 0);
  return { start: middle - back, length: back + commonPrefix(a.slice(found), b.slice(middle)) };
}

function sharedLines(a: string, b: string): number {
  const known = new Set(lines(a));
  return lines(b).reduce((sum, line) => sum + (known.has(line) ? line.length : 0), 0);
}
