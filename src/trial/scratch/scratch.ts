import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { HOME_VARIABLE, type HomeRequests } from '../../capture/hooks/home-protocol';
import type { Environment } from '../../system/environment';
import { isInside, realPath } from '../../system/paths';
import type { CopiedFolder } from './dependencies';
import { homeFolders, linkUserPackages, scratchEnvironment } from './environment';
import { HomeCopy } from './home-copy';
import type { Period } from './leftovers';
import { Moves } from './moves';
import { ProjectCopy } from './project-copy';

/** The edited text of files, by their real paths. */
export type EditedFiles = ReadonlyMap<string, string>;

export interface ScratchOptions {
  folder: string;
  /** Where that folder lay when it was captured. */
  capturedFolder: string;
  otherSpellings?: string[];
  capturedRun: Period | undefined;
  env: Environment;
}

/** A private temporary folder with copies of the project, and of the home and temporary folders. Each keeps its whole path below it. */
export class Scratch {
  /** From the paths of the capture, and today's, to those of the copies. */
  readonly toCopy: Moves;
  /** From the paths of the copies to those of the capture. */
  readonly toCapture: Moves;
  /** As `toCopy`, for the project's paths alone. */
  readonly projectToCopy: Moves;
  private readonly root = realPath(mkdtempSync(join(shortTemporaryFolder(), 'cacheblame-')));
  private readonly temporary = join(this.root, 'tmp');
  private readonly homes: CopiedFolder[];
  private project: ProjectCopy | undefined;
  private stopServing: (() => void) | undefined;

  constructor(private readonly options: ScratchOptions) {
    const copy = this.copyOf(options.folder);
    this.homes = homeFolders(options.env).map((folder) => ({ folder, copy: this.copyOf(folder) }));
    // A socket's path has to be short, so the temporary folder's copy does not keep its whole path.
    this.homes.push({ folder: tmpdir(), copy: this.temporary });
    const today = [options.folder, ...(options.otherSpellings ?? [])].map((from) => ({ from, to: copy }));
    const captured = { from: options.capturedFolder, to: copy };
    const homes = this.homes.map((home) => ({ from: home.folder, to: home.copy }));
    // On macOS, the temporary folder lies behind a link.
    const realHomes = homes.map(({ from, to }) => ({ from: realPath(from), to }));
    this.projectToCopy = new Moves([...today, captured]);
    this.toCopy = new Moves([...realHomes, ...homes, ...today, captured]);
    this.toCapture = new Moves([...homes, captured]).reversed();
  }

  /** A folder for the trial's own files, which `reset` empties. */
  get notes(): string {
    return join(this.root, 'notes');
  }

  copyOf(path: string): string {
    return join(this.root, 'copy', path.replace(':', ''));
  }

  /** Throws away what the last run left, lays new copies with these edits, and gives the variables that lead there. */
  reset(edited: EditedFiles): Environment {
    const { folder, capturedRun, env } = this.options;
    const { temporary } = this;
    this.stopServing?.();
    for (const path of [join(this.root, 'copy'), temporary, this.notes]) {
      remove(path);
      mkdirSync(path);
    }
    this.project ??= new ProjectCopy(folder, this.copyOf(folder), capturedRun);
    this.project.write(this.toCopy);
    for (const [file, text] of edited) this.write(file, text);

    const project = this.copyOf(folder);
    const home = new HomeCopy({ homes: this.homes, project, capturedRun, moves: this.toCopy });
    linkUserPackages(this.copyOf(homedir()));
    const variables = scratchEnvironment(env, { project: this.projectToCopy, all: this.toCopy, temporary });
    // Programs without a hook read these.
    for (const path of [join(this.copyOf(homedir()), '.gitconfig'), ...Object.values(variables)]) {
      if (path && this.holds(path)) home.provide(path);
    }
    const requests: HomeRequests = {
      homes: this.homes.map(({ copy }) => copy),
      project,
      folder: join(this.notes, 'home'),
    };
    this.stopServing = home.serve(requests.folder);
    return { ...variables, [HOME_VARIABLE]: JSON.stringify(requests) };
  }

  dispose(): void {
    this.stopServing?.();
    try {
      remove(this.root);
    } catch (error) {
      // On Windows, a virus scanner may hold a file for longer than we wait. That must not cost the trial's result.
      if (process.platform !== 'win32') throw error;
    }
  }

  holds(path: string): boolean {
    return isInside(path, this.root);
  }

  /** Writes the copy of a file. */
  write(file: string, text: string): void {
    const copy = this.copyOf(file);
    mkdirSync(dirname(copy), { recursive: true });
    if (!this.holds(realPath(dirname(copy)))) throw new Error(`${file} lies behind a link to another folder.`);
    writeFileSync(copy, text);
  }
}

/** Under macOS's own temporary folder, a socket of the program would pass the limit of 104 bytes for its path. */
function shortTemporaryFolder(): string {
  return isInside(tmpdir(), '/var/folders') ? '/tmp' : tmpdir();
}

/** Windows keeps a file for a moment after the process that had it open has ended. */
function remove(path: string): void {
  rmSync(path, { recursive: true, force: true, maxRetries: 10 });
}
