import { realpath, stat } from 'node:fs/promises';
import { basename, resolve } from 'node:path';
import { launchOf } from '../api/launch';
import { listCaptures, projectName, storageFolder } from '../logs/store/files';
import { isInside, realLocalPath, realPath } from '../system/paths';

/** The logs that a client may name: files in the workspace, those that the user listed, and the workspace's captures. */
export class AllowedLogs {
  private constructor(
    readonly root: string,
    private readonly listed: string[],
  ) {}

  static async open(source: string, logs: string[]): Promise<AllowedLogs> {
    if (!(await stat(source).catch(() => undefined))?.isDirectory()) throw new Error(`${source} is not a folder.`);
    // A folder of captures may be made only when the first is recorded.
    const listed = logs.map(realPath);
    return new AllowedLogs(await realpath(source), listed);
  }

  /** Links are followed first. A folder must be one that the user listed, since it may hold links to anywhere. */
  async log(name: string): Promise<string> {
    const path = await realpath(resolve(this.root, name)).catch(() => undefined);
    if (path !== undefined) {
      const isHeld =
        [this.root, ...this.listed].some((folder) => isInside(path, folder)) && (await stat(path)).isFile();
      if (isHeld || this.listed.includes(path) || (await this.isOwnCapture(path))) return path;
    }
    throw new Error(`${name} is no log file of this workspace. Record one there with cacheblame run --out FILE.`);
  }

  /** The newest log that the user listed, or that `cacheblame run` recorded here. */
  async latest(): Promise<string | undefined> {
    const given = await Promise.all(
      this.listed.map(async (file) => {
        const info = await stat(file).catch(() => undefined);
        return info?.isFile() ? [{ file, modified: info.mtimeMs }] : listCaptures(file);
      }),
    );
    const stored = (await listCaptures(storageFolder())).filter(
      ({ project }) => project === projectName(basename(this.root)),
    );
    for (const { file } of [...given.flat(), ...stored].sort((a, b) => b.modified - a.modified)) {
      const path = await this.log(file).catch(() => undefined);
      if (path) return path;
    }
    return undefined;
  }

  /** All projects share the folder of `cacheblame run`, so the capture itself must say that it was made here. */
  private async isOwnCapture(path: string): Promise<boolean> {
    if (!isInside(path, realPath(storageFolder())) || !(await stat(path)).isFile()) return false;
    const launch = await launchOf([path]).catch(() => null);
    return launch !== null && isInside(realLocalPath(launch.cwd), this.root);
  }
}
