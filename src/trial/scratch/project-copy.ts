import { existsSync, mkdirSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { copyFile } from './copy-file';
import { linkDependencies, linkFolder } from './dependencies';
import { copyRepository, stagedContent, trackedFiles } from './git';
import { creationTime, isCode, wasChangedIn, wasCreatedIn, type Period } from './leftovers';
import { listProject, targetInCopy, type ProjectListing } from './listing';
import type { Moves } from './moves';

/** Node, TypeScript and dotenv look for these in the folders above a project. */
const INHERITED_FILES = ['package.json', 'tsconfig.json', '.env', '.editorconfig'];

/** Today's files of a project, without what the captured run wrote among them. */
export class ProjectCopy {
  private readonly listing: ProjectListing;
  private readonly period: Period | undefined;
  private readonly tracked: Set<string>;

  constructor(
    private readonly folder: string,
    private readonly copy: string,
    capturedRun: Period | undefined,
  ) {
    this.listing = listProject(folder);
    // In a folder that was checked out or copied since the capture began, every file is new.
    const isOlder = this.listing.files.some(
      ({ name, stats }) => isCode(name) && capturedRun && creationTime(stats) < capturedRun.start,
    );
    this.period = isOlder ? capturedRun : undefined;
    this.tracked = this.period ? trackedFiles(folder) : new Set();
  }

  write(moves: Moves): void {
    const { folder, copy, listing } = this;
    for (const name of listing.folders.filter((each) => !this.isLeftoverFolder(each))) {
      mkdirSync(join(copy, name), { recursive: true });
    }
    for (const file of listing.files) this.writeFile(file, moves);
    for (const name of listing.dependencies) linkDependencies(join(folder, name), join(copy, name), { folder, copy });
    for (const { name, target } of listing.links) linkFolder(targetInCopy(target, folder, copy), join(copy, name));
    copyRepository(folder, copy);
    this.writeFoldersAbove(moves);
  }

  /** The copy still gets such a folder if a file in it is kept. */
  private isLeftoverFolder(name: string): boolean {
    const stats = statSync(join(this.folder, name), { throwIfNoEntry: false });
    return name !== '' && stats !== undefined && wasCreatedIn(this.period, name, stats);
  }

  private writeFile({ name, stats }: ProjectListing['files'][number], moves: Moves): void {
    const from = join(this.folder, name);
    const to = join(this.copy, name);
    const isTracked = this.tracked.has(from);
    if (!isTracked && wasCreatedIn(this.period, name, stats)) return;
    // An editor or a patch that replaces a file gives it a new birth. A program that writes into it does not.
    const isWrittenByRun = wasChangedIn(this.period, name, stats) && !wasCreatedIn(this.period, name, stats);
    const earlier = isTracked && isWrittenByRun ? stagedContent(this.folder, name) : undefined;
    if (existsSync(from)) copyFile(from, to, stats, moves);
    if (earlier) writeFileSync(to, earlier);
  }

  private writeFoldersAbove(moves: Moves): void {
    let real = this.folder;
    let copy = this.copy;
    while (dirname(real) !== real) {
      real = dirname(real);
      copy = dirname(copy);
      if (existsSync(join(real, 'node_modules'))) linkFolder(join(real, 'node_modules'), join(copy, 'node_modules'));
      for (const name of INHERITED_FILES) {
        const stats = statSync(join(real, name), { throwIfNoEntry: false });
        if (stats?.isFile()) copyFile(join(real, name), join(copy, name), stats, moves);
      }
    }
  }
}
