// In a trial: servers listen on loopback, and on a free port, since the user's own server may still be running.
import type * as Http from 'node:http';
import type * as Net from 'node:net';
import { load, wrap } from '../guarded';
import { tellDriver } from './settings';

const LOOPBACK = '127.0.0.1';

export function movePorts(recordedPorts: number[]): void {
  const { Server } = load('node:net') as typeof Net;
  moveListen(Server.prototype, recordedPorts);
  const { Bun } = globalThis as { Bun?: object };
  if (!Bun) return;
  moveListen((load('node:http') as typeof Http).Server.prototype, recordedPorts);
  moveBunServe(Bun, recordedPorts);
}

function moveListen(prototype: object, recordedPorts: number[]): void {
  wrap<Net.Server>(prototype, 'listen', (server, args, listen) => {
    const [first] = args;
    const options = (typeof first === 'object' ? first : { port: first, host: args[1] }) as Record<string, unknown>;
    const asked = Number(options?.port ?? NaN);
    // A path, or a handle.
    if (Number.isNaN(asked)) return listen(...args);

    const host = options.host === '::1' ? options.host : LOOPBACK;
    const listenOn = (port: number): unknown => listen({ ...options, host, port });
    const callback = args.find((arg) => typeof arg === 'function') as (() => void) | undefined;
    if (callback) server.once('listening', callback);
    server.once('listening', () => report(asked, host, (server.address() as Net.AddressInfo).port));
    wrap(server, 'emit', (_server, emitted, emit) => {
      if (emitted[0] !== 'error' || !isRefusal(emitted[1])) return emit(...emitted);
      listenOn(0);
      return true;
    });
    return listenOn(recordedPorts.includes(asked) ? 0 : asked);
  });
}

function moveBunServe(bun: object, recordedPorts: number[]): void {
  wrap(bun, 'serve', (_self, args, serve) => {
    const options = args[0] as { port?: unknown; unix?: unknown };
    if (options.unix) return serve(...args);
    const { BUN_PORT, PORT, NODE_PORT } = process.env;
    const asked = Number(options.port ?? BUN_PORT ?? PORT ?? NODE_PORT ?? 3000);
    function serveOn(port: number): unknown {
      const moved = Object.create(options, { port: { value: port }, hostname: { value: LOOPBACK } }) as object;
      const server = serve(moved) as { port: number };
      report(asked, LOOPBACK, server.port);
      return server;
    }
    try {
      return serveOn(recordedPorts.includes(asked) ? 0 : asked);
    } catch (error) {
      if (!isRefusal(error)) throw error;
      return serveOn(0);
    }
  });
}

function isRefusal(error: unknown): boolean {
  const { code } = error as NodeJS.ErrnoException;
  return code === 'EADDRINUSE' || code === 'EACCES';
}

/** The variables go along, because a request may need a key that the server has read from an env file. */
function report(asked: number, host: string, port: number): void {
  tellDriver({ type: 'listening', asked, host, port, env: { ...process.env } });
}
