// Which version of a dependency the code has to work with.
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isPython } from '../syntax/file';
import type { SourceFile } from '../syntax/tree';

/** A file, and the pattern that finds a package's version in it. */
type Listing = [file: string, pattern: string];

const VERSION = String.raw`(\d+(?:\.\d+)*)`;

/** Whether the project may run on a version below this one. Undefined where it does not say which it uses. */
export function mayBeOlderThan(file: SourceFile, name: string, version: string): boolean | undefined {
  const oldest = oldestVersion(file, name);
  return oldest === undefined ? undefined : oldest.localeCompare(version, 'en', { numeric: true }) < 0;
}

/** The locked version, or else the installed one, or else the lowest that the project declares. */
function oldestVersion(file: SourceFile, name: string): string | undefined {
  const folders = foldersAbove(file.path);
  for (const [listing, pattern] of isPython(file) ? pythonListings(name) : nodeListings(name)) {
    for (const path of folders.map((folder) => join(folder, listing)).filter((each) => existsSync(each))) {
      const version = new RegExp(pattern, 'im').exec(readFileSync(path, 'utf8'))?.[1];
      if (version) return version;
    }
  }
  return undefined;
}

function pythonListings(name: string): Listing[] {
  const locked = String.raw`^name = "${name}"\s+version = "${VERSION}`;
  const declared = String.raw`(?:^|["'])${name}(?:\[.*?\])?\s*(?:[=~>]=|= *"[\^~>=]*)\s*${VERSION}`;
  return [
    ['uv.lock', locked],
    ['poetry.lock', locked],
    ['pdm.lock', locked],
    ['requirements.txt', declared],
    ['pyproject.toml', declared],
  ];
}

function nodeListings(name: string): Listing[] {
  return [
    ['package-lock.json', String.raw`"node_modules/${name}": \{\s+"version": "${VERSION}`],
    ['yarn.lock', String.raw`^"?${name}@.*:\s+version:? "?${VERSION}`],
    ['pnpm-lock.yaml', String.raw`^ +'?/?${name}@${VERSION}`],
    ['bun.lock', String.raw`\["${name}@${VERSION}`],
    [join('node_modules', name, 'package.json'), String.raw`"version":\s*"${VERSION}`],
    ['package.json', String.raw`"${name}":\s*"[\^~>=]*${VERSION}`],
  ];
}

/** Nearest first, up to the root of the repository. */
function foldersAbove(path: string): string[] {
  const folder = dirname(path);
  if (folder === path) return [];
  return existsSync(join(folder, '.git')) ? [folder] : [folder, ...foldersAbove(folder)];
}
