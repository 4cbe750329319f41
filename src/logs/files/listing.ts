import { type Dirent, existsSync, readdirSync, type Stats, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { realPath } from '../../system/paths';
import { fileOf } from './session-path';

export interface Listed {
  file: string;
  stats: Stats;
}

export interface LogListing {
  files: Listed[];
  folders: string[];
}

interface Entry {
  file: string;
  /** With links resolved. */
  real: string;
}

const NEVER_LOGS = new Set(['node_modules', '.git']);
let collator: Intl.Collator | undefined;

/**
 * The files at and under the paths, each once, with turn-2 before turn-10. Then those in the folders of `companions`
 * whose names have one of the endings. What does not exist is left out.
 */
export function list(paths: string[], companions = new Map<string, Set<string>>()): LogListing {
  const listing: LogListing = { files: [], folders: [] };
  const seen = new Set<string>();
  let followsLinks = true;

  function visit(level: Entry[]): void {
    const folders = [];
    for (const entry of level) {
      const stats = seen.has(entry.real) ? undefined : attempt(() => statSync(fileOf(entry.file)));
      seen.add(entry.real);
      if (stats?.isFile()) listing.files.push({ file: entry.file, stats });
      else if (stats?.isDirectory()) folders.push(entry);
    }
    // Files go first, so that a conversation is known before the subagents in the folder beside it.
    for (const folder of folders) visitFolder(folder, (name) => !NEVER_LOGS.has(name));
  }

  function visitFolder({ file, real }: Entry, isWanted: (name: string) => boolean): void {
    listing.folders.push(file);
    const found = attempt(() => readdirSync(file, { withFileTypes: true })) ?? [];
    const entryIn = (child: Dirent): Entry =>
      child.isSymbolicLink()
        ? entryOf(join(file, child.name))
        : { file: join(file, child.name), real: join(real, child.name) };
    visit(
      found
        .filter((child) => isWanted(child.name) && (followsLinks || !child.isSymbolicLink()))
        .sort(byName)
        .map(entryIn),
    );
  }

  visit(paths.map(entryOf));
  // The user chose the paths, but a log names its companions, and a link among them could lead anywhere.
  followsLinks = false;
  const covered = new Set(listing.folders.map((folder) => resolve(folder)));
  for (const [folder, endings] of companions) {
    if (!existsSync(folder) || covered.has(resolve(folder))) continue;
    visitFolder(entryOf(folder), (name) => [...endings].some((ending) => name.endsWith(ending)));
  }
  return listing;
}

function entryOf(file: string): Entry {
  return { file, real: realPath(file) };
}

function byName(a: Dirent, b: Dirent): number {
  collator ??= new Intl.Collator('en', { numeric: true });
  return collator.compare(a.name, b.name);
}

/** A file can vanish or be locked at any moment. */
function attempt<T>(call: () => T): T | undefined {
  try {
    return call();
  } catch {
    return undefined;
  }
}
