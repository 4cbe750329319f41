import { Worker } from 'node:worker_threads';
import type { Call, FromRecorder, FromRelay, RecorderOptions } from './messages';

/** The most that copies of traffic may take up. Past it, calls are still relayed but not recorded. */
const MAX_HELD_BYTES = 256 * 1024 * 1024;
const RECORDER_HEAP_MB = 1024;

/** Feeds the recorder's thread one call at a time, so that a call which crashes it is the only one lost. */
export class RecorderQueue {
  private worker: Worker | undefined;
  private readonly waiting: Call[] = [];
  /** The size of the call that the recorder is working on. */
  private busy: number | undefined;
  private held = 0;
  private onIdle: (() => void) | undefined;

  constructor(
    private readonly script: string,
    private readonly file: string,
    private readonly report: (message: FromRelay) => void,
  ) {
    this.worker = this.spawn();
  }

  reserve(bytes: number): boolean {
    if (this.held + bytes > MAX_HELD_BYTES) return false;
    this.held += bytes;
    return true;
  }

  release(bytes: number): void {
    this.held -= bytes;
  }

  add(call: Call): void {
    for (const buffer of buffers(call)) this.held += buffer.byteLength;
    this.waiting.push(call);
    this.next();
  }

  /** Resolves when everything that was added has been written. */
  drain(): Promise<void> {
    return new Promise((resolve) => {
      this.onIdle = resolve;
      this.next();
    });
  }

  private next(): void {
    if (this.busy !== undefined) return;
    const call = this.waiting.shift();
    if (!call) return this.onIdle?.();
    this.busy = buffers(call).reduce((sum, buffer) => sum + buffer.byteLength, 0);
    (this.worker ??= this.spawn()).postMessage(call, buffers(call));
  }

  private done(): void {
    this.release(this.busy ?? 0);
    this.busy = undefined;
    this.next();
  }

  private spawn(): Worker {
    const workerData: RecorderOptions = { role: 'recorder', file: this.file };
    const worker = new Worker(this.script, {
      workerData,
      resourceLimits: { maxOldGenerationSizeMb: RECORDER_HEAP_MB },
    });
    worker.on('message', ({ recorded, error }: FromRecorder) => {
      if (recorded) this.report({ type: 'recorded' });
      if (error) {
        const message = `Requests still go through, but the capture cannot be written: ${error}`;
        this.report({ type: 'notice', notice: { kind: 'not-recorded', message } });
      }
      this.done();
    });
    worker.on('error', (error) => {
      const message = `The recorder crashed and was restarted, so a turn may be missing: ${error.message}`;
      this.report({ type: 'notice', notice: { kind: 'restarted', message } });
    });
    worker.on('exit', () => {
      this.worker = undefined;
      this.done();
    });
    return worker;
  }
}

function buffers({ request, response }: Call): ArrayBuffer[] {
  return [request, response].flatMap((body) => body?.bytes.buffer ?? []);
}
