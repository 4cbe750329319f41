// A digest of the code that a process runs. It lets a comparison tell an edit from a lucky run.
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, relative, sep } from 'node:path';
import { digest } from '../../core/base/digest';
import type { Launch, Source } from '../../core/model/exchange';

const CODE = /\.(?:py|[cm]?[jt]sx?)$/;
/** Other JSON, Markdown and text files are as often the agent's own output, which changes with no edit. */
const SETTINGS =
  /\.(?:ya?ml|toml|ini|j2|jinja2?|hbs)$|^requirements.*\.txt$|(?:^package(?:-lock)?|config|settings|mcp)\.json$|\.lock$/;
const NOT_OWN = /^(?:\.|(?:node_modules|site-packages|__pycache__|coverage)$)/;
const COMMENT_OR_BLANK = /^[ \t]*(?:#.*|\/\/.*)?(?:\r?\n|$)/gm;
const MOST_ENTRIES = 20_000;
const LARGEST_FILE = 2_000_000;

export class CodeDigests {
  private readonly byProcess = new Map<string, string | undefined>();
  private readonly byFile = new Map<string, { version: string; digest: string }>();

  /** Nothing for a folder that is too large or cannot be read, or whose code was edited after the process began. */
  of(process: Launch, sender: Source): string | undefined {
    const key = `${process.time} ${process.cwd} ${process.command.join(' ')}`;
    if (!this.byProcess.has(key)) this.byProcess.set(key, this.read(process, sender));
    return this.byProcess.get(key);
  }

  private read({ command, cwd, time }: Launch, sender: Source): string | undefined {
    try {
      const roots = [cwd, dirname(sender.file)].filter(isProject);
      const files = roots.length ? filesUnder(roots) : undefined;
      if (!files) return undefined;
      // An option may be what mends the fault.
      const lines = command.slice(1).map((word) => word.replace(cwd + sep, ''));
      for (const file of [...new Set([...files, sender.file])].sort()) {
        const { mtimeMs, size } = statSync(file);
        const isNewer = Math.floor(mtimeMs) > time;
        if (isNewer && CODE.test(file)) return undefined;
        if (!isNewer) lines.push(`${relative(cwd, file)} ${this.digestOf(file, mtimeMs, size)}`);
      }
      return digest(lines.join('\n'));
    } catch {
      return undefined;
    }
  }

  private digestOf(file: string, modified: number, size: number): string {
    const version = `${modified} ${size}`;
    if (size > LARGEST_FILE) return version;
    let known = this.byFile.get(file);
    if (known?.version !== version) {
      known = { version, digest: digest(readFileSync(file, 'utf8').replace(COMMENT_OR_BLANK, '')) };
      this.byFile.set(file, known);
    }
    return known.digest;
  }
}

/** The home folder and those above it hold much else. */
function isProject(folder: string): boolean {
  return !join(homedir(), sep).startsWith(join(folder, sep));
}

function filesUnder(roots: string[]): string[] | undefined {
  const files: string[] = [];
  const folders = new Set(roots);
  let seen = 0;
  for (const folder of folders) {
    for (const entry of readdirSync(folder, { withFileTypes: true })) {
      if (++seen > MOST_ENTRIES) return undefined;
      const path = join(folder, entry.name);
      if (entry.isFile() && (CODE.test(entry.name) || SETTINGS.test(entry.name))) files.push(path);
      if (entry.isDirectory() && !NOT_OWN.test(entry.name) && !existsSync(join(path, 'pyvenv.cfg'))) folders.add(path);
    }
  }
  return files;
}
