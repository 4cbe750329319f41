import { existsSync, readFileSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { basename, dirname, join, relative } from 'node:path';
import ignore, { type Ignore } from 'ignore';
import { isInside, isSamePath, pathFrom, realPath } from '../../system/paths';
import { isSupported } from '../syntax/file';

const IGNORE_FILES = ['.gitignore', '.ignore', '.cacheblameignore'];
const NEVER_SOURCE = /^(node_modules|bower_components|site-packages|__pycache__|venv|vendor|dist|build|out|coverage)$/;
/** Hidden folders belong to tools, but these hold prompts and hooks that people write. */
const HIDDEN_SOURCE = /^\.(claude|codex|opencode|github|prompts?|agents?)$/;

export interface FolderContents {
  files: string[];
  links: { path: string; target: string }[];
}

/** One root of a workspace: knows which files in it are the user's own source. */
export class Folder {
  private readonly rules = new Map<string, Ignore>();
  /** The top of the repository, whose ignore files also govern a root below it. */
  private readonly top: string;

  constructor(readonly path: string) {
    const top = repositoryAround(path) ?? path;
    this.top = top;
    // Someone who names an ignored folder wants it read.
    for (let folder = path; folder !== top; folder = dirname(folder)) if (this.isIgnored(folder, '/')) this.top = path;
  }

  async list(
    signal: AbortSignal | undefined,
    folder = this.path,
    found: FolderContents = { files: [], links: [] },
  ): Promise<FolderContents> {
    signal?.throwIfAborted();
    // A folder that cannot be read holds nothing to blame, and nor does a link that leads nowhere.
    const entries = await readdir(folder, { withFileTypes: true }).catch(() => []);
    for (const entry of entries) {
      const path = join(folder, entry.name);
      if (entry.isDirectory() && !this.skips(path)) await this.list(signal, path, found);
      if (entry.isDirectory() || !isSupported(path) || this.isIgnored(path, '')) continue;
      if (entry.isFile()) found.files.push(path);
      if (!entry.isSymbolicLink() || !existsSync(path)) continue;
      found.links.push({ path, target: join(this.path, relative(realPath(this.path), realPath(path))) });
    }
    return found;
  }

  /** Whether `list` would give this file, if it existed. */
  includes(file: string): boolean {
    if (!isInside(file, this.path) || isSamePath(file, this.path) || !isSupported(file)) return false;
    for (let folder = dirname(file); !isSamePath(folder, this.path); folder = dirname(folder)) {
      if (this.skips(folder)) return false;
    }
    return !this.isIgnored(file, '');
  }

  private skips(folder: string): boolean {
    const name = basename(folder);
    if (NEVER_SOURCE.test(name) || (name.startsWith('.') && !HIDDEN_SOURCE.test(name))) return true;
    return this.isIgnored(folder, '/') || existsSync(join(folder, 'pyvenv.cfg'));
  }

  /** As in git, the nearest ignore file that has an opinion decides. */
  private isIgnored(path: string, suffix: '' | '/'): boolean {
    for (let folder = dirname(path); ; folder = dirname(folder)) {
      const { ignored, unignored } = this.rulesOf(folder).test(pathFrom(folder, path) + suffix);
      if (ignored || unignored) return ignored;
      if (isSamePath(folder, this.top) || dirname(folder) === folder) return false;
    }
  }

  private rulesOf(folder: string): Ignore {
    let rules = this.rules.get(folder);
    if (!rules) {
      rules = ignore({ allowRelativePaths: true });
      this.rules.set(folder, rules);
      for (const name of IGNORE_FILES) {
        try {
          rules.add(readFileSync(join(folder, name), 'utf8'));
        } catch {
          // Most folders have none.
        }
      }
    }
    return rules;
  }
}

function repositoryAround(folder: string): string | undefined {
  if (existsSync(join(folder, '.git'))) return folder;
  return dirname(folder) === folder ? undefined : repositoryAround(dirname(folder));
}
