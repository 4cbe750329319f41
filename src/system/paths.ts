// The one way to compare paths. A folder has many spellings: through a link such as macOS's /var, in another letter
// case, and on Windows with a short name or a mapped drive.
import { realpathSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';

/** The disk's own spelling of a path, with no link in it. An end that does not exist stays as it is. */
export function realPath(path: string): string {
  const absolute = resolve(path);
  try {
    return realpathSync.native(absolute);
  } catch {
    const parent = dirname(absolute);
    return parent === absolute ? absolute : join(realPath(parent), basename(absolute));
  }
}

/** For a path that a log names. A look at a network share would send that machine the user's Windows login. */
export function realLocalPath(path: string): string {
  return isNetworkPath(path) ? resolve(path) : realPath(path);
}

export function isNetworkPath(path: string): boolean {
  return /^[\\/]{2}/.test(path);
}

/** Whether a path is a folder or lies under it. It reads no disk, so pass real paths where there may be a link. */
export function isInside(path: string, folder: string): boolean {
  const steps = relative(folder, path);
  return steps.split(sep)[0] !== '..' && !isAbsolute(steps);
}

/** Like `isInside`, it reads no disk, and on Windows ignores letter case. */
export function isSamePath(a: string, b: string): boolean {
  return relative(a, b) === '';
}

/** How a path spells a folder that it leads through. Nothing if it does not lead through that folder. */
export function spellingIn(path: string, realFolder: string): string | undefined {
  if (!isAbsolute(path)) return undefined;
  if (isSamePath(realLocalPath(path), realFolder)) return resolve(path);
  return dirname(path) === path ? undefined : spellingIn(dirname(path), realFolder);
}

/** The same file, under this spelling of a folder. One that lies elsewhere keeps its path. */
export function spelledUnder(folder: string, path: string): string {
  const spelling = isInside(path, folder) ? folder : spellingIn(path, realPath(folder));
  return spelling === undefined ? path : join(folder, relative(spelling, path));
}

/** The way from a folder to a path, as git, an import and every system can read it. */
export function pathFrom(folder: string, path: string): string {
  return withSlashes(relative(folder, path)) || '.';
}

export function withSlashes(path: string): string {
  return path.replaceAll(sep, '/');
}
