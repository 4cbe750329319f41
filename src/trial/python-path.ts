import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isInside } from '../logs/files/inside';
import type { Program } from './program';

/** An editable install would run the real code. With these folders first on its path, Python runs the copy. */
export function packageRoots({ codeFiles, folder, capturedFolder }: Program): string[] {
  const roots = new Set<string>();
  for (const file of codeFiles) {
    if (!file.endsWith('.py') || !isInside(file, capturedFolder)) continue;
    const own = dirname(join(folder, file.slice(capturedFolder.length)));
    let root = own;
    while (root !== folder && existsSync(join(root, '__init__.py'))) root = dirname(root);
    if (root !== own) roots.add(root);
  }
  return [...roots];
}
