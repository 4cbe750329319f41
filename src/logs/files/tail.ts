import { closeSync, openSync, readSync, type Stats } from 'node:fs';

const SAMPLE_BYTES = 512;

/**
 * Reads a file from where the last read ended, and tells when the file is no longer the one that was read. The calls
 * block, since for a folder of small files the thread pool costs more than the reading.
 */
export class Tail {
  offset = 0;
  private seen?: Stats;
  private head: Buffer = Buffer.alloc(0);
  private end: Buffer = Buffer.alloc(0);

  constructor(private readonly file: string) {}

  isUnchanged(now: Stats): boolean {
    const { seen } = this;
    return seen?.ino === now.ino && seen.mtimeMs === now.mtimeMs && this.offset === now.size;
  }

  /** Counts the file as read, up to its size at the last read. */
  passRest(): void {
    this.offset = this.seen?.size ?? 0;
  }

  /** Whether the file still starts with what was read, judged by its identity and by both ends of that part. */
  continues(now: Stats): boolean {
    if (!this.seen || this.offset === 0) return true;
    if (now.ino !== this.seen.ino || now.size <= this.offset) return false;
    let handle: number | undefined;
    try {
      handle = openSync(this.file, 'r');
      return holds(handle, this.head, 0) && holds(handle, this.end, this.offset - this.end.length);
    } catch {
      // A file that cannot be opened just now is tried again by the read that follows.
      return true;
    } finally {
      if (handle !== undefined) closeSync(handle);
    }
  }

  /** Yields the bytes up to the size in `now`. Each chunk lies in `buffer`, and is valid until the next is asked for. */
  *read(now: Stats, buffer: Buffer): Generator<Buffer> {
    this.seen = now;
    const handle = openSync(this.file, 'r');
    try {
      while (this.offset < now.size) {
        const length = Math.min(buffer.length, now.size - this.offset);
        const bytesRead = readSync(handle, buffer, 0, length, this.offset);
        if (bytesRead === 0) return;
        const chunk = buffer.subarray(0, bytesRead);
        if (this.offset < SAMPLE_BYTES) this.head = Buffer.concat([this.head, chunk.subarray(0, SAMPLE_BYTES)]);
        this.end = Buffer.concat([this.end, chunk.subarray(-SAMPLE_BYTES)]).subarray(-SAMPLE_BYTES);
        this.offset += bytesRead;
        yield chunk;
      }
    } finally {
      closeSync(handle);
    }
  }
}

function holds(handle: number, sample: Buffer, position: number): boolean {
  const buffer = Buffer.alloc(sample.length);
  return readSync(handle, buffer, 0, sample.length, position) === sample.length && buffer.equals(sample);
}
