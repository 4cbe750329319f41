import { isAbsolute, resolve } from 'node:path';
import { escapePath, glob } from 'tinyglobby';
import { withSlashes } from '../../system/paths';
import type { Places } from './conversations';

/** The files that the user's globs name. A relative glob is tried in every workspace. */
export async function expandLogGlobs(globs: string[], { home, workspaces }: Omit<Places, 'env'>): Promise<string[]> {
  const patterns = globs.map((pattern) =>
    withSlashes(pattern).replace(/^~(?=\/)/, () => escapePath(withSlashes(home))),
  );
  const options = { absolute: true, dot: true, ignore: ['**/node_modules/**', '**/.git/**'] };
  const found = await Promise.all(
    workspaces.length > 0
      ? workspaces.map((cwd) => glob(patterns, { ...options, cwd }))
      : [
          glob(
            patterns.filter((pattern) => isAbsolute(pattern)),
            { ...options, cwd: home },
          ),
        ],
  );
  return [...new Set(found.flat().map((file) => resolve(file)))].sort();
}
