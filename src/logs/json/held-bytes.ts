import { MAX_RECORD_BYTES } from './limits';

const FIRST_BYTES = 1024 * 1024;
const GROWTH = 4;
/** The buffer grows if this share of it went to pieces that it had forgotten too soon. */
const REPEATED_SHARE = 0.25;

/**
 * Copies of the newest pieces of a log. When it is full, it forgets them all and starts again. It grows only where
 * forgotten pieces come back, so requests that nothing repeats take little room.
 */
export class HeldBytes {
  private buffer = Buffer.alloc(0);
  /** The position of the buffer's first byte, counted over all that was ever held. */
  private start = 0;
  private used = 0;
  private repeated = 0;

  /** Gives the position of the copy. `isRepeat` says that the piece was held before. */
  add(bytes: Buffer, isRepeat: boolean): number {
    if (isRepeat) this.repeated += bytes.length;
    if (this.used + bytes.length > this.buffer.length) this.startAgain(bytes.length);
    const position = this.start + this.used;
    this.buffer.set(bytes, this.used);
    this.used += bytes.length;
    return position;
  }

  has(position: number): boolean {
    return position >= this.start;
  }

  /** Whether `bytes` go on at `at` with the `length` bytes that are held at a position. */
  matches(position: number, length: number, bytes: Buffer, at: number): boolean {
    const offset = position - this.start;
    // Most wrong guesses have another length, and the last byte shows that without a native call.
    if (offset < 0 || this.buffer[offset + length - 1] !== bytes[at + length - 1]) return false;
    return this.buffer.compare(bytes, at, at + length, offset, offset + length) === 0;
  }

  private startAgain(needed: number): void {
    const { length } = this.buffer;
    const wanted = this.repeated > length * REPEATED_SHARE ? Math.min(length * GROWTH, MAX_RECORD_BYTES) : FIRST_BYTES;
    const size = Math.max(wanted, needed);
    if (size > length) this.buffer = Buffer.allocUnsafe(size);
    this.start += this.used;
    this.used = 0;
    this.repeated = 0;
  }
}
