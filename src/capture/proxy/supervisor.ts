import { Worker } from 'node:worker_threads';
import type { FromRelay, Notice, RelayOptions, Route, ToRelay } from './messages';

/** A relay that crashes more often than this within a minute is not started again. */
const MAX_CRASHES = 5;

/** The relay's thread, as its host sees it. After a crash it comes back on the same port with the same routes. */
export class RelayThread {
  private worker: Worker | undefined;
  private readonly routes: Route[] = [];
  /** Those who wait until the relay knows `count` routes. */
  private waiting: { count: number; resolve: () => void }[] = [];
  private readonly noticed = new Set<string>();
  private crashes: number[] = [];
  private recorded = 0;
  private stopped: Promise<number> | undefined;

  constructor(
    private readonly options: Pick<RelayOptions, 'script' | 'file' | 'env'>,
    private readonly onNotice: (notice: Notice) => void,
  ) {}

  /** Resolves with the port that it listens on, which is the wanted one if that is free. */
  start(wantedPort: number): Promise<number> {
    const workerData: RelayOptions = { role: 'relay', ...this.options, port: wantedPort, routes: this.routes };
    const known = this.routes.length;
    const worker = (this.worker = new Worker(this.options.script, { workerData }));
    return new Promise((resolve, reject) => {
      let port: number | undefined;
      let failure = new Error('Its thread ended.');
      worker.on('message', (message: FromRelay) => {
        if (message.type !== 'listening') return this.receive(message);
        resolve((port = message.port));
        this.confirm(known);
      });
      worker.on('error', (error) => (failure = error));
      worker.on('exit', () => {
        this.worker = undefined;
        if (port === undefined) reject(failure);
        else if (!this.stopped) void this.restart(port, failure);
      });
    });
  }

  /** Resolves when the relay serves the route. */
  async addRoute(route: Route): Promise<void> {
    if (this.stopped) throw new Error('The capture has stopped.');
    if (!this.routes.some(({ token }) => token === route.token)) this.routes.push(route);
    this.send({ type: 'routes', routes: this.routes });
    await new Promise<void>((resolve) => this.waiting.push({ count: this.routes.length, resolve }));
  }

  stop(): Promise<number> {
    this.confirm(Infinity);
    return (this.stopped ??= new Promise((resolve) => {
      if (!this.worker) return resolve(this.recorded);
      this.worker.on('exit', () => resolve(this.recorded));
      this.send({ type: 'stop' });
    }));
  }

  private async restart(port: number, failure: Error): Promise<void> {
    this.crashes = [...this.crashes.filter((time) => time > Date.now() - 60_000), Date.now()];
    const back = this.crashes.length <= MAX_CRASHES && (await this.start(port).catch(() => 0)) === port;
    if (this.stopped) return;
    if (back) {
      const message = `The capture proxy crashed and was restarted, which cut any request in flight: ${failure.message}`;
      return this.onNotice({ kind: 'restarted', message });
    }
    await this.stop();
    this.onNotice({ kind: 'stopped', message: `The capture proxy crashed and has stopped: ${failure.message}` });
  }

  private receive(message: Exclude<FromRelay, { type: 'listening' }>): void {
    if (message.type === 'routes') this.confirm(message.count);
    else if (message.type === 'recorded') this.recorded++;
    else if (message.notice.kind === 'restarted' || !this.noticed.has(message.notice.message)) {
      this.noticed.add(message.notice.message);
      this.onNotice(message.notice);
    }
  }

  private confirm(known: number): void {
    for (const { count, resolve } of this.waiting) if (count <= known) resolve();
    this.waiting = this.waiting.filter(({ count }) => count > known);
  }

  private send(message: ToRelay): void {
    this.worker?.postMessage(message);
  }
}
