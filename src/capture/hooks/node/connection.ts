// A way to the recorder whose writes are done when they return. One that Node had queued would keep the process alive,
// and be lost by `process.exit`.
import type * as Fs from 'node:fs';
import type * as Net from 'node:net';
import { guarded, load } from './guarded';

/** Node takes a socket as connected only once it has room, and until then keeps the process alive. */
const BYTES_BEFORE_CONNECTED = 2048;

// Taken now, before a test can put fakes in their place.
const { closeSync, openSync, statSync, writeSync } = load('node:fs') as typeof Fs;
const { Socket } = load('node:net') as typeof Net;
const connectSocket = Reflect.get(Socket.prototype, 'connect') as (path: string, listener: () => void) => void;

export interface Connection {
  /** Says how many bytes the recorder took, which may be none. Throws if the recorder has gone. */
  write(bytes: Buffer, isExiting: boolean): number;
  close(): void;
}

export function connect(path: string, onConnected: () => void): Connection {
  return process.platform === 'win32' ? openPipe(path) : openSocket(path, onConnected);
}

function openSocket(path: string, onConnected: () => void): Connection {
  // After a crash, another user could put a socket where the recorder's was.
  if (statSync(path).uid !== process.getuid?.()) throw new Error('Not our recorder.');
  const socket = new Socket();
  // Without a listener, an error would crash the agent. The next write sees that the socket has failed.
  socket.on('error', () => undefined);
  connectSocket.call(socket, path, () => guarded(onConnected));
  socket.unref();
  let offered = 0;
  return {
    write(bytes, isExiting) {
      offered += bytes.length;
      if (socket.connecting && !isExiting && offered > BYTES_BEFORE_CONNECTED) return 0;
      const descriptor = (socket as { _handle?: { fd?: number } })._handle?.fd ?? -1;
      if (!socket.writable || descriptor < 0) throw new Error('The recorder has gone.');
      return unlessBusy(() => writeSync(descriptor, bytes)) ?? 0;
    },
    close: () => socket.destroy(),
  };
}

/**
 * A socket on a named pipe has no descriptor, so the pipe is opened as a file. A write then waits while the pipe is full,
 * as one to standard output does. The recorder empties it on a thread that does nothing else.
 */
function openPipe(path: string): Connection {
  let descriptor: number | undefined;
  return {
    write(bytes) {
      descriptor ??= unlessBusy(() => openSync(path, 'r+'));
      return descriptor === undefined ? 0 : writeSync(descriptor, bytes);
    },
    close() {
      if (descriptor !== undefined) closeSync(descriptor);
    },
  };
}

function unlessBusy<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === 'EAGAIN' || code === 'EBUSY') return undefined;
    throw error;
  }
}
