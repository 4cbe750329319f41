// Finds what a copy of the project needs. It is done once, for all runs.
import { readdirSync, statSync, type Stats } from 'node:fs';
import { join, relative } from 'node:path';
import { count } from '../../core/base/format';
import { isInside, realPath } from '../../system/paths';
import { CannotTry } from '../cannot-try';
import { isDependencyFolder } from './dependencies';

const MOST_FILES = 100_000;
const MOST_GIGABYTES = 2;
const NOT_COPIED = ['.git', '__pycache__', '.mypy_cache', '.pytest_cache', '.ruff_cache'];

/** Each name is a path from the project's folder. A folder comes before what it holds. */
export interface ProjectListing {
  folders: string[];
  files: { name: string; stats: Stats }[];
  /** Links to folders, with the real path that each leads to. A link to a file counts as that file. */
  links: { name: string; target: string }[];
  dependencies: string[];
  bytes: number;
}

export function listProject(root: string): ProjectListing {
  const listing: ProjectListing = { folders: [''], files: [], links: [], dependencies: [], bytes: 0 };
  for (const folder of listing.folders) {
    for (const entry of readdirSync(join(root, folder), { withFileTypes: true })) {
      if (!NOT_COPIED.includes(entry.name)) add(listing, root, join(folder, entry.name), entry.isSymbolicLink());
    }
    if (listing.files.length > MOST_FILES || listing.bytes > MOST_GIGABYTES * 1e9) {
      const limit = `${count(MOST_FILES)} files and ${MOST_GIGABYTES} GB`;
      throw new CannotTry(`A trial copies ${root}, and takes at most ${limit}. Capture the agent in its own folder.`);
    }
  }
  return listing;
}

function add(listing: ProjectListing, root: string, name: string, isLink: boolean): void {
  const path = join(root, name);
  const stats = statSync(path, { throwIfNoEntry: false });
  if (stats?.isFile()) {
    listing.files.push({ name, stats });
    listing.bytes += stats.size;
  }
  if (!stats?.isDirectory()) return;
  if (isLink) listing.links.push({ name, target: realPath(path) });
  else if (isDependencyFolder(path)) listing.dependencies.push(name);
  else listing.folders.push(name);
}

/** Where a link of the copy leads: to the copy of its target, if the project holds that. */
export function targetInCopy(target: string, root: string, copy: string): string {
  return isInside(target, root) ? join(copy, relative(root, target)) : target;
}
