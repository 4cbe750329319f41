// What a project's repository adds to its copy.
import { spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, statSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { withSlashes } from '../../system/paths';

const LARGEST_OUTPUT_BYTES = 100_000_000;
const NOT_COPIED = ['objects', 'lfs', 'modules', 'worktrees'];

export function trackedFiles(folder: string): Set<string> {
  const names = git(folder, ['ls-files', '-z'])?.toString().split('\0') ?? [];
  return new Set(names.filter(Boolean).map((name) => resolve(folder, name)));
}

/** The file as it was last added or committed, with the line ends of a checkout. */
export function stagedContent(folder: string, name: string): Buffer | undefined {
  return git(folder, ['cat-file', '--filters', `:./${withSlashes(name)}`]);
}

/** The copy reads the real objects, and writes its own. A worktree's `.git` file would lead writes back, so it is left out. */
export function copyRepository(folder: string, copy: string): void {
  const from = join(folder, '.git');
  if (!statSync(from, { throwIfNoEntry: false })?.isDirectory()) return;
  const left = NOT_COPIED.map((name) => join(from, name));
  const isCopied = (path: string): boolean => !left.includes(path) && !statSync(path).isSocket();
  cpSync(from, join(copy, '.git'), { recursive: true, preserveTimestamps: true, filter: isCopied });
  mkdirSync(join(copy, '.git', 'objects', 'info'), { recursive: true });
  writeFileSync(join(copy, '.git', 'objects', 'info', 'alternates'), `${join(from, 'objects')}\n`);
}

function git(folder: string, args: string[]): Buffer | undefined {
  const { status, stdout } = spawnSync('git', args, {
    cwd: folder,
    maxBuffer: LARGEST_OUTPUT_BYTES,
    windowsHide: true,
  });
  return status === 0 ? stdout : undefined;
}
