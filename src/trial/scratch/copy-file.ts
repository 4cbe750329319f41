import {
  chmodSync,
  constants,
  copyFileSync,
  mkdirSync,
  readFileSync,
  utimesSync,
  writeFileSync,
  type Stats,
} from 'node:fs';
import { dirname } from 'node:path';
import type { Moves } from './moves';

const SETTINGS = /\.(?:json|jsonc|ya?ml|toml|ini|cfg|conf)$|[\\/]\.env(?:\.[\w.]+)?$|[\\/]\.\w+rc$/i;
const LARGEST_SETTINGS_BYTES = 1_000_000;
const OWNER_WRITES = 0o200;

/** Keeps the file's times, which build tools compare. A settings file gets the copies' paths for the real ones. */
export function copyFile(from: string, to: string, stats: Stats, moves: Moves): void {
  mkdirSync(dirname(to), { recursive: true });
  copyFileSync(from, to, constants.COPYFILE_FICLONE);
  if (!(stats.mode & OWNER_WRITES)) chmodSync(to, stats.mode | OWNER_WRITES);
  if (SETTINGS.test(from) && stats.size <= LARGEST_SETTINGS_BYTES) {
    const text = readFileSync(to, 'utf8');
    const moved = moves.inText(text);
    if (moved !== text) writeFileSync(to, moved);
  }
  utimesSync(to, stats.atime, stats.mtime);
}
