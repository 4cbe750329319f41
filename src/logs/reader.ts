import { existsSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { Chain } from '../core/base/chain';
import type { RecordedMessages } from '../core/model/client-record';
import { Dates } from './times/dates';
import { createFormats, type Formats, SUPPORTED } from './formats';
import { isBehindLink } from './files/links';
import { list, type Listed } from './files/listing';
import { LogFile } from './log-file';
import { type LogSink, Outbox } from './decoding/outbox';
import { hasLogName, OTHER_LAYOUT, refusalOf } from './refusals';
import { SharingParser } from './json/sharing';
import { fileOf } from './files/session-path';
import { walOf } from './files/sqlite';
import { Tail } from './files/tail';
import { DamagedArchive, Unpacker } from './files/unpack';
import { FolderWatcher } from './files/watcher';

export type { LogSink };

const CHUNK_BYTES = 1024 * 1024;
const BUSY_MS = 15;

export interface ReadOptions {
  /** A half-written last record waits for its end instead of being skipped. */
  live?: boolean;
  /** Overrules the guess of each file's format. */
  format?: string;
  /** Leaves out the messages that a transcript recorded, which only views need. That saves their memory. */
  skipsRecords?: boolean;
}

interface Followed {
  tail: Tail;
  unpacker: Unpacker;
  dates: Dates;
  log: LogFile;
  /** A database changes in its write-ahead log, which is another file. */
  walStamp: string;
  /** What the sink was told is wrong with the file as a whole. */
  complaint?: string;
}

/** Reads files and folders of any supported format, and follows them as they grow. */
export class LogReader {
  private readonly formats: Formats;
  private readonly parser = new SharingParser();
  private readonly chunk = Buffer.allocUnsafe(CHUNK_BYTES);
  private readonly outbox: Outbox;
  private readonly live: boolean;
  private readonly emptyRecord: RecordedMessages | undefined;
  private readonly files = new Map<string, Followed>();
  /** By folder, the endings of the files that logs asked to have read with them. */
  private readonly companions = new Map<string, Set<string>>();
  private hasNewCompanions = false;
  private folders = new Set<string>();
  private nextPause = 0;
  private queue: Promise<unknown> = Promise.resolve();

  constructor(
    private paths: string[],
    private readonly sink: LogSink,
    options: ReadOptions = {},
  ) {
    this.formats = createFormats(options.format);
    this.outbox = new Outbox(sink);
    this.live = options.live ?? false;
    this.emptyRecord = options.skipsRecords ? undefined : new Chain();
  }

  /** Takes in more files or folders, from the next read on. */
  add(paths: string[]): void {
    this.paths = [...this.paths, ...paths];
  }

  /** Reads what is new. Rejects if nothing is a log. */
  read(signal?: AbortSignal): Promise<void> {
    return this.inTurn(async () => {
      await this.readNew(signal);
      this.requireLog();
    });
  }

  /** Reads whenever the logs change, and calls back if that found something. Returns a function that stops it. */
  watch(onRead: (error?: Error) => void): () => void {
    const stop = new AbortController();
    const touched = new Set<string | undefined>();
    const check = (path?: string): void => {
      const isWaiting = touched.size > 0;
      touched.add(path);
      if (isWaiting) return;
      this.inTurn(async () => {
        // Writing to a known file needs no look at the others.
        const known = [...touched].filter((path): path is string => this.files.has(path ?? ''));
        const only = known.length === touched.size ? known : undefined;
        touched.clear();
        const before = this.outbox.delivered;
        await this.readNew(stop.signal, only);
        return this.outbox.delivered > before;
      }).then(
        (found) => {
          if (stop.signal.aborted) return;
          if (watcher.cover(this.folders)) check();
          if (found) onRead();
        },
        (error: Error) => stop.signal.aborted || onRead(error),
      );
    };
    const watcher = new FolderWatcher(check);
    check();
    return () => {
      stop.abort();
      watcher.close();
    };
  }

  private inTurn<T>(work: () => Promise<T>): Promise<T> {
    const done = this.queue.then(work);
    this.queue = done.catch(() => undefined);
    return done;
  }

  private async readNew(signal?: AbortSignal, only?: string[]): Promise<void> {
    let done = 0;
    const read = new Set<string>();
    do {
      signal?.throwIfAborted();
      const changed = this.findChanged(this.hasNewCompanions ? undefined : only);
      this.hasNewCompanions = false;
      const total = changed.reduce((sum, { file, stats }) => sum + stats.size - this.offsetOf(file), done);
      for (const listed of changed) {
        read.add(listed.file);
        await this.readFile(listed, (bytes) => {
          done += bytes;
          this.sink.progress?.(done, total);
          signal?.throwIfAborted();
        });
      }
    } while (this.hasNewCompanions);
    for (const format of this.formats.all) format.settle?.();
    for (const file of read) this.withdrawIfMisread(file);
    this.outbox.deliver();
  }

  private withdrawIfMisread(file: string): void {
    const followed = this.files.get(file);
    followed?.log.judge();
    if (!followed?.log.refusal) return;
    this.outbox.forget(file);
    this.complain(file, followed, followed.log.refusal);
  }

  private findChanged(only?: string[]): Listed[] {
    const { files, folders } = only ? list(only) : list(this.paths, this.companions);
    if (!only)
      this.folders = new Set([...folders, ...this.paths.filter((path) => !folders.includes(path)).map(dirname)]);
    const present = new Set(files.map(({ file }) => file));
    for (const file of only ?? this.files.keys()) if (!present.has(file)) this.forget(file);

    const changed = files.filter((listed) => !this.isUnchanged(listed));
    for (const { file, stats } of changed) {
      const known = this.files.get(file);
      const isReadWhole = known?.unpacker.compression ?? known?.log.isReadWhole;
      if (known && (isReadWhole || !known.tail.continues(stats))) this.forget(file);
    }
    return changed;
  }

  private isUnchanged({ file, stats }: Listed): boolean {
    const known = this.files.get(file);
    if (!known?.tail.isUnchanged(stats)) return false;
    return !known.log.isDatabase || known.walStamp === walStampOf(file);
  }

  private async readFile({ file, stats }: Listed, onBytes: (bytes: number) => void): Promise<void> {
    let counted = this.offsetOf(file);
    const reach = (offset: number): void => {
      onBytes(Math.max(0, offset - counted));
      counted = Math.max(counted, offset);
    };
    let followed = this.files.get(file) ?? this.follow({ file, stats }, new Dates());
    await this.readOn({ file, stats }, followed, reach);
    while (followed.dates.isStale) {
      await followed.dates.refresh();
      this.forget(file);
      followed = this.follow({ file, stats }, followed.dates);
      await this.readOn({ file, stats }, followed, reach);
    }
    reach(stats.size);
  }

  private async readOn({ file, stats }: Listed, followed: Followed, reach: (offset: number) => void): Promise<void> {
    const { tail, unpacker, dates, log } = followed;
    const isNamed = this.paths.includes(file);
    const isOver = (): boolean => dates.isStale || log.isDatabase || (log.isHopeless && !isNamed);
    try {
      for await (const chunk of isOver() ? [] : unpacker.read(tail.read(stats, this.chunk))) {
        log.push(chunk);
        this.outbox.deliver();
        reach(tail.offset);
        if (isOver()) break;
        await this.pause();
      }
      if (!dates.isStale) await log.flush(!this.live || unpacker.compression !== undefined);
    } catch (error) {
      const { syscall, code } = error as NodeJS.ErrnoException;
      if (error instanceof DamagedArchive) {
        await log.flush(false);
        if (log.isLog || isNamed || hasLogName(file)) this.complain(file, followed, error.message);
      } else if (!syscall) throw error;
      else if (code !== 'ENOENT') this.complain(file, followed, `cannot be read (${code})`);
    }
    if (unpacker.compression ?? log.isDatabase) tail.passRest();
    // A record that is being written may yet turn out readable.
    const isUnread = !log.isLog && !log.isReported && !(this.live && log.isInFirstRecord);
    const refusal = isUnread ? refusalOf(file, log, isNamed) : undefined;
    if (refusal) this.complain(file, followed, refusal);
    this.outbox.deliver();
  }

  /** Lets the thread answer its messages during a long read. */
  private async pause(): Promise<void> {
    if (Date.now() < this.nextPause) return;
    await new Promise((resume) => setImmediate(resume));
    this.nextPause = Date.now() + BUSY_MS;
  }

  private follow({ file, stats }: Listed, dates: Dates): Followed {
    const { parser, outbox } = this;
    const include = (folder: string, ending: string): void => {
      if (isBehindLink(folder, fileOf(file))) return;
      const endings = this.companions.get(folder) ?? new Set();
      this.hasNewCompanions ||= !endings.has(ending);
      this.companions.set(folder, endings.add(ending));
    };
    const log = new LogFile(this.formats, this.paths.includes(file), {
      file,
      modified: stats.mtimeMs,
      parser,
      dates,
      outbox,
      emptyRecord: this.emptyRecord,
      include,
    });
    const followed = { tail: new Tail(fileOf(file)), unpacker: new Unpacker(), dates, log, walStamp: walStampOf(file) };
    this.files.set(file, followed);
    return followed;
  }

  private offsetOf(file: string): number {
    return this.files.get(file)?.tail.offset ?? 0;
  }

  private forget(file: string): void {
    this.files.delete(file);
    for (const format of this.formats.all) format.forget?.(file);
    this.outbox.forget(file);
  }

  private complain(file: string, followed: Followed, reason: string): void {
    if (followed.complaint === undefined) this.outbox.skip({ file, line: 1, reason, isHole: true });
    followed.complaint ??= reason;
  }

  private requireLog(): void {
    const files = [...this.files];
    const hasLog = files.some(([, { log }]) => log.isLog);
    for (const path of hasLog && this.live ? [] : this.paths) {
      if (!existsSync(fileOf(path))) throw new Error(`${path}: no such file or folder.`);
      const stats = statSync(fileOf(path));
      if (!stats.isFile() && !stats.isDirectory()) throw new Error(`${path} is not a file. Save the log to one first.`);
    }
    if (!hasLog) {
      if (this.live && files.every(([, { log, complaint }]) => log.isBlank && !complaint)) return;
      const refused = files.find(([, { complaint }]) => complaint);
      const first = refused ? ` (${refused[0]}: ${refused[1].complaint})` : '';
      const cause = files.length === 1 ? causeOf(files[0]?.[1]) : first;
      throw new Error(`No log found in ${this.paths.join(', ')}${cause}.${adviceOn(refused?.[1])}`);
    }
    const { chosen } = this.formats;
    if (chosen && !files.some(([file]) => this.outbox.tallyOf(file).turns > 0)) {
      const cause = files.length === 1 ? causeOf(files[0]?.[1]) : '';
      throw new Error(`No turn in the format ${chosen.name} was found in ${this.paths.join(', ')}${cause}.`);
    }
    for (const [file, followed] of files) {
      if (chosen && followed.log.isForced && this.outbox.tallyOf(file).turns === 0) {
        this.complain(file, followed, `holds no turn in the format ${chosen.name}`);
      }
      const { isLog, isBlank } = followed.log;
      if (!isLog && !isBlank && this.paths.includes(file)) this.complain(file, followed, 'not a supported log');
    }
    this.outbox.deliver();
  }
}

function walStampOf(file: string): string {
  const stats = /\.db(#|$)/.test(file) ? statSync(walOf(fileOf(file)), { throwIfNoEntry: false }) : undefined;
  return `${stats?.mtimeMs} ${stats?.size}`;
}

function adviceOn(refused: Followed | undefined): string {
  if (!refused) return ` ${SUPPORTED}`;
  return (refused.log.firstUnread ?? refused.log.refusal) ? ` ${OTHER_LAYOUT}` : '';
}

function causeOf(followed: Followed | undefined): string {
  const skipped = followed?.log.firstSkipped;
  if (followed?.complaint) return ` (${followed.complaint})`;
  if (followed?.tail.offset === 0) return ' (the file is empty)';
  return skipped ? ` (line ${skipped.line}: ${skipped.reason})` : '';
}
