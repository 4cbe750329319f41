import type { Stats } from 'node:fs';
import { readdir, realpath, stat } from 'node:fs/promises';
import { join, resolve } from 'node:path';

export interface Listed {
  file: string;
  stats: Stats;
}

export interface Listing {
  files: Listed[];
  folders: string[];
}

const NEVER_LOGS = new Set(['node_modules', '.git']);
const byName = new Intl.Collator('en', { numeric: true }).compare;

/**
 * The files at and under the paths, each once, with turn-2 before turn-10. Then those in the folders of `companions`
 * whose names have one of the endings. What does not exist is left out.
 */
export async function list(paths: string[], companions = new Map<string, Set<string>>()): Promise<Listing> {
  const listing: Listing = { files: [], folders: [] };
  const seen = new Set<string>();

  async function visit(level: string[]): Promise<void> {
    const folders = [];
    for (const entry of await Promise.all(level.map(lookUp))) {
      if (!entry || seen.has(entry.real)) continue;
      seen.add(entry.real);
      if (entry.stats.isFile()) listing.files.push(entry);
      else if (entry.stats.isDirectory()) folders.push(entry.file);
    }
    // Files go first, so that a conversation is known before the subagents in the folder beside it.
    for (const folder of folders) {
      listing.folders.push(folder);
      const names = (await readdir(folder).catch(() => [])).filter((name) => !NEVER_LOGS.has(name));
      await visit(names.sort(byName).map((name) => join(folder, name)));
    }
  }

  await visit(paths);
  const covered = new Set(listing.folders.map((folder) => resolve(folder)));
  const others = [...companions].filter(([folder]) => !covered.has(resolve(folder)));
  const contents = await Promise.all(others.map(([folder]) => readdir(folder).catch(() => undefined)));
  for (const [i, [folder, endings]] of others.entries()) {
    const names = contents[i];
    if (!names) continue;
    listing.folders.push(folder);
    const wanted = names.filter((name) => [...endings].some((ending) => name.endsWith(ending)));
    await visit(wanted.sort(byName).map((name) => join(folder, name)));
  }
  return listing;
}

async function lookUp(file: string): Promise<(Listed & { real: string }) | undefined> {
  const [stats, real] = await Promise.all([stat(file).catch(() => undefined), realpath(file).catch(() => file)]);
  return stats && { file, stats, real };
}
