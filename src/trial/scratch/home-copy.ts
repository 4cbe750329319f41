// A home folder is too large and too private to copy. So its copy starts empty, and gets each file when the program
// first reaches for it. What no hook sees stays absent, and nothing leads back to the real file.
import { mkdirSync, readdirSync, readFileSync, rmSync, statSync, watch, type Stats } from 'node:fs';
import { dirname, join } from 'node:path';
import { isInside } from '../../system/paths';
import { copyFile } from './copy-file';
import type { CopiedFolder } from './dependencies';
import { wasCreatedIn, type Period } from './leftovers';
import type { Moves } from './moves';

/** A larger file is copied only when the program names it. */
const LARGEST_NEIGHBOUR_BYTES = 20_000_000;
const RETRY_MS = 50;

export interface HomeOptions {
  /** The home folder, the temporary one, and any folder of settings or data outside them. */
  homes: CopiedFolder[];
  /** The project's copy, which is whole already. */
  project: string;
  capturedRun: Period | undefined;
  moves: Moves;
}

/** The home folder's copy for one run. */
export class HomeCopy {
  /** Each path is copied once, so that a file which the program deletes does not come back. */
  private readonly settled = new Set<string>();
  private readonly listed = new Set<string>();

  constructor(private readonly options: HomeOptions) {
    for (const { copy } of options.homes) mkdirSync(copy, { recursive: true });
  }

  /** A hook leaves a file here with a path and a line break, and waits until it is gone. Gives the way to stop. */
  serve(requests: string): () => void {
    mkdirSync(requests, { recursive: true });
    const answerAll = (): void => readdirSync(requests).forEach((name) => this.answer(join(requests, name)));
    const watcher = watch(requests, answerAll);
    // On macOS, a watcher misses what happens just after its start.
    const timer = setInterval(answerAll, RETRY_MS).unref();
    return () => {
      clearInterval(timer);
      watcher.close();
    };
  }

  private answer(file: string): void {
    try {
      const request = readFileSync(file, 'utf8');
      if (!request.endsWith('\n')) return;
      this.provide(request.slice(0, -1));
      rmSync(file);
    } catch {
      // Windows locks a file that the hook has open, and lists one that is deleted until the hook lets go of it.
    }
  }

  /** Copies a file, or a folder's own files, since native code may open those unseen. */
  provide(path: string): void {
    const { homes, project } = this.options;
    const home = homes.find(({ copy }) => isInside(path, copy));
    if (!home || isInside(path, project)) return;
    const real = join(home.folder, path.slice(home.copy.length));
    try {
      this.copyWithFolders(real, path, home);
      const isOnTheWay = path === home.copy || isInside(project, path);
      if (!isOnTheWay && statSync(real).isDirectory()) this.copyEntries(real, path);
    } catch {
      // What is absent or cannot be read is absent from the copy.
    }
  }

  private copyWithFolders(real: string, path: string, home: CopiedFolder): void {
    if (path.length <= home.copy.length) return;
    this.copyWithFolders(dirname(real), dirname(path), home);
    this.copyOne(real, path, statSync(real));
  }

  private copyEntries(real: string, path: string): void {
    if (this.listed.has(path)) return;
    this.listed.add(path);
    for (const name of readdirSync(real)) {
      const stats = statSync(join(real, name), { throwIfNoEntry: false });
      if (stats && stats.size <= LARGEST_NEIGHBOUR_BYTES) this.copyOne(join(real, name), join(path, name), stats);
    }
  }

  private copyOne(real: string, path: string, stats: Stats): void {
    if (this.settled.has(path)) return;
    this.settled.add(path);
    if (wasCreatedIn(this.options.capturedRun, real, stats)) return;
    if (stats.isDirectory()) mkdirSync(path, { recursive: true });
    const isMade = statSync(path, { throwIfNoEntry: false }) !== undefined;
    if (stats.isFile() && !isMade) copyFile(real, path, stats, this.options.moves);
  }
}
