import { Worker } from 'node:worker_threads';
import type { Response } from './messages';

type Method = (...args: never[]) => unknown;

export interface RemoteEvents<Event> {
  onEvent(event: Event): void;
  /** The thread died. The next call starts a new one, which knows nothing of earlier calls. */
  onCrash(reason: string): void;
}

/** The host's end of a worker thread, which starts at the first call. */
export class Remote<Api extends Record<keyof Api, Method>, Event> {
  private worker: Worker | undefined;
  private readonly waiting = new Map<number, { resolve(result: unknown): void; reject(error: Error): void }>();
  private calls = 0;

  constructor(
    private readonly script: string,
    private readonly events: RemoteEvents<Event>,
  ) {}

  call<K extends keyof Api & string>(method: K, ...args: Parameters<Api[K]>): Promise<Awaited<ReturnType<Api[K]>>> {
    const id = this.calls;
    this.calls++;
    this.worker ??= this.start();
    this.worker.postMessage({ id, method, args });
    return new Promise((resolve, reject) => this.waiting.set(id, { resolve, reject }));
  }

  dispose(): void {
    const { worker } = this;
    this.worker = undefined;
    void worker?.terminate();
  }

  private start(): Worker {
    const worker = new Worker(this.script);
    let reason = 'it exited';
    worker.on('error', (error) => {
      reason = error.message;
    });
    worker.on('message', (response: Response<Event>) => {
      if ('event' in response) return this.events.onEvent(response.event);
      const caller = this.waiting.get(response.id);
      this.waiting.delete(response.id);
      if (response.error === undefined) caller?.resolve(response.result);
      else caller?.reject(new Error(response.error));
    });
    worker.on('exit', () => {
      if (this.worker !== worker) return;
      this.worker = undefined;
      for (const caller of this.waiting.values()) caller.reject(new CrashError(reason));
      this.waiting.clear();
      this.events.onCrash(reason);
    });
    return worker;
  }
}

/** Ends the calls that were under way when a thread died. `onCrash` has told the user already. */
export class CrashError extends Error {}
