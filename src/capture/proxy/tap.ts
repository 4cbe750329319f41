import type { IncomingMessage, ServerResponse } from 'node:http';
import { MAX_RECORD_BYTES, TOO_LARGE } from '../logs/limits';
import type { Observer } from './forward';
import type { Body, Call } from './messages';
import type { RecorderQueue } from './queue';

/** Keeps a copy of one call as it passes, and hands it to the recorder when the call is over. */
export function tap(request: IncomingMessage, response: ServerResponse, url: string, queue: RecorderQueue): Observer {
  const start = performance.now();
  const elapsed = (): number => Math.round(performance.now() - start);
  const call: Call = { time: Date.now(), url, headers: request.headers };
  const sent = new Copy(queue);
  const received = new Copy(queue);
  let encoding: string | undefined;

  request.on('data', (chunk: Buffer) => sent.add(chunk));
  response.on('close', () => {
    const uncaptured = request.readableEnded ? sent.dropped : 'the call ended before the whole request was sent';
    const bodies = { request: sent.take(request.headers['content-encoding']), response: received.take(encoding) };
    queue.add({ ...call, durationMs: elapsed(), ...(uncaptured ? { uncaptured } : bodies) });
  });
  return {
    onHead(status, contentEncoding) {
      call.status = status;
      encoding = contentEncoding;
    },
    onData(chunk) {
      call.firstByteMs ??= elapsed();
      received.add(chunk);
    },
  };
}

class Copy {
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
