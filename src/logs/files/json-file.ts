import { lstatSync, readFileSync } from 'node:fs';
import type { Json } from '../../core/base/json';
import { MAX_RECORD_BYTES } from '../json/limits';

/** For a file that only adds to what a log says. Undefined if it is missing, a link, too large, or being written. */
export function readJson(file: string): Json | undefined {
  try {
    const stats = lstatSync(file);
    const isReadable = stats.isFile() && stats.size <= MAX_RECORD_BYTES;
    return isReadable ? (JSON.parse(readFileSync(file, 'utf8')) as Json) : undefined;
  } catch {
    return undefined;
  }
}
