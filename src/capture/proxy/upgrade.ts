import { ServerResponse, type IncomingMessage } from 'node:http';
import type { Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import { pairs } from './forward';
import type { ProxyTarget } from './routes';

/** Node hands over a bare socket for an upgrade. This lets it be answered like any other request. */
export function responseFor(request: IncomingMessage, socket: Socket): ServerResponse {
  const response = new ServerResponse(request);
  response.shouldKeepAlive = false;
  response.assignSocket(socket);
  response.on('finish', () => socket.destroySoon());
  socket.on('drain', () => response.emit('drain'));
  socket.on('error', () => socket.destroy());
  socket.on('end', () => response.headersSent || socket.destroy());
  return response;
}

/**
 * Codex sends only deltas over a WebSocket, and on a 426 falls back at once to whole requests. OpenAI's own SDKs have
 * no such fallback, so theirs is tunnelled.
 */
export function shouldFallBack(request: IncomingMessage, target: ProxyTarget): boolean {
  const isSdk = /^(?:(?:Async)?OpenAI|Agents)\//.test(request.headers['user-agent'] ?? '');
  return /^[^?]*\/responses(?:\?|$)/.test(target.path) && !isSdk;
}

export function tunnel(client: Duplex, upstream: Duplex): void {
  for (const [from, to] of [
    [client, upstream],
    [upstream, client],
  ] as const) {
    from.on('error', () => from.destroy());
    from.on('close', () => to.end(() => to.destroy()));
    from.pipe(to);
  }
  if (client.destroyed) upstream.destroy();
}

/** The head of a request as it was sent, without its offer to upgrade. */
export function headWithoutUpgrade(request: IncomingMessage): Buffer {
  const headers = pairs(request.rawHeaders).filter(([name]) => !/^(?:upgrade|http2-settings)$/i.test(name));
  const lines = [`${request.method} ${request.url} HTTP/1.1`, ...headers.map((header) => header.join(': '))];
  return Buffer.from(`${lines.join('\r\n')}\r\n\r\n`, 'latin1');
}
