import { PACKET, PACKET_HEAD_BYTES, type Status } from '../protocol';
import { Delivery } from './channel';
import { wallClock } from './clock';
import { guarded } from './guarded';

const LONGEST_ELAPSED_MS = 2 ** 32 - 1;

// Taken now, before the program can change its folder or its arguments.
export const launch = guarded(() => ({
  command: [process.execPath, ...process.execArgv, ...process.argv.slice(1)],
  cwd: process.cwd(),
  time: wallClock(),
}));

/** One call or one input, which goes to the recorder as it proceeds. */
export class Packets {
  protected hasEnded = false;
  /** On the clock that stamps each call, which a trial moves, so that calls overlap only where they really did. */
  private readonly start = wallClock();
  private readonly delivery: Delivery;

  /** The recorder is told if a copy of a call is lost, since the capture then lacks a turn. */
  constructor(type: typeof PACKET.head | typeof PACKET.input, head: object) {
    const isCall = type === PACKET.head;
    this.delivery = new Delivery(() => (isCall ? this.end() : this.abandon()), isCall);
    this.add(type, JSON.stringify(head));
  }

  /** Takes the arguments of a stream's `write` or `end`. */
  sent(chunk: unknown, encoding?: unknown): void {
    this.add(PACKET.sent, chunk, encoding);
  }

  answered(status: Status): void {
    this.add(PACKET.status, JSON.stringify(status));
  }

  received(chunk: unknown): void {
    this.add(PACKET.received, chunk);
  }

  end(): void {
    this.add(PACKET.end, '');
    this.hasEnded = true;
  }

  /** Closes the delivery without an `end` packet, so the recorder knows that the call never finished. */
  abandon(): void {
    if (!this.hasEnded) this.delivery.add(Buffer.alloc(0), true);
    this.hasEnded = true;
  }

  protected add(type: number, chunk: unknown, encoding?: unknown): void {
    const payload =
      typeof chunk === 'string'
        ? Buffer.from(chunk, typeof encoding === 'string' && Buffer.isEncoding(encoding) ? encoding : 'utf8')
        : chunk;
    if (this.hasEnded || !ArrayBuffer.isView(payload)) return;
    const packet = Buffer.allocUnsafe(PACKET_HEAD_BYTES + payload.byteLength);
    packet.writeUInt8(type);
    const elapsedMs = Math.max(0, wallClock() - this.start);
    packet.writeUInt32BE(Math.min(elapsedMs, LONGEST_ELAPSED_MS), 1);
    packet.writeUInt32BE(payload.byteLength, 5);
    packet.set(new Uint8Array(payload.buffer, payload.byteOffset, payload.byteLength), PACKET_HEAD_BYTES);
    this.delivery.add(packet, type === PACKET.end);
  }
}
