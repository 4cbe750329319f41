/** Most logs never fill the first buffer. */
const FIRST_BYTES = 1024 * 1024;
/** As much as a provider accepts in one request. */
const MOST_BYTES = 32 * 1024 * 1024;

/** Copies of the newest pieces of a log, in bounded memory. When it is full, it forgets them all and starts again. */
export class HeldBytes {
  private buffer = Buffer.alloc(0);
  /** The position of the buffer's first byte, counted over all that was ever held. */
  private start = 0;
  private used = 0;

  /** Gives the position of the copy, or -1 for a piece that is too large. */
  add(bytes: Buffer): number {
    if (bytes.length > MOST_BYTES) return -1;
    if (this.used + bytes.length > this.buffer.length) {
      const size = this.buffer.length === 0 && bytes.length <= FIRST_BYTES ? FIRST_BYTES : MOST_BYTES;
      if (this.buffer.length < size) this.buffer = Buffer.allocUnsafe(size);
      this.start += this.used;
      this.used = 0;
    }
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
}
