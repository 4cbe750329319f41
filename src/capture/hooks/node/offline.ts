// Under --offline: leads the requests of fetch, undici, http, https and http2 to the scripted provider.
import { EventEmitter } from 'node:events';
import type * as Http from 'node:http';
import type * as Http2 from 'node:http2';
import { syncBuiltinESMExports } from 'node:module';
import type * as Net from 'node:net';
import { isModelPath } from '../../endpoints';
import { divertedPath } from '../../offline/address';
import { guarded, load, observe, wrap } from './guarded';
import { reportConnection } from './input/services';
import { mustStayHere, type OfflinePorts } from './offline-guard';

export function divertRequests(ports: OfflinePorts): void {
  const origin = `http://127.0.0.1:${ports.provider}`;
  function divert(method: unknown, url: URL): string | undefined {
    if (!mustStayHere(ports, String(method), url)) return undefined;
    // The provider passes on what only looks like a model request, and so connects in the program's place.
    reportConnection(url.hostname, Number(url.port));
    return divertedPath(url);
  }
  // Node's own fetch is undici. Bun's uses no socket that is guarded, so there nothing is left to a mock.
  const { bun } = process.versions;
  const divertOrLeave = bun ? divert : leavingToMocks(divert);
  if (bun) divertFetch(origin, divert);
  divertUndici(origin, divertOrLeave);
  divertHttp(ports.provider, divertOrLeave);
  divertHttp2(origin, divert);
  syncBuiltinESMExports();
}

/** Gives the path to ask the provider for, or nothing for a request that may go where it was meant to. */
type Divert = (method: unknown, url: URL) => string | undefined;

/**
 * nock and msw answer below a diversion, at the socket. So while one is on, a request that is for no model keeps its
 * URL, and the sockets' guard refuses it if no mock answers.
 */
function leavingToMocks(divert: Divert): Divert {
  const http = load('node:http') as typeof Http;
  // Each version of nock and of msw replaces one of these.
  const mockable = (): unknown[] => [http.ClientRequest, Reflect.get(http.Agent.prototype, 'addRequest')];
  const originals = mockable();
  return (method, url) => {
    const isMockOn = mockable().some((value) => !originals.includes(value));
    return isMockOn && !isModelPath(url.pathname) ? undefined : divert(method, url);
  };
}

function divertFetch(origin: string, divert: Divert): void {
  wrap(globalThis, 'fetch', (_self, args, original) => {
    const [input, init] = args as Parameters<typeof fetch>;
    const request = input instanceof Request ? input : undefined;
    const url = input instanceof Request ? input.url : String(input);
    const path = guarded(() => divert(init?.method ?? request?.method ?? 'GET', new URL(url)));
    if (!path) return original(...args);
    const direct = { ...init, proxy: undefined };
    return original(request ? new Request(origin + path, request) : origin + path, direct);
  });
}

/** One connection of undici's. Every request of an agent, a pool or a proxy agent comes down to one. */
interface UndiciClient {
  dispatch(options: { method: string; path: string }, handler: unknown): boolean;
  close(): Promise<void>;
}

/** Nothing tells of an import of undici, but its clients are event emitters, so the first to be made leads to its class. */
function divertUndici(origin: string, divert: Divert): void {
  const seen = new WeakSet<object>();
  observe<object>(EventEmitter, 'init', (emitter) => {
    const prototype = Object.getPrototypeOf(emitter) as object;
    if (seen.has(prototype)) return;
    seen.add(prototype);
    if (!symbolOf(prototype, 'connect') || !symbolOf(prototype, 'dispatch')) return;
    const Client = prototype.constructor as new (origin: string) => UndiciClient;
    wrap<UndiciClient>(prototype, 'dispatch', (client, args, original) => {
      const [options, handler] = args as Parameters<UndiciClient['dispatch']>;
      const path = guarded(() => {
        const own = Reflect.get(client, symbolOf(client, 'url') ?? '') as URL;
        // A request to a network's proxy has the whole URL as its path.
        return divert(options.method, new URL(options.path.startsWith('/') ? own.origin + options.path : options.path));
      });
      if (!path) return original(...args);
      const direct = new Client(origin);
      direct.dispatch({ ...options, origin, path } as typeof options, handler);
      // It closes once the request has ended.
      direct.close().catch(() => undefined);
      return true;
    });
  });
}

function symbolOf(object: object, description: string): symbol | undefined {
  return Object.getOwnPropertySymbols(object).find((symbol) => symbol.description === description);
}

function divertHttp(port: number, divert: Divert): void {
  const http = load('node:http') as typeof Http;
  const plain = { request: http.request, get: http.get };
  for (const protocol of ['http:', 'https:']) {
    for (const name of ['request', 'get'] as const) {
      wrap(load(`node:${protocol.slice(0, -1)}`) as object, name, (_self, args, original) => {
        const given = args.find((arg) => typeof arg === 'string' || arg instanceof URL);
        const options = args.find((arg) => typeof arg === 'object' && arg !== given) as Http.RequestOptions | undefined;
        const path = guarded(() => divert(options?.method ?? 'GET', urlOf(protocol, given, options ?? {})));
        if (!path) return original(...args);
        const route = {
          protocol: 'http:',
          host: '127.0.0.1',
          hostname: '127.0.0.1',
          port,
          path,
          socketPath: undefined,
          _defaultAgent: undefined,
        };
        const callback = args.find((arg) => typeof arg === 'function') as (() => void) | undefined;
        return plain[name]({ ...options, ...route, agent: false, createConnection: undefined }, callback);
      });
    }
  }
}

function urlOf(protocol: string, given: string | URL | undefined, options: Http.RequestOptions): URL {
  const { isIPv6 } = load('node:net') as typeof Net;
  const base = new URL(given ?? `${protocol}//localhost`);
  const host = options.hostname || (given ? base.hostname : options.host) || 'localhost';
  const port = options.port ?? base.port;
  const path = options.path ?? base.pathname + base.search;
  const origin = `${protocol}//${isIPv6(host) ? `[${host}]` : host}${port ? `:${port}` : ''}`;
  // A request to a network's proxy has the whole URL as its path.
  return new URL(path.startsWith('/') ? origin + path : path);
}

function divertHttp2(origin: string, divert: Divert): void {
  wrap(load('node:http2') as object, 'connect', (_self, args, connect) => {
    const meant = new URL(args[0] as string | URL).origin;
    const listener = args.find((arg) => typeof arg === 'function');
    const isRemote = divert('GET', new URL(meant)) !== undefined;
    const session = (isRemote ? connect(origin, listener) : connect(...args)) as Http2.ClientHttp2Session;
    wrap(session, 'request', (_session, [given, ...rest], request) => {
      const headers = { ...(given as Http2.OutgoingHttpHeaders) };
      const path = divert(headers[':method'] ?? 'GET', new URL(meant + String(headers[':path'] ?? '/')));
      if (!path) return request(given, ...rest);
      const diverted = { ...headers, ':path': path, ':scheme': 'http', ':authority': new URL(origin).host };
      if (isRemote) return request(diverted, ...rest);
      const own = connect(origin) as Http2.ClientHttp2Session;
      return own
        .on('error', () => undefined)
        .request(diverted, ...(rest as []))
        .on('close', () => own.close());
    });
    return session;
  });
}
