import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import type { AddressInfo, Socket } from 'node:net';
import type { Environment } from '../../system/environment';
import { CLAUDE_CODE_NOTE } from '../clients';
import { isTurnPath } from '../endpoints';
import type { Sinks } from '../record/queue';
import { forward, refuse } from './forward';
import { createNetwork } from './network';
import { findTarget, type ProxyRoute } from './routes';
import { tap } from './tap';
import { headWithoutUpgrade, responseFor, shouldFallBack, tunnel } from './upgrade';

export interface Proxy {
  port: number;
  routes: ProxyRoute[];
  /** Cuts the calls in flight. */
  stop(): Promise<void>;
}

/** Listens on the wanted port if it is free, and otherwise on any. */
export async function startProxy(wantedPort: number, env: Environment, sinks: Sinks): Promise<Proxy> {
  const { queue, notify } = sinks;
  const network = createNetwork(env, notify);
  const proxy: Proxy = { port: 0, routes: [], stop };

  function onRequest(request: IncomingMessage, response: ServerResponse): void {
    const target = findTarget(request, proxy.routes);
    if ('status' in target) return refuse(response, target);
    const isTurn = request.method === 'POST' && isTurnPath(target.path);
    const observer = isTurn ? tap(request, response, target.upstream.origin + target.path, sinks) : {};
    forward(request, response, target, network, observer);
    if (request.headers['user-agent']?.startsWith('claude-cli/')) {
      notify({ kind: 'claude-code', message: CLAUDE_CODE_NOTE });
    }
  }

  function onUpgrade(request: IncomingMessage, socket: Socket, head: Buffer): void {
    socket.unshift(head);
    // Java's client offers HTTP/2 on every plain connection. Declining it leaves an ordinary request.
    if (request.headers.upgrade === 'h2c') {
      socket.unshift(headWithoutUpgrade(request));
      server.emit('connection', socket);
      return;
    }
    const response = responseFor(request, socket);
    const target = findTarget(request, proxy.routes);
    if ('status' in target) return refuse(response, target);
    if (shouldFallBack(request, target)) {
      return refuse(response, { status: 426, message: 'Send this over HTTP, so that it can be captured.' });
    }
    forward(request, response, target, network, {
      onUpgrade(upstream) {
        tunnel(socket, upstream);
        const url = target.upstream.origin + target.path;
        queue.add({ time: Date.now(), url, headers: request.headers, uncaptured: 'a WebSocket or other upgrade' });
      },
    });
  }

  // With no timeouts of our own, only the client and the upstream decide when a connection ends.
  const server = createServer({ requestTimeout: 0, keepAliveTimeout: 0, maxHeaderSize: 256 * 1024 }, onRequest);
  const sockets = new Set<Socket>();
  server.on('upgrade', onUpgrade);
  server.on('connection', (socket) => {
    if (!sockets.has(socket)) sockets.add(socket.on('close', () => sockets.delete(socket)));
  });

  async function stop(): Promise<void> {
    server.close();
    await Promise.all([...sockets].map((socket) => new Promise((resolve) => socket.destroy().on('close', resolve))));
  }

  proxy.port = await listen(server, wantedPort).catch(() => listen(server, 0));
  return proxy;
}

async function listen(server: Server, port: number): Promise<number> {
  await once(server.listen(port, '127.0.0.1'), 'listening');
  return (server.address() as AddressInfo).port;
}
