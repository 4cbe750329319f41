// A program that finds the history of the captured run would not repeat that run.
import type { Stats } from 'node:fs';

/** In epoch milliseconds. */
export interface Period {
  start: number;
  end: number;
}

const CODE = /\.(?:[cm]?[jt]sx?|pyi?)$/i;

export function isCode(path: string): boolean {
  return CODE.test(path);
}

/** Code is never a leftover, since the user may have written it during the capture. */
export function wasCreatedIn(period: Period | undefined, path: string, stats: Stats): boolean {
  return !isCode(path) && isWithin(period, creationTime(stats));
}

export function wasChangedIn(period: Period | undefined, path: string, stats: Stats): boolean {
  return !isCode(path) && isWithin(period, stats.mtimeMs);
}

/** A copied file is born anew but may keep its time of change, and some file systems keep no time of birth. */
export function creationTime({ birthtimeMs, mtimeMs }: Stats): number {
  return birthtimeMs > 0 ? Math.min(birthtimeMs, mtimeMs) : mtimeMs;
}

function isWithin(period: Period | undefined, time: number): boolean {
  return period !== undefined && period.start <= time && time <= period.end;
}
