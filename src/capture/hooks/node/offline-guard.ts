// Under --offline: refuses what no diversion has caught, whichever library sends it.
import type * as Net from 'node:net';
import { isModelPath } from '../../endpoints';
import { isLoopback } from '../../offline/address';
import { load, wrap } from './guarded';

export interface OfflinePorts {
  provider: number;
  proxy: number;
}

/** Servers on this machine stay in reach, such as a database. But one may be a gateway, so it gets no model request. */
export function mustStayHere(ports: OfflinePorts, method: string, url: URL): boolean {
  if (!/^https?:$/.test(url.protocol)) return false;
  if (!isLoopback(url.hostname)) return true;
  return !isOurs(ports, Number(url.port)) && method.toUpperCase() === 'POST' && isModelPath(url.pathname);
}

export function guardSockets(ports: OfflinePorts): void {
  const { prototype } = (load('node:net') as typeof Net).Socket;
  const watched = new WeakSet<Net.Socket>();

  wrap<Net.Socket>(prototype, 'connect', (socket, args, original) => {
    const { host = 'localhost', port, path } = targetOf(args);
    if (path || isLoopback(host || 'localhost')) {
      if (!isOurs(ports, Number(port))) watched.add(socket);
      return original(...args);
    }
    // Writes wait while a socket connects, so the caller sees this error and no other.
    Object.assign(socket, { connecting: true });
    setImmediate(() => socket.destroy(refusal(`a connection to ${host}`)));
    return socket;
  });
  wrap<Net.Socket>(prototype, 'write', (socket, args, original) => {
    if (!watched.has(socket) || !isForbidden(args[0])) return original(...args);
    socket.destroy(refusal('a model request that it cannot answer'));
    return false;
  });
}

function isOurs({ provider, proxy }: OfflinePorts, port: number): boolean {
  return port === provider || port === proxy;
}

export function targetOf(args: unknown[]): { host?: string; port?: unknown; path?: string } {
  // net.connect passes its arguments on as one array.
  const [first, second] = args.flat();
  if (typeof first === 'object' && first) return first;
  if (Number.isNaN(Number(first))) return { path: String(first) };
  return { port: first, host: typeof second === 'string' ? second : undefined };
}

/** The start of a model request, or of any request that asks a proxy on this machine to reach another. */
function isForbidden(chunk: unknown): boolean {
  const start = Buffer.isBuffer(chunk) ? chunk.toString('latin1', 0, 2048) : String(chunk).slice(0, 2048);
  const [, method, target = ''] = /^([A-Z]+) (\S+) HTTP\/1/.exec(start) ?? [];
  if (!method) return false;
  return !target.startsWith('/') || (isModelPath(target) && (method === 'POST' || /^upgrade: /im.test(start)));
}

function refusal(what: string): Error {
  return Object.assign(new Error(`cacheblame run --offline refuses ${what}.`), { code: 'ECONNREFUSED' });
}
