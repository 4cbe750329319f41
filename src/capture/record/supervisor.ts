import { Worker } from 'node:worker_threads';
import type { ProxyRoute } from '../proxy/routes';
import type { FromIntake, IntakeOptions, Notice, RecordingResult, ProxyOptions, ToIntake } from './messages';

/** An intake that crashes more often than this within `CRASH_WINDOW_MS` is not started again. */
const MAX_CRASHES = 5;

export interface Listeners {
  /** Called once for each distinct notice, and for every restart. */
  onNotice: (notice: Notice) => void;
  /** Gets the runtimes in which a hook has loaded, such as "Node 22.1.0", whenever there are more. */
  onLoaded?: (runtimes: string[]) => void;
}

export type Tally = Record<RecordingResult, number>;

const CRASH_WINDOW_MS = 60_000;

/** The intake's thread, as its host sees it. After a crash it comes back on the same socket, port and routes. */
export class IntakeThread {
  private worker: Worker | undefined;
  private proxy: ProxyOptions | undefined;
  /** Those who wait for the proxy, by the id of their message. An answer holds for the earlier messages too. */
  private readonly waiting = new Map<number, (port: number) => void>();
  private lastId = 0;
  private readonly noticed = new Set<string>();
  private crashes: number[] = [];
  private readonly tally: Tally = { recorded: 0, uncaptured: 0, unwritten: 0, ignored: 0 };
  private stopped: Promise<Tally> | undefined;

  constructor(
    private readonly options: Omit<IntakeOptions, 'role'>,
    private readonly listeners: Listeners & { onOutcome?: () => void },
  ) {}

  start(): Promise<void> {
    const workerData: IntakeOptions = { role: 'intake', ...this.options };
    // With no environment, a hook of an outer capture stays out of these threads.
    const worker = new Worker(this.options.script, { workerData, env: {} });
    this.worker = worker;
    return new Promise((resolve, reject) => {
      let isReady = false;
      let failure = new Error('Its thread ended.');
      worker.on('message', (message: FromIntake) => {
        if (message.type !== 'ready') return this.receive(message);
        isReady = true;
        resolve();
      });
      worker.on('error', (error) => {
        failure = error;
      });
      worker.on('exit', () => {
        this.worker = undefined;
        if (!isReady) reject(failure);
        else if (!this.stopped) void this.restart(failure);
      });
    });
  }

  /** Starts the proxy if it is off. Resolves with its port, the wanted one if that is free, when it serves the routes. */
  async serve(wantedPort: number, routes: ProxyRoute[]): Promise<number> {
    if (this.stopped) throw new Error('The capture has stopped.');
    this.proxy ??= { port: wantedPort, routes: [] };
    const { proxy } = this;
    proxy.routes.push(...routes.filter((route) => !proxy.routes.some(({ token }) => token === route.token)));
    this.lastId++;
    const id = this.lastId;
    this.send({ type: 'proxy', id, ...proxy });
    proxy.port = await new Promise<number>((resolve) => this.waiting.set(id, resolve));
    return proxy.port;
  }

  stop(): Promise<Tally> {
    // No answer will come any more, so release all who wait for the proxy.
    this.confirm(Infinity, this.proxy?.port ?? 0);
    this.stopped ??= new Promise((resolve) => {
      if (!this.worker) return resolve(this.tally);
      this.worker.on('exit', () => resolve(this.tally));
      this.send({ type: 'stop' });
    });
    return this.stopped;
  }

  private async restart(failure: Error): Promise<void> {
    this.crashes = [...this.crashes.filter((time) => time > Date.now() - CRASH_WINDOW_MS), Date.now()];
    const isBack = this.crashes.length <= MAX_CRASHES && (await this.comeBack().catch(() => false));
    if (this.stopped) return;
    const { onNotice } = this.listeners;
    if (isBack) {
      const cut = this.proxy ? ', which cut any request in flight through the proxy' : '';
      return onNotice({
        kind: 'restarted',
        message: `The capture crashed and was restarted${cut}: ${failure.message}`,
      });
    }
    await this.stop();
    onNotice({ kind: 'stopped', message: `The capture crashed and has stopped: ${failure.message}` });
  }

  /** Starts a new thread. False if the proxy could not get its old port, which running programs still use. */
  private async comeBack(): Promise<boolean> {
    await this.start();
    const port = this.proxy?.port;
    return port === undefined || port === (await this.serve(port, []));
  }

  private receive(message: Exclude<FromIntake, { type: 'ready' }>): void {
    if (message.type === 'outcome') this.listeners.onOutcome?.();
    if (message.type === 'proxy') this.confirm(message.id, message.port);
    else if (message.type === 'outcome') this.tally[message.outcome]++;
    else if (message.type === 'loaded') this.listeners.onLoaded?.(message.runtimes);
    else if (message.notice.kind === 'restarted' || !this.noticed.has(message.notice.message)) {
      this.noticed.add(message.notice.message);
      this.listeners.onNotice(message.notice);
    }
  }

  /** Resolves the calls of `serve` up to the one whose message has the id `answered`. */
  private confirm(answered: number, port: number): void {
    for (const [id, resolve] of this.waiting) {
      if (id > answered) continue;
      this.waiting.delete(id);
      resolve(port);
    }
  }

  private send(message: ToIntake): void {
    this.worker?.postMessage(message);
  }
}
