// Writes edited source files back without losing anything: not a byte order mark, a file mode or half a fix.
import { isUtf8 } from 'node:buffer';
import { accessSync, constants, readFileSync } from 'node:fs';
import { chmod, readFile, realpath, rename, rm, stat, writeFile } from 'node:fs/promises';

export interface Rewrite {
  file: string;
  /** Both without a byte order mark. */
  before: string;
  after: string;
}

/** Why a file may not be edited, as the end of a sentence that starts with its name. */
export function obstacleTo(file: string): string | undefined {
  try {
    accessSync(file, constants.W_OK);
    return isUtf8(readFileSync(file)) ? undefined : 'is not valid UTF-8, so writing it would damage it.';
  } catch {
    return 'cannot be written.';
  }
}

/** A fix may span files, so none is replaced until all of them are written. */
export async function rewrite(rewrites: Rewrite[]): Promise<void> {
  const drafts = new Map<string, string>();
  try {
    for (const { file, before, after } of rewrites) {
      const path = await realpath(file);
      const current = await readFile(path, 'utf8');
      const mark = current.startsWith('\uFEFF') ? '\uFEFF' : '';
      if (current !== mark + before) throw new Error(`${file} changed while it was being fixed. Nothing was written.`);
      const draft = `${path}.${process.pid}.tmp`;
      const { mode } = await stat(path);
      drafts.set(draft, path);
      await writeFile(draft, mark + after, { mode });
      await chmod(draft, mode);
    }
    for (const [draft, path] of drafts) await rename(draft, path);
  } finally {
    for (const draft of drafts.keys()) await rm(draft, { force: true });
  }
}
