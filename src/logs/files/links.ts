import { existsSync } from 'node:fs';
import { dirname, relative, resolve } from 'node:path';
import { realPath } from '../../system/paths';

/**
 * Whether a link lies on the way from a log's folder to a path that the log names. Such a path is not read: a log may
 * come with a stranger's repository, and the link could lead to any of the user's files.
 */
export function isBehindLink(path: string, log: string): boolean {
  if (!existsSync(path)) return false;
  const folder = dirname(log);
  const direct = resolve(realPath(folder), relative(folder, path));
  return relative(direct, realPath(path)) !== '';
}
