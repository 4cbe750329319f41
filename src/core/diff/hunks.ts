import { diffArrays } from 'diff';
import { isSameList } from '../base/memoise';

/** A stretch of one list and the stretch of the other list that replaces it. */
export interface Hunk {
  before: [start: number, end: number];
  after: [start: number, end: number];
}

/** Past this many edits a shortest script takes too long to find, and would not help a reader. */
const MOST_EDITS = 400;

/** Where two lists differ, in order. The first hunk starts exactly at the first difference. */
export function hunks<T>(before: T[], after: T[]): Hunk[] {
  let start = 0;
  while (start < before.length && start < after.length && before[start] === after[start]) start++;
  // Items that only one side has cannot match. Leaving them out makes unrelated lists as quick as equal ones.
  const old = shared(before, after, start);
  const fresh = shared(after, before, start);
  const values = (list: T[], indexes: number[]): T[] => indexes.map((index) => list[index] as T);
  const script = editScript(values(before, old), values(after, fresh));
  const matches: [number, number][] = script ? [] : greedyMatches(before, after, old, fresh);
  let i = 0;
  let j = 0;
  for (const { added, removed, count } of script ?? []) {
    for (let k = 0; k < count && !added && !removed; k++) matches.push([old[i + k] ?? 0, fresh[j + k] ?? 0]);
    if (!added) i += count;
    if (!removed) j += count;
  }
  const found: Hunk[] = [];
  i = start;
  j = start;
  for (const [a, b] of [...matches, [before.length, after.length] as const]) {
    if (a > i || b > j) found.push({ before: [i, a], after: [j, b] });
    i = a + 1;
    j = b + 1;
  }
  return found;
}

/** Where items only came or went, those that both lists have are in the same order, and there is nothing to search. */
function editScript<T>(before: T[], after: T[]): { added: boolean; removed: boolean; count: number }[] | undefined {
  if (isSameList(before, after)) return [{ added: false, removed: false, count: before.length }];
  return diffArrays(before, after, { maxEditLength: MOST_EDITS });
}

function shared<T>(list: T[], other: T[], start: number): number[] {
  if (start >= list.length || start >= other.length) return [];
  const present = new Set(other.slice(start));
  const indexes: number[] = [];
  for (let i = start; i < list.length; i++) if (present.has(list[i] as T)) indexes.push(i);
  return indexes;
}

/** Matches runs that start at an item which each side has once. */
function greedyMatches<T>(before: T[], after: T[], old: number[], fresh: number[]): [number, number][] {
  const places = (list: T[], indexes: number[]): Map<T, number> => {
    const place = new Map<T, number>();
    for (const index of indexes) place.set(list[index] as T, place.has(list[index] as T) ? -1 : index);
    return place;
  };
  const inBefore = places(before, old);
  const inAfter = places(after, fresh);
  const matches: [number, number][] = [];
  for (const i of old) {
    const [lastI, lastJ] = matches.at(-1) ?? [-2, -2];
    const item = before[i] as T;
    const unique = inBefore.get(item) === i ? (inAfter.get(item) ?? -1) : -1;
    const j = i === lastI + 1 && item === after[lastJ + 1] ? lastJ + 1 : unique;
    if (j >= 0 && j > lastJ) matches.push([i, j]);
  }
  return matches;
}
