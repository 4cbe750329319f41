import { isObject } from '../../core/base/json';
import type { Exchange } from '../../core/model/exchange';

/*
 * The capture file is JSON Lines, and is appended to. docs/privacy.md describes it.
 *
 * A part is named by a digest of its content and written before its first use. So writers need not know of each other
 * or of what the file already holds, and a line that was cut spoils only the exchange that it belonged to.
 */

export const VERSION = 1;
export const HEADER = JSON.stringify({ cacheblame: 'capture', version: VERSION });

/** Replaces the first header once a write has failed. It has the same length, so it needs no room on a full disk. */
export const PARTIAL_HEADER = JSON.stringify({ cacheblame: 'partial', version: VERSION });

/** Inside a `value` or an `exchange`, a string that starts with this stands for the part with that id. */
export const REFERENCE = '@';

/** A stretch of an earlier list. */
export type Run = [list: string, start: number, count: number];

export type StoredExchange = Omit<Exchange, 'source'>;

/** Traffic that was sent and could not be recorded. */
export interface Uncaptured {
  time: number;
  url: string;
  reason: string;
}

/** Lines that say what drove a program. src/capture/input makes and reads them. */
export interface InputLines {
  lines: { id: string }[];
}

/** True for the first line of a capture of any version. */
export function isCaptureHeader(record: unknown): boolean {
  return isObject(record) && (record.cacheblame === 'capture' || record.cacheblame === 'partial');
}

export class NewerCaptureError extends Error {
  constructor() {
    super('This capture was written by a newer Cacheblame. Update Cacheblame to open it.');
  }
}

/** How the id of each input to one launch starts. The readers of turns pass over a line with an id that nothing uses. */
export function inputIdPrefix(launchTime: number): string {
  return `input-${launchTime}-`;
}

export function surroundingsIdPrefix(launchTime: number): string {
  return `surroundings-${launchTime}-`;
}
