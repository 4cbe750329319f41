import { once } from 'node:events';
import { rm } from 'node:fs/promises';
import { createServer, type Socket } from 'node:net';
import { setTimeout } from 'node:timers/promises';
import { BodyCopy } from '../record/body-copy';
import type { SeenCall, Observation } from '../record/messages';
import type { Sinks } from '../record/queue';
import { PacketReader, type PacketChunk } from './packets';
import { MOST_REQUEST_BYTES, PACKET, type Frame, type Head, type Status } from './protocol';

/** A process that has just exited may have left connections that are not yet accepted, or not yet read. */
const ACCEPT_MS = 5;
const DRAIN_MS = 300;

export interface HookServer {
  /** With `keepsOpenCalls`, a call that is still in flight is recorded as far as it has come. */
  stop(keepsOpenCalls: boolean): Promise<void>;
}

const MOST_WAITING_CONNECTIONS = 4096;

/** Receives the hooks' copies, one call or one input on each connection. */
export async function startHookServer(path: string, sinks: Sinks): Promise<HookServer> {
  const open = new Map<Socket, Promise<unknown>>();
  let isKept = true;
  const server = createServer((socket) => {
    const reader = new PacketReader();
    const call = new HookedCall(sinks);
    socket.on('error', () => undefined);
    socket.on('data', (chunk) => {
      try {
        for (const piece of reader.read(chunk)) call.take(piece);
      } catch {
        socket.destroy();
      }
    });
    socket.on('close', () => {
      if (!open.has(socket)) return;
      open.delete(socket);
      if (isKept) call.finish();
    });
    open.set(socket, new Promise((resolve) => socket.on('close', resolve)));
  });
  // After a crash, the earlier thread's socket is still there.
  if (process.platform !== 'win32') await rm(path, { force: true });
  await once(server.listen({ path, backlog: MOST_WAITING_CONNECTIONS }), 'listening');

  return {
    async stop(keepsOpenCalls) {
      await setTimeout(ACCEPT_MS);
      await Promise.race([Promise.all(open.values()), setTimeout(DRAIN_MS)]);
      server.close();
      isKept = keepsOpenCalls;
      for (const socket of open.keys()) socket.destroy();
      await Promise.all(open.values());
    },
  };
}

class HookedCall {
  private head: Head | undefined;
  private event: Observation['event'] | undefined;
  private status: Status | undefined;
  private firstByteMs: number | undefined;
  private durationMs: number | undefined;
  private json: Buffer[] = [];
  private readonly sent: BodyCopy;
  private readonly received: BodyCopy;
  private proxied: ReturnType<Sinks['senders']['add']> | undefined;
  private isFinished = false;

  constructor(private readonly sinks: Sinks) {
    this.sent = new BodyCopy(sinks.queue);
    this.received = new BodyCopy(sinks.queue);
  }

  take({ type, elapsed, bytes, isLast }: PacketChunk): void {
    if (type === PACKET.sent) {
      if (this.proxied) this.proxied.sent(bytes);
      else this.sent.add(bytes);
    } else if (type === PACKET.received) {
      this.firstByteMs ??= elapsed;
      if (!this.proxied) this.received.add(bytes);
    } else if (type === PACKET.end) {
      this.durationMs = elapsed;
      this.finish();
    } else {
      this.json.push(bytes);
      if (isLast) this.takeJson(type, JSON.parse(Buffer.concat(this.json.splice(0)).toString()));
    }
  }

  /** Also for a process that was killed, whose call has no end. */
  finish(): void {
    if (this.isFinished) return;
    this.isFinished = true;
    if (this.event) return this.finishInput(this.event);
    const { head, status, firstByteMs, durationMs } = this;
    const uncaptured = head?.headers.upgrade ? 'a WebSocket or other upgrade' : this.sent.dropped;
    const request = this.sent.take(head?.headers['content-encoding']);
    const response = this.received.take(status?.encoding);
    if (!head || this.proxied) return this.proxied?.end();

    const { time, url, headers, ...callers } = head;
    const call: SeenCall = { time, url, headers, callers, status: status?.status, firstByteMs };
    if (uncaptured) return this.sinks.queue.add({ ...call, uncaptured });
    if (request.bytes.length === 0 && !status) {
      const message = `A request to ${URL.parse(url)?.host} ended before it was sent, so it is no turn.`;
      return this.sinks.notify({ kind: 'unsent', message });
    }
    const isAbandoned = durationMs !== undefined && !status;
    this.sinks.queue.add({ ...call, request, response, isAbandoned, durationMs: durationMs ?? Date.now() - time });
  }

  private finishInput(event: Observation['event']): void {
    if (event.type === 'connect' && event.port === this.sinks.senders.proxyPort) return;
    if (event.type !== 'request') return this.sinks.queue.add({ event });
    const { status, durationMs } = this;
    const wasDropped = this.sent.dropped !== undefined;
    const body = this.sent.take(event.headers['content-encoding']);
    const request = wasDropped || body.bytes.length > MOST_REQUEST_BYTES ? undefined : body;
    const response = this.received.take(status?.encoding);
    this.sinks.queue.add({
      event,
      request,
      response,
      status: status?.status,
      replyHeaders: status?.headers,
      durationMs,
    });
  }

  private takeJson(type: number, value: unknown): void {
    if (type === PACKET.input) this.event = value as Observation['event'];
    if (type === PACKET.status) this.status = value as Status;
    if (type === PACKET.callers) this.head?.frames.push(...(value as Frame[]));
    if (type !== PACKET.head) return;
    this.head = value as Head;
    const { time, url, frames, cwd, launch, isTerminal } = this.head;
    if (this.sinks.senders.isProxied(url))
      this.proxied = this.sinks.senders.add({ time, callers: { frames, cwd, launch, isTerminal } });
  }
}
