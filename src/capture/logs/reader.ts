import { dirname } from 'node:path';
import type { Exchange, Skipped } from '../../core/exchange';
import { SUPPORTED } from './formats';
import { list, type Listed, type Listing } from './listing';
import { LogFile } from './log-file';
import { SharingParser } from './sharing';
import { Tail } from './tail';
import { FolderWatcher } from './watcher';

export interface LogSink {
  exchange(exchange: Exchange): void;
  skipped(skipped: Skipped): void;
  /** A file was truncated, rotated, rewritten or deleted: forget what came from it; it is read again. */
  forget(file: string): void;
  progress?(doneBytes: number, totalBytes: number): void;
}

interface Followed {
  tail: Tail;
  log: LogFile;
}

/** Reads files and folders of any supported format, and follows them as they grow. */
export class LogReader {
  private readonly parser = new SharingParser();
  private readonly files = new Map<string, Followed>();
  private readonly live: boolean;
  private folders = new Set<string>();
  private queue: Promise<unknown> = Promise.resolve();
  /** Counts what the sink was told. */
  private news = 0;

  constructor(
    private readonly paths: string[],
    private readonly sink: LogSink,
    options: { live?: boolean } = {},
  ) {
    this.live = options.live ?? false;
  }

  /** Reads what is new. Rejects if nothing is a log. */
  read(signal?: AbortSignal): Promise<void> {
    const done = this.queue.then(async () => this.requireLog(await this.readNew(signal)));
    this.queue = done.catch(() => undefined);
    return done;
  }

  /** Reads whenever the logs change, and calls back if that found something. Returns a function that stops it. */
  watch(onRead: (error?: Error) => void): () => void {
    const stop = new AbortController();
    let waiting = false;
    const check = (): void => {
      if (waiting) return;
      waiting = true;
      this.queue = this.queue.then(async () => {
        waiting = false;
        const before = this.news;
        const error = await this.readNew(stop.signal).then(
          () => undefined,
          (error: Error) => error,
        );
        if (stop.signal.aborted) return;
        if (watcher.cover(this.folders)) check();
        if (error || this.news > before) queueMicrotask(() => onRead(error));
      });
    };
    const watcher = new FolderWatcher(check);
    check();
    return () => {
      stop.abort();
      watcher.close();
    };
  }

  private async readNew(signal?: AbortSignal): Promise<Listing> {
    signal?.throwIfAborted();
    const listing = await list(this.paths);
    this.folders = new Set([...listing.folders, ...listing.files.map(({ file }) => dirname(file))]);
    const present = new Set(listing.files.map(({ file }) => file));
    for (const file of this.files.keys()) if (!present.has(file)) this.forget(file);

    const changed = listing.files.filter(({ file, stats }) => !this.files.get(file)?.tail.isUnchanged(stats));
    for (const { file, stats } of changed)
      if ((await this.files.get(file)?.tail.continues(stats)) === false) this.forget(file);
    const total = changed.reduce(
      (sum, { file, stats }) => sum + stats.size - (this.files.get(file)?.tail.offset ?? 0),
      0,
    );
    let done = 0;
    for (const listed of changed) {
      await this.readFile(listed, (bytes) => {
        this.sink.progress?.((done += bytes), total);
        signal?.throwIfAborted();
      });
    }
    return listing;
  }

  private async readFile({ file, stats }: Listed, onBytes: (bytes: number) => void): Promise<void> {
    const { tail, log } = this.files.get(file) ?? this.follow(file);
    for await (const chunk of tail.read(stats)) {
      if (log.isHopeless) break;
      log.push(chunk);
      onBytes(chunk.length);
    }
    log.flush(!this.live);
  }

  private follow(file: string): Followed {
    const log = new LogFile(file, this.parser, {
      exchange: (exchange) => {
        this.news++;
        this.sink.exchange(exchange);
      },
      skipped: (skipped) => {
        this.news++;
        this.sink.skipped(skipped);
      },
    });
    const followed = { tail: new Tail(file), log };
    this.files.set(file, followed);
    return followed;
  }

  private forget(file: string): void {
    this.files.delete(file);
    this.news++;
    this.sink.forget(file);
  }

  private requireLog({ absent }: Listing): void {
    const logs = [...this.files.values()].map(({ log }) => log);
    if (logs.some((log) => log.isLog)) return;
    if (absent.length > 0) throw new Error(`${absent.join(', ')}: no such file or folder.`);
    if (this.live && logs.every((log) => log.early.length === 0)) return;
    throw new Error(`No log found in ${this.paths.join(', ')}. ${SUPPORTED}`);
  }
}
