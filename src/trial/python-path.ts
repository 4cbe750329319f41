import { existsSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { isInside, isSamePath } from '../system/paths';
import type { Program } from './program';

/** An editable install would run the real code. With these folders first on its path, Python runs the copy. */
export function packageRoots({ codeFiles, folder, capturedFolder }: Program): string[] {
  const roots = new Set<string>();
  for (const file of codeFiles) {
    if (!file.endsWith('.py') || !isInside(file, capturedFolder)) continue;
    const own = dirname(join(folder, relative(capturedFolder, file)));
    let root = own;
    while (!isSamePath(root, folder) && existsSync(join(root, '__init__.py'))) root = dirname(root);
    if (root !== own) roots.add(root);
  }
  return [...roots];
}
