import type { Stats } from 'node:fs';
import { type FileHandle, open } from 'node:fs/promises';

const CHUNK_BYTES = 1024 * 1024;
const SAMPLE_BYTES = 512;

/** Reads a file from where the last read ended, and tells when the file is no longer the one that was read. */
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
  async continues(now: Stats): Promise<boolean> {
    if (!this.seen || this.offset === 0) return true;
    if (now.ino !== this.seen.ino || now.size <= this.offset) return false;
    // A file that cannot be opened just now is tried again by the read that follows.
    const handle = await open(this.file).catch(() => undefined);
    if (!handle) return true;
    try {
      return (await holds(handle, this.head, 0)) && (await holds(handle, this.end, this.offset - this.end.length));
    } finally {
      await handle.close();
    }
  }

  /** Yields the bytes up to the size in `now`. A chunk is valid until the next is asked for. */
  async *read(now: Stats): AsyncGenerator<Buffer> {
    this.seen = now;
    const handle = await open(this.file);
    try {
      const buffer = Buffer.allocUnsafe(Math.max(0, Math.min(CHUNK_BYTES, now.size - this.offset)));
      while (this.offset < now.size) {
        const length = Math.min(buffer.length, now.size - this.offset);
        const { bytesRead } = await handle.read(buffer, 0, length, this.offset);
        if (bytesRead === 0) return;
        const chunk = buffer.subarray(0, bytesRead);
        if (this.offset < SAMPLE_BYTES) this.head = Buffer.concat([this.head, chunk.subarray(0, SAMPLE_BYTES)]);
        this.end = Buffer.concat([this.end, chunk.subarray(-SAMPLE_BYTES)]).subarray(-SAMPLE_BYTES);
        this.offset += bytesRead;
        yield chunk;
      }
    } finally {
      await handle.close();
    }
  }
}

async function holds(handle: FileHandle, sample: Buffer, position: number): Promise<boolean> {
  const { buffer, bytesRead } = await handle.read(Buffer.alloc(sample.length), 0, sample.length, position);
  return bytesRead === sample.length && buffer.equals(sample);
}
