import { dirname } from 'node:path';
import { Worker } from 'node:worker_threads';
import type { Senders } from '../hooks/senders';
import type { FromIntake, FromRecorder, IntakeOptions, Notice, RecorderOptions, ToRecorder } from './messages';

/** The most that copies of traffic may take up. Past it, calls go on but are not recorded. */
const MAX_HELD_BYTES = 256 * 1024 * 1024;
const RECORDER_HEAP_MB = 1024;
const CRASHED = 'the recorder crashed on it';

/** Where the hooks' server and the proxy put what they see. */
export interface Sinks {
  queue: RecorderQueue;
  senders: Senders;
  notify: (notice: Notice) => void;
  /** The time of a call that no hook has stamped. */
  now: () => number;
}

/** Feeds the recorder's thread one call at a time, so that a call which crashes it is the only one lost. */
export class RecorderQueue {
  private worker: Worker | undefined;
  private readonly waiting: ToRecorder[] = [];
  /** The call that the recorder is working on. */
  private busy: { call: ToRecorder; size: number } | undefined;
  private held = 0;
  private onIdle: (() => void) | undefined;

  constructor(
    private readonly options: Pick<IntakeOptions, 'script' | 'file' | 'launch'>,
    private readonly report: (message: FromIntake) => void,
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

  add(call: ToRecorder): void {
    for (const buffer of buffers(call)) this.held += buffer.byteLength;
    this.waiting.push(call);
    this.next();
  }

  /** Resolves when everything that was added has been written. */
  drain(): Promise<void> {
    return new Promise((resolve) => {
      this.onIdle = resolve;
      this.add({ flush: true });
    });
  }

  private next(): void {
    if (this.busy) return;
    const call = this.waiting.shift();
    if (!call) return this.onIdle?.();
    this.busy = { call, size: buffers(call).reduce((sum, buffer) => sum + buffer.byteLength, 0) };
    this.worker ??= this.spawn();
    this.worker.postMessage(call, buffers(call));
  }

  private done(): void {
    this.release(this.busy?.size ?? 0);
    this.busy = undefined;
    this.next();
  }

  private spawn(): Worker {
    const { script, file, launch } = this.options;
    const workerData: RecorderOptions = { role: 'recorder', file, launch, dist: dirname(script) };
    const worker = new Worker(script, {
      workerData,
      resourceLimits: { maxOldGenerationSizeMb: RECORDER_HEAP_MB },
    });
    worker.on('message', ({ outcome, error }: FromRecorder) => {
      if (outcome) this.report({ type: 'outcome', outcome });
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
      const call = this.busy?.call;
      if (call && 'url' in call && call.request)
        this.waiting.unshift({ ...call, request: undefined, response: undefined, uncaptured: CRASHED });
      this.done();
    });
    return worker;
  }
}

function buffers(call: ToRecorder): ArrayBuffer[] {
  if ('flush' in call) return [];
  return [call.request, call.response].filter((body) => body !== undefined).map(({ bytes }) => bytes.buffer);
}
