// The recorder's side of the channel that protocol.ts describes.
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readdirSync, rmSync, statSync } from 'node:fs';
import { mkdir, mkdtemp, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { connect } from 'node:net';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { OWNER_ONLY, OWNER_ONLY_FOLDER } from '../../logs/store/files';
import { ADDRESS_FILE, LOADED, LOST, RUNNING } from './protocol';

/** A socket's path may have about 100 bytes. */
const LONGEST_TEMPORARY_PATH = 70;
const RECLAIM_MS = 2000;

export interface Channel {
  folder: string;
  socket: string;
  /** Tells the hooks where to send their copies. */
  open(): Promise<void>;
  /** Tells them to make no more. */
  close(): Promise<void>;
  /** Removes the socket. Without `close`, hooks keep their copies for the next recorder. */
  dispose(): Promise<void>;
}

/** Both the socket and the channel are in folders that only their owner can enter. */
export async function createChannel(lastingFolder?: string): Promise<Channel> {
  const isWindows = process.platform === 'win32';
  const isShort = isWindows || Buffer.byteLength(tmpdir()) <= LONGEST_TEMPORARY_PATH;
  const temporary = await mkdtemp(join(isShort ? tmpdir() : '/tmp', 'cacheblame-'));
  // Other users may not write to a pipe, and its name is never used twice.
  const socket = isWindows ? `\\\\.\\pipe\\cacheblame-${randomBytes(16).toString('hex')}` : join(temporary, 'socket');
  const folder = lastingFolder ?? temporary;
  const address = join(folder, ADDRESS_FILE);
  await mkdir(folder, { recursive: true, mode: OWNER_ONLY_FOLDER });

  const current = (): Promise<string> => readFile(address, 'utf8').catch(() => '');
  async function publish(): Promise<void> {
    const draft = join(folder, basename(temporary));
    await writeFile(draft, socket, { mode: OWNER_ONLY });
    await rename(draft, address);
  }
  // A second window on the same workspace takes a lasting channel over. Once it has gone, this recorder takes it back.
  let reclaiming: Promise<void> | undefined;
  async function reclaim(): Promise<void> {
    const holder = await current();
    if (holder !== socket && !(await isListening(holder))) await publish();
  }
  let timer: NodeJS.Timeout | undefined;

  return {
    folder,
    socket,
    async open() {
      await publish();
      if (!lastingFolder) return;
      timer = setInterval(() => {
        reclaiming = reclaim().catch(() => undefined);
      }, RECLAIM_MS).unref();
    },
    async close() {
      clearInterval(timer);
      await reclaiming;
      if ((await current()) === socket) await rm(address, { force: true });
    },
    async dispose() {
      clearInterval(timer);
      await rm(temporary, { recursive: true, force: true });
    },
  };
}

/** A Windows pipe is no file, so only a connection shows that it is there. */
async function isListening(socket: string): Promise<boolean> {
  if (!socket) return false;
  const connection = connect({ path: socket });
  try {
    await once(connection, 'connect');
    return true;
  } catch {
    return false;
  } finally {
    connection.destroy();
  }
}

export function loadedRuntimes(folder: string): string[] {
  return namesIn(folder, LOADED).map((name) => name.slice(LOADED.length));
}

/** The ids of the hooked processes that have not ended. One that was killed has left its file behind. */
export function runningProcesses(folder: string): number[] {
  return namesIn(folder, RUNNING)
    .map((name) => Number(name.slice(RUNNING.length)))
    .filter(isAlive);
}

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

/** The times at which hooks gave up on a copy. Each is given once. */
export function takeLostCopies(folder: string): number[] {
  return namesIn(folder, LOST).map((name) => {
    const time = statSync(join(folder, name), { throwIfNoEntry: false })?.mtimeMs ?? Date.now();
    rmSync(join(folder, name), { force: true });
    return Math.round(time);
  });
}

/** For a channel that a new capture is about to use. */
export async function clearChannel(folder: string): Promise<void> {
  await rm(folder, { recursive: true, force: true });
}

function namesIn(folder: string, prefix: string): string[] {
  try {
    return readdirSync(folder).filter((name) => name.startsWith(prefix));
  } catch {
    return [];
  }
}
