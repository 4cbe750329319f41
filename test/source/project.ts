import { mkdir, mkdtemp, realpath, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';
import { Workspace } from '../../src/source/semantic/workspace';

export const grammars = fileURLToPath(new URL('../../node_modules/@vscode/tree-sitter-wasm/wasm', import.meta.url));

/** Writes files to a folder that lasts for one test, and opens it. */
export async function project(files: Record<string, string>) {
  const root = await realpath(await mkdtemp(join(tmpdir(), 'cacheblame-')));
  onTestFinished(() => rm(root, { recursive: true }));
  for (const [name, text] of Object.entries(files)) {
    await mkdir(dirname(join(root, name)), { recursive: true });
    await writeFile(join(root, name), text);
  }
  const workspace = await Workspace.open([root], { grammars });
  /** The node that is the last occurrence of `text` in a file. */
  const node = (name: string, text: string) => {
    const file = workspace.file(join(root, name))!;
    const start = file.text.lastIndexOf(text);
    return file.root.at(start, start + text.length);
  };
  return { root, workspace, node };
}
