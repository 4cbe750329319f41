import { appendFileSync, closeSync, fstatSync, openSync, readSync, writeSync } from 'node:fs';
import { CaptureEncoder } from './encoder';
import { OWNER_ONLY } from './files';
import { HEADER, PARTIAL_HEADER, type InputLines, type StoredExchange, type Uncaptured } from './format';

type Written = StoredExchange | Uncaptured | InputLines;

/** Appends to a capture. The file is open only during a write, so it can be moved or deleted at any time. */
export class CaptureWriter {
  private encoder = new CaptureEncoder();
  /** The file after our last whole write. */
  private last: { ino: number; size: number } | undefined;

  private hasFailed = false;

  constructor(private readonly file: string) {}

  /** If it throws, the capture says from then on that it lacks turns. */
  write(record: Written): void {
    try {
      this.append(record);
    } catch (error) {
      this.hasFailed = true;
      throw error;
    } finally {
      if (this.hasFailed) markPartial(this.file);
    }
  }

  private append(record: Written): void {
    const { last } = this;
    this.last = undefined;
    const descriptor = openSync(this.file, 'a+', OWNER_ONLY);
    try {
      const { ino, size } = fstatSync(descriptor);
      // After a failed write, or in a file that was replaced, the parts that the encoder remembers are not there.
      if (!last || ino !== last.ino || size < last.size) this.encoder = new CaptureEncoder();
      const lines = this.encode(record);
      const bytes = Buffer.from(endsInsideLine(descriptor, size) ? `\n${lines}` : lines);
      appendFileSync(descriptor, bytes);
      this.last = { ino, size: size + bytes.length };
    } finally {
      closeSync(descriptor);
    }
  }

  private encode(record: Written): string {
    if ('request' in record) return this.encoder.encode(record);
    return 'lines' in record ? this.encoder.encodeInput(record) : this.encoder.encodeUncaptured(record);
  }
}

function markPartial(file: string): void {
  let descriptor: number | undefined;
  try {
    descriptor = openSync(file, 'r+');
    const start = Buffer.alloc(HEADER.length);
    readSync(descriptor, start, 0, start.length, 0);
    if (start.toString() === HEADER) writeSync(descriptor, PARTIAL_HEADER, 0);
  } catch {
    // The next write tries again.
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

export function endsInsideLine(descriptor: number, size: number): boolean {
  const byte = Buffer.alloc(1);
  return size > 0 && readSync(descriptor, byte, 0, 1, size - 1) === 1 && byte.toString() !== '\n';
}
