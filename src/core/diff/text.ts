import { memoised } from '../base/memoise';
import { skeleton } from './dynamic';

const STRIDE = 512;
const PROBE = 256;

/** The search for a parent holds one message against many, turn after turn. */
const knownSkeleton = memoised(skeleton);

/** The first index at which two strings differ. */
export function commonPrefix(a: string, b: string): number {
  const most = Math.min(a.length, b.length);
  let i = 0;
  while (i + STRIDE <= most && a.slice(i, i + STRIDE) === b.slice(i, i + STRIDE)) i += STRIDE;
  while (i < most && a.charCodeAt(i) === b.charCodeAt(i)) i++;
  return i;
}

/** The length of the shared end, leaving out the first `skip` characters of each. */
export function commonSuffix(a: string, b: string, skip: number): number {
  const most = Math.min(a.length, b.length) - skip;
  const stretch = (text: string, i: number): string => text.slice(text.length - i - STRIDE, text.length - i);
  let i = 0;
  while (i + STRIDE <= most && stretch(a, i) === stretch(b, i)) i += STRIDE;
  while (i < most && a.charCodeAt(a.length - 1 - i) === b.charCodeAt(b.length - 1 - i)) i++;
  return i;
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
  const first = bare(a.slice(0, STRIDE));
  const second = bare(b.slice(0, STRIDE));
  return (first.startsWith(second) || second.startsWith(first)) && bare(a) === bare(b);
}

/** Whether one text reads as an edit of the other, and not as something else. */
export function isSimilar(a: string, b: string): boolean {
  if (a === b) return true;
  const longer = Math.max(a.length, b.length);
  const prefix = commonPrefix(a, b);
  if (prefix + commonSuffix(a, b, prefix) >= longer * 0.6) return true;
  return sharedLines(a, b) >= longer * 0.5 || (longer < 4000 && knownSkeleton(a) === knownSkeleton(b));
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
