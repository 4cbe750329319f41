// Under --offline: refuses what no diversion has caught, whichever library sends it.
import type * as Net from 'node:net';
import { isModelPath } from '../../endpoints';
import { isLoopback } from '../../offline/address';
import { load, wrap } from './guarded';

export interface OfflinePorts {
  provider: number;
  proxy: number;
}

/** So many bytes at the start of a write are searched for a request's line and headers. */
const LONGEST_HEAD = 2048;

/**
 * Whether a request must go to the offline provider. Servers on this machine, such as a database, stay in reach, but
 * get no model request, since one may be a gateway.
 */
export function mustStayHere(ports: OfflinePorts, method: string, url: URL): boolean {
  if (!/^https?:$/.test(url.protocol)) return false;
  if (!isLoopback(url.hostname)) return true;
  return !isOurs(ports, Number(url.port)) && method.toUpperCase() === 'POST' && isModelPath(url.pathname);
}

export function guardSockets(ports: OfflinePorts): void {
  const { isIP, Socket } = load('node:net') as typeof Net;
  const { prototype } = Socket;
  const watched = new WeakSet<Net.Socket>();

  wrap<Net.Socket>(prototype, 'connect', (socket, args, original) => {
    const target = targetOf(args);
    const { host = 'localhost', port, path, lookup } = target;
    if (path || isLoopback(host || 'localhost')) {
      if (!isOurs(ports, Number(port))) watched.add(socket);
      return original(...args);
    }
    // A mock gives itself a lookup that leads every name to this machine.
    if (lookup && !isIP(host)) {
      watched.add(socket);
      const listeners = args.flat().filter((arg) => typeof arg === 'function');
      return original({ ...target, lookup: onlyLoopback(lookup) }, ...listeners);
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

function onlyLoopback(lookup: Net.LookupFunction): Net.LookupFunction {
  return (host, options, done) =>
    lookup(host, options, (error, found, family) => {
      const addresses = Array.isArray(found) ? found.map(({ address }) => address) : [found];
      done(error ?? (addresses.every(isLoopback) ? null : refusal(`a connection to ${host}`)), found, family);
    });
}

function isOurs({ provider, proxy }: OfflinePorts, port: number): boolean {
  return port === provider || port === proxy;
}

export function targetOf(args: unknown[]): {
  host?: string;
  port?: unknown;
  path?: string;
  lookup?: Net.LookupFunction;
} {
  // net.connect passes its arguments on as one array.
  const [first, second] = args.flat();
  if (typeof first === 'object' && first) return first;
  if (Number.isNaN(Number(first))) return { path: String(first) };
  return { port: first, host: typeof second === 'string' ? second : undefined };
}

/** The start of a model request, or of any request that asks a proxy on this machine to reach another. */
function isForbidden(chunk: unknown): boolean {
  if (Buffer.isBuffer(chunk) && isSocksGreeting(chunk)) return true;
  const start = Buffer.isBuffer(chunk)
    ? chunk.toString('latin1', 0, LONGEST_HEAD)
    : String(chunk).slice(0, LONGEST_HEAD);
  const [, method, target = ''] = /^([A-Z]+) (\S+) HTTP\/1/.exec(start) ?? [];
  if (!method) return false;
  return !target.startsWith('/') || (isModelPath(target) && (method === 'POST' || /^upgrade: /im.test(start)));
}

/** Version 5, a count, and that many ways to log in. */
function isSocksGreeting(bytes: Buffer): boolean {
  const [version, count = 0] = bytes;
  return version === 5 && count > 0 && count < 4 && bytes.length === 2 + count;
}

function refusal(what: string): Error {
  return Object.assign(new Error(`cacheblame run --offline refuses ${what}.`), { code: 'ECONNREFUSED' });
}
