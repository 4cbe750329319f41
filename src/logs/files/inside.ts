import { isAbsolute, relative, sep } from 'node:path';

/** Whether a path is a folder or lies under it. Neither may lead through a link. */
export function isInside(path: string, folder: string): boolean {
  const steps = relative(folder, path);
  return steps.split(sep)[0] !== '..' && !isAbsolute(steps);
}
