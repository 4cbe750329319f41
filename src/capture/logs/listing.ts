import type { Stats } from 'node:fs';
import { readdir, stat } from 'node:fs/promises';
import { join, resolve } from 'node:path';

export interface Listed {
  file: string;
  stats: Stats;
  /** The user named this very file, so it is worth a word if it is no log. */
  named: boolean;
}

export interface Listing {
  files: Listed[];
  folders: string[];
  absent: string[];
}

const NEVER_LOGS = new Set(['node_modules', '.git']);
const byName = new Intl.Collator('en', { numeric: true }).compare;

/** The files at and under the paths, each once, in the order in which a person would number them. */
export async function list(paths: string[]): Promise<Listing> {
  const listing: Listing = { files: [], folders: [], absent: [] };
  const seen = new Set<string>();

  async function visit(path: string, named: boolean): Promise<void> {
    const stats = await stat(path).catch(() => undefined);
    if (!stats && named) listing.absent.push(path);
    const identity = stats?.isDirectory() && stats.ino ? `${stats.dev}:${stats.ino}` : resolve(path);
    if (!stats || seen.has(identity)) return;
    seen.add(identity);
    if (stats.isFile()) listing.files.push({ file: path, stats, named });
    if (!stats.isDirectory()) return;
    listing.folders.push(path);
    const names = await readdir(path).catch(() => []);
    for (const name of names.sort(byName)) if (!NEVER_LOGS.has(name)) await visit(join(path, name), false);
  }

  for (const path of paths) await visit(path, true);
  return listing;
}
