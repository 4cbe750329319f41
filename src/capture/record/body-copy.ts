import { MAX_RECORD_BYTES, TOO_LARGE } from '../../logs/json/limits';
import type { Body } from './messages';
import type { RecorderQueue } from './queue';

/** Collects a body within the limits on its size and on the memory that all copies may take. */
export class BodyCopy {
  dropped: string | undefined;
  private chunks: Buffer[] = [];
  private size = 0;

  constructor(private readonly queue: RecorderQueue) {}

  add(chunk: Buffer): void {
    if (this.dropped) return;
    if (this.size + chunk.length > MAX_RECORD_BYTES) return this.drop(TOO_LARGE);
    if (!this.queue.reserve(chunk.length)) return this.drop('too much traffic at once');
    this.chunks.push(chunk);
    this.size += chunk.length;
  }

  /** In memory of its own, so that it can move to another thread. */
  take(encoding: string | undefined): Body {
    const bytes = new Uint8Array(this.size);
    let offset = 0;
    for (const chunk of this.chunks) {
      bytes.set(chunk, offset);
      offset += chunk.length;
    }
    this.drop('the call is over');
    return { bytes, encoding };
  }

  private drop(reason: string): void {
    this.dropped = reason;
    this.queue.release(this.size);
    this.chunks = [];
    this.size = 0;
  }
}
