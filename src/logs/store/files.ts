import { randomBytes } from 'node:crypto';
import { mkdir, open, readdir, rm, stat } from 'node:fs/promises';
import { homedir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { variableIn } from '../../system/environment';
import { HEADER, PARTIAL_HEADER } from './format';

export const OWNER_ONLY = 0o600;
export const OWNER_ONLY_FOLDER = 0o700;
const SUFFIX = '.capture.jsonl';

export interface StoredCapture {
  file: string;
  /** The label that its name was made from. */
  project: string;
  bytes: number;
  /** Epoch milliseconds. */
  modified: number;
}

/** Where `cacheblame run` keeps its captures. */
export function storageFolder(): string {
  if (process.platform === 'win32') {
    return join(variableIn(process.env, 'LOCALAPPDATA') || join(homedir(), 'AppData', 'Local'), 'cacheblame');
  }
  if (process.platform === 'darwin') return join(homedir(), 'Library', 'Application Support', 'cacheblame');
  return join(variableIn(process.env, 'XDG_STATE_HOME') || join(homedir(), '.local', 'state'), 'cacheblame');
}

/** A label as it stands in a file name. */
export function projectName(label: string): string {
  const name = label.replace(/[^\p{L}\p{N}_-]+/gu, '-').replace(/^-+/, '');
  return name.slice(0, 40) || 'capture';
}

/** A path that no other window or command will choose. The label, such as a project's name, leads the file name. */
export function newCapturePath(folder: string, label: string): string {
  const time = new Date().toISOString().slice(0, 19).replace(/:/g, '');
  return join(folder, `${projectName(label)}-${time}-${randomBytes(3).toString('hex')}${SUFFIX}`);
}

/** Creates the file, or checks that it is a capture that may be added to. Returns whether it holds anything yet. */
export async function prepareCapture(file: string): Promise<boolean> {
  await mkdir(dirname(file), { recursive: true, mode: OWNER_ONLY_FOLDER });
  const handle = await open(file, 'a+', OWNER_ONLY);
  try {
    const info = await handle.stat();
    if (info.size > 0) {
      const { buffer } = await handle.read(Buffer.alloc(HEADER.length), 0, HEADER.length, 0);
      if (![HEADER, PARTIAL_HEADER].includes(buffer.toString())) {
        throw new Error(`${file} exists and is not a capture of this version. Choose another name.`);
      }
    } else if (info.isFile()) {
      // It may have been made by mktemp or touch. Some file systems have no modes.
      await handle.chmod(OWNER_ONLY).catch(() => undefined);
    }
    return info.size > 0;
  } finally {
    await handle.close();
  }
}

/** The captures in a storage folder that hold anything, newest first. */
export async function listCaptures(folder: string): Promise<StoredCapture[]> {
  const names = await readdir(folder).catch(() => []);
  const captures = names
    .filter((name) => name.endsWith(SUFFIX))
    .map(async (name) => {
      const file = join(folder, name);
      const info = await stat(file).catch(() => undefined);
      const project = basename(name, SUFFIX).replace(/-\d{4}-\d\d-\d\dT\d{6}-\w{6}$/, '');
      return info?.size ? [{ file, project, bytes: info.size, modified: info.mtimeMs }] : [];
    });
  return (await Promise.all(captures)).flat().sort((a, b) => b.modified - a.modified);
}

export async function deleteCapture({ file }: Pick<StoredCapture, 'file'>): Promise<void> {
  await rm(file, { force: true });
}

/** For a file that we named ourselves and that no request reached. Says whether it was empty. */
export async function discardIfEmpty(file: string): Promise<boolean> {
  const isEmpty = (await stat(file).catch(() => undefined))?.size === 0;
  if (isEmpty) await deleteCapture({ file });
  return isEmpty;
}
