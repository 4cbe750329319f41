import type * as Fs from 'node:fs';
import type * as Timers from 'node:timers';
import { ADDRESS_FILE, CHANNEL_VARIABLE, LOST } from '../protocol';
import { connect, type Connection } from './connection';
import { guarded, load } from './guarded';

/** The most that undelivered copies may take of the agent's memory. */
const MAX_HELD_BYTES = 256 * 1024 * 1024;
/** How long a finished copy waits for a recorder that is away, as it is while the editor reloads. */
const RECORDER_TIMEOUT_MS = 120_000;
/** How long an exiting process waits for a recorder that takes nothing. */
const EXIT_TIMEOUT_MS = 1000;
const RETRY_WHEN_BUSY_MS = 2;
const RETRY_WHEN_AWAY_MS = 500;

const folder = process.env[CHANNEL_VARIABLE] ?? '';
// Taken now, before a test can put fakes in their place.
const { existsSync, readFileSync, writeFileSync } = load('node:fs') as typeof Fs;
const { setTimeout } = load('node:timers') as typeof Timers;
const uptime = process.uptime.bind(process);

const deliveries = new Set<Delivery>();
let heldBytes = 0;
let timer: NodeJS.Timeout | undefined;
let isExitWatched = false;
let isExiting = false;

function now(): number {
  return uptime() * 1000;
}

export function isCapturing(): boolean {
  return existsSync(`${folder}/${ADDRESS_FILE}`);
}

/**
 * Takes one call's packets to the recorder, and never waits for it. It keeps them until all are written, so that it can
 * start again with a recorder that has come back.
 */
export class Delivery {
  private readonly packets: Buffer[] = [];
  private connection: Connection | undefined;
  private next = 0;
  private offset = 0;
  private endedAt: number | undefined;
  private retryAt = 0;

  /**
   * `onExit` may add the last packet of a call that is still open when the process exits.
   * With `marksLoss`, a failed delivery leaves a `lost-` file.
   */
  constructor(
    private readonly onExit: () => void,
    private readonly marksLoss: boolean,
  ) {
    deliveries.add(this);
    if (!isExitWatched) process.on('exit', () => guarded(() => Delivery.finishAll()));
    isExitWatched = true;
  }

  add(packet: Buffer, isLast = false): void {
    if (!deliveries.has(this)) return;
    if (heldBytes + packet.length > MAX_HELD_BYTES) return this.giveUp();
    heldBytes += packet.length;
    if (packet.length > 0) this.packets.push(packet);
    if (isLast) this.endedAt = now();
    this.flush();
  }

  /** Says whether the recorder took anything. */
  private flush(): boolean {
    if (!deliveries.has(this)) return false;
    const { next, offset } = this;
    if (now() >= this.retryAt) {
      try {
        this.write();
      } catch {
        this.startAgain();
      }
    }
    const isWritten = this.next === this.packets.length;
    if (isWritten && this.endedAt !== undefined) this.close();
    else if (now() - (this.endedAt ?? Infinity) > RECORDER_TIMEOUT_MS) this.giveUp();
    else if (!isWritten) Delivery.flushLater(this.connection ? RETRY_WHEN_BUSY_MS : RETRY_WHEN_AWAY_MS);
    return this.next > next || this.offset > offset;
  }

  private write(): void {
    this.connection ??= connect(readFileSync(`${folder}/${ADDRESS_FILE}`, 'utf8'), () => this.flush());
    for (const packet of this.packets.slice(this.next)) {
      this.offset += this.connection.write(packet.subarray(this.offset), isExiting);
      if (this.offset < packet.length) return;
      this.next++;
      this.offset = 0;
    }
  }

  private disconnect(): void {
    this.connection?.close();
    this.connection = undefined;
    this.next = 0;
    this.offset = 0;
  }

  private startAgain(): void {
    this.disconnect();
    this.retryAt = now() + RETRY_WHEN_AWAY_MS;
    if (isCapturing()) Delivery.flushLater(RETRY_WHEN_AWAY_MS);
    else this.close();
  }

  private giveUp(): void {
    this.close();
    if (this.marksLoss && isCapturing())
      guarded(() => writeFileSync(`${folder}/${LOST}${process.pid}-${process.hrtime.bigint()}`, ''));
  }

  private close(): void {
    if (!deliveries.has(this)) return;
    deliveries.delete(this);
    for (const packet of this.packets.splice(0)) heldBytes -= packet.length;
    this.disconnect();
  }

  private static flushLater(delay: number): void {
    timer ??= setTimeout(() => {
      timer = undefined;
      for (const delivery of deliveries) guarded(() => delivery.flush());
    }, delay).unref();
  }

  private static finishAll(): void {
    isExiting = true;
    for (const delivery of deliveries) {
      delivery.retryAt = 0;
      delivery.onExit();
    }
    const pause = new Int32Array(new SharedArrayBuffer(4));
    let progressedAt = now();
    while (now() - progressedAt < EXIT_TIMEOUT_MS) {
      for (const delivery of deliveries) {
        const hasProgressed = delivery.flush();
        if (hasProgressed) progressedAt = now();
      }
      if (![...deliveries].some(({ connection }) => connection)) break;
      Atomics.wait(pause, 0, 0, 1);
    }
    for (const delivery of deliveries) delivery.giveUp();
  }
}
