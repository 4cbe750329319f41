// In a trial: servers listen on loopback, and on a free port, since the user's own server may still be running.
import type * as Fs from 'node:fs';
import type * as Net from 'node:net';
import { isLoopback } from '../../../offline/address';
import type { TrialSettings } from '../../trial-protocol';
import { guarded, load, wrap } from '../guarded';
import { targetOf } from '../offline-guard';
import { tellDriver } from './settings';

const LOOPBACK = '127.0.0.1';
const BUNS_DEFAULT_PORT = 3000;

const { readFileSync, writeFileSync } = load('node:fs') as typeof Fs;

export function movePorts(settings: TrialSettings): void {
  const { Server, Socket } = load('node:net') as typeof Net;
  moveListen(Server.prototype, settings);
  moveConnect(Socket.prototype, settings);
  const { Bun } = globalThis as { Bun?: object };
  if (!Bun) return;
  // Bun's `node:http` is built on it too.
  moveBunServe(Bun, settings);
  moveBunFetch(settings);
}

function moveListen(prototype: object, settings: TrialSettings): void {
  wrap<Net.Server>(prototype, 'listen', (server, args, listen) => {
    const [first] = args;
    const options = typeof first === 'object' ? (first as Net.ListenOptions | null) : { port: first, host: args[1] };
    const asked = Number(options?.port ?? NaN);
    // A path, or a handle.
    if (Number.isNaN(asked)) return listen(...args);

    const host = options?.host === '::1' ? options.host : LOOPBACK;
    let port = settings.ports.includes(asked) ? 0 : asked;
    const start = (): unknown => withoutLookup(() => listen({ ...options, host, port }));
    const callback = args.find((arg) => typeof arg === 'function') as (() => void) | undefined;
    if (callback) server.once('listening', callback);
    server.once('listening', () => report(settings, asked, host, (server.address() as Net.AddressInfo).port));
    wrap(server, 'emit', (_server, emitted, emit) => {
      if (emitted[0] !== 'error' || port === 0 || !isRefusal(emitted[1])) return emit(...emitted);
      port = 0;
      start();
      return true;
    });
    return start();
  });
}

/** A server with no host has its address as soon as `listen` returns. Looking up the host that we add would delay that. */
function withoutLookup(listen: () => unknown): unknown {
  const dns = load('node:dns') as { lookup: unknown };
  const { lookup } = dns;
  dns.lookup = (address: string, ...rest: unknown[]): void => {
    const answer = rest.at(-1) as (...results: unknown[]) => void;
    const family = address === LOOPBACK ? 4 : 6;
    if ((rest[0] as { all?: boolean }).all) answer(null, [{ address, family }]);
    else answer(null, address, family);
  };
  try {
    return listen();
  } finally {
    dns.lookup = lookup;
  }
}

function moveBunServe(bun: object, settings: TrialSettings): void {
  wrap(bun, 'serve', (_self, args, serve) => {
    const options = args[0] as { port?: unknown; unix?: unknown };
    if (options.unix) return serve(...args);
    const { BUN_PORT, PORT, NODE_PORT } = process.env;
    const asked = Number(options.port ?? BUN_PORT ?? PORT ?? NODE_PORT ?? BUNS_DEFAULT_PORT);
    function serveOn(port: number): unknown {
      const moved = Object.create(options, { port: { value: port }, hostname: { value: LOOPBACK } }) as object;
      const server = serve(moved) as { port: number };
      report(settings, asked, LOOPBACK, server.port);
      return server;
    }
    try {
      return serveOn(settings.ports.includes(asked) ? 0 : asked);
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
function report({ movedPorts }: TrialSettings, asked: number, host: string, port: number): void {
  if (asked !== 0 && asked !== port) guarded(() => writeFileSync(`${movedPorts}/${asked}`, String(port)));
  tellDriver({ type: 'listening', asked, host, port, env: { ...process.env } });
}

/** The trial's own clients follow its servers, and never reach the user's on the old port. */
function moveConnect(prototype: object, settings: TrialSettings): void {
  wrap(prototype, 'connect', (_socket, args, connect) => {
    const target = targetOf(args);
    const port = target.path ? undefined : movedPort(settings, target.host || 'localhost', Number(target.port));
    if (!port) return connect(...args);
    const onConnect = args.flat().find((arg) => typeof arg === 'function');
    return connect({ ...target, port }, onConnect);
  });
}

function moveBunFetch(settings: TrialSettings): void {
  wrap(globalThis, 'fetch', (_self, [input, ...rest], fetch) => {
    const url = URL.parse(input instanceof Request ? input.url : String(input));
    const port = url && movedPort(settings, url.hostname, Number(url.port));
    if (!url || !port) return fetch(input, ...rest);
    url.port = String(port);
    return fetch(input instanceof Request ? new Request(url, input) : url, ...rest);
  });
}

function movedPort({ movedPorts }: TrialSettings, host: string, port: number): number | undefined {
  return isLoopback(host) ? guarded(() => Number(readFileSync(`${movedPorts}/${port}`, 'utf8'))) : undefined;
}
