import { once } from 'node:events';
import { createServer, type Socket } from 'node:net';
import { createInterface } from 'node:readline';
import type { TrialMessage, Typing } from '../../capture/hooks/trial-protocol';
import { parseJson } from '../../capture/input/replies';
import { endWindowsProcesses } from '../../system/command';

export type Listener = Extract<TrialMessage, { type: 'listening' }>;

/** The program of a trial, as its hooks describe it. */
export class DrivenProgram {
  readonly listeners: Listener[] = [];
  hasIgnoredText = false;
  private readonly awaitingDue = new Set<Socket>();
  private readonly reading = new Set<Socket>();
  private readonly processIds = new Map<Socket, number>();
  private readonly sockets = new Set<Socket>();
  private readonly server = createServer((socket) => this.accept(socket));

  async listen(path: string): Promise<void> {
    await once(this.server.listen(path), 'listening');
  }

  /** Whether it seems to have done all that it will do without more input. */
  get isWaiting(): boolean {
    return this.awaitingDue.size > 0 || this.reading.size > 0;
  }

  get isReading(): boolean {
    return this.reading.size > 0;
  }

  /** A Node program then lets its screen settle, and reads. */
  announceDue(): void {
    for (const socket of this.awaitingDue) socket.end('{}\n');
    this.awaitingDue.clear();
  }

  /** The latest reader gets it, since a wrapper such as a file watcher starts before the program. */
  type(typing: Typing): void {
    const socket = [...this.reading].at(-1);
    if (!socket) return;
    this.reading.delete(socket);
    socket.end(`${JSON.stringify(typing)}\n`);
  }

  /** Also ends the processes that Windows would not find, since their parents have gone. */
  close(): void {
    endWindowsProcesses([...new Set(this.processIds.values())]);
    this.server.close();
    for (const socket of this.sockets) socket.destroy();
  }

  private accept(socket: Socket): void {
    this.sockets.add(socket);
    socket.on('close', () => {
      for (const group of [this.sockets, this.awaitingDue, this.reading, this.processIds]) group.delete(socket);
    });
    const lines = createInterface({ input: socket });
    lines.on('error', () => socket.destroy());
    lines.once('line', (line) => this.receive(parseJson(line) as TrialMessage | undefined, socket));
  }

  private receive(message: TrialMessage | undefined, socket: Socket): void {
    if (message?.type === 'due') this.awaitingDue.add(socket);
    else if (message?.type === 'read') this.reading.add(socket);
    else if (message?.type === 'running') this.processIds.set(socket, message.pid);
    else {
      if (message?.type === 'listening') this.listeners.push(message);
      if (message?.type === 'ignored') this.hasIgnoredText = true;
      socket.end('{}\n');
    }
  }
}
