// Dependencies are too large to copy, so the copy links to them.
import { copyFileSync, cpSync, existsSync, mkdirSync, readdirSync, statSync, symlinkSync } from 'node:fs';
import { basename, dirname, join, relative, sep } from 'node:path';
import { isInside, realPath } from '../../system/paths';

/** Tools write these into node_modules. */
const CACHES = ['.cache', '.vite', '.vite-temp', '.tmp'];

export interface CopiedFolder {
  folder: string;
  copy: string;
}

export function isDependencyFolder(path: string): boolean {
  return basename(path) === 'node_modules' || ['pyvenv.cfg', 'conda-meta'].some((name) => existsSync(join(path, name)));
}

export function linkDependencies(from: string, to: string, project: CopiedFolder): void {
  if (basename(from) === 'node_modules') linkPackages(from, to, project);
  else linkFolder(from, to);
}

/** On Windows, only a junction needs no privilege. */
export function linkFolder(target: string, path: string): void {
  mkdirSync(dirname(path), { recursive: true });
  try {
    symlinkSync(target, path, 'junction');
  } catch (error) {
    // Some file systems have no links at all.
    if ((error as NodeJS.ErrnoException).code !== 'ENOTSUP') throw error;
    cpSync(target, path, { recursive: true, preserveTimestamps: true });
  }
}

/** A link for each package, so that a workspace's own packages lead to their edited copies. */
function linkPackages(from: string, to: string, project: CopiedFolder): void {
  mkdirSync(to, { recursive: true });
  for (const name of readdirSync(from)) {
    const path = join(from, name);
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats || CACHES.includes(name)) continue;
    if (stats.isFile()) copyFileSync(path, join(to, name));
    else if (name.startsWith('@')) linkPackages(path, join(to, name), project);
    else linkFolder(packageFolder(realPath(path), project), join(to, name));
  }
}

function packageFolder(real: string, { folder, copy }: CopiedFolder): string {
  const steps = relative(folder, real);
  const isOwn = isInside(real, folder) && !steps.split(sep).includes('node_modules');
  return isOwn ? join(copy, steps) : real;
}
