import { isTurnPath } from '../../endpoints';
import { PACKET, PACKET_HEAD_BYTES, type Frame, type Head, type Status } from '../protocol';
import { Delivery, isCapturing, now } from './channel';
import { wallClock } from './clock';
import { guarded } from './guarded';

// Taken now, before the program can change its folder or its arguments.
const launch = guarded(() => ({
  command: [process.execPath, ...process.execArgv, ...process.argv.slice(1)],
  cwd: process.cwd(),
  time: wallClock(),
}));

let openCalls = 0;

export function hasOpenCalls(): boolean {
  return openCalls > 0;
}

/** A WebSocket on a turn's path is copied too, so that the capture can say what it lacks. */
export function isWanted(method: unknown, path: unknown, isUpgrade = false): boolean {
  return (method === 'POST' || isUpgrade) && isTurnPath(String(path)) && isCapturing();
}

/** The copy of one call, which goes to the recorder as the call proceeds. */
export class Copy {
  private readonly start = now();
  private readonly delivery = new Delivery(() => this.end());
  private hasEnded = false;

  constructor(url: string, headers: Iterable<readonly [string, unknown]>, frames: Frame[]) {
    const named = [...headers].map(([name, value]) => [name.toLowerCase(), String(value)] as const);
    const head: Head = {
      time: wallClock(),
      url,
      headers: Object.fromEntries(named),
      frames,
      cwd: process.cwd(),
      launch,
    };
    this.add(PACKET.head, JSON.stringify(head));
    openCalls++;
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
    if (!this.hasEnded) openCalls--;
    this.add(PACKET.end, '');
    this.hasEnded = true;
  }

  private add(type: number, chunk: unknown, encoding?: unknown): void {
    const payload =
      typeof chunk === 'string'
        ? Buffer.from(chunk, typeof encoding === 'string' && Buffer.isEncoding(encoding) ? encoding : 'utf8')
        : chunk;
    if (this.hasEnded || !ArrayBuffer.isView(payload)) return;
    const packet = Buffer.allocUnsafe(PACKET_HEAD_BYTES + payload.byteLength);
    packet.writeUInt8(type);
    packet.writeUInt32BE(Math.round(now() - this.start), 1);
    packet.writeUInt32BE(payload.byteLength, 5);
    packet.set(new Uint8Array(payload.buffer, payload.byteOffset, payload.byteLength), PACKET_HEAD_BYTES);
    this.delivery.add(packet, type === PACKET.end);
  }
}

/** From the lines of an HTTP/1 head. */
export function headerLines(head: string): [string, string][] {
  return [...head.matchAll(/^([^\s:]+): (.*)$/gm)].map(([, name = '', value = '']) => [name, value]);
}
