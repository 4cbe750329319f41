import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import type { AddressInfo, Socket } from 'node:net';
import type { MessagePort } from 'node:worker_threads';
import { CLAUDE_CODE_NOTE } from '../clients';
import { forward, refuse } from './forward';
import type { FromRelay, Notice, RelayOptions, ToRelay } from './messages';
import { createNetwork } from './network';
import { RecorderQueue } from './queue';
import { findTarget, isTurnPath } from './routes';
import { tap } from './tap';
import { headWithoutUpgrade, responseFor, shouldFallBack, tunnel } from './upgrade';

/** The proxy's server. It runs until the host asks it to stop. */
export async function runRelay(options: RelayOptions, host: MessagePort): Promise<void> {
  const report = (message: FromRelay): void => host.postMessage(message);
  const notify = (notice: Notice): void => report({ type: 'notice', notice });
  const queue = new RecorderQueue(options.script, options.file, report);
  const network = createNetwork(options.env, notify);
  let routes = options.routes;

  function onRequest(request: IncomingMessage, response: ServerResponse): void {
    const target = findTarget(request, routes);
    if ('status' in target) return refuse(response, target);
    const isTurn = request.method === 'POST' && isTurnPath(target.path);
    const observer = isTurn ? tap(request, response, target.upstream.origin + target.path, queue) : {};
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
    const target = findTarget(request, routes);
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
    await queue.drain();
    // In a thread, this ends only the thread and its recorder.
    process.exit();
  }

  report({ type: 'listening', port: await listen(server, options.port).catch(() => listen(server, 0)) });
  host.on('message', (message: ToRelay) => {
    if (message.type === 'stop') return void stop();
    routes = message.routes;
    report({ type: 'routes', count: routes.length });
  });
}

async function listen(server: Server, port: number): Promise<number> {
  await once(server.listen(port, '127.0.0.1'), 'listening');
  return (server.address() as AddressInfo).port;
}
