// Reports the HTTP requests that the program serves, with the start of each reply.
import { subscribe } from 'node:diagnostics_channel';
import type * as Http from 'node:http';
import { MOST_REPLY_BYTES, MOST_REQUEST_BYTES, type RequestEvent } from '../../protocol';
import { headerLines, lowerCased } from '../copy';
import { guarded, load, observe, wrap } from '../guarded';
import type { Packets } from '../packets';
import { report, startReport } from './report';

const replies = new WeakMap<object, Served>();
let hasToldVariables = false;
let isReplyTapped = false;

/** `sent` takes what the client sent, and `received` what it got back. Each is copied only up to its limit. */
export class Served {
  private readonly packets: Packets | undefined;
  private requestBytes = 0;
  private replyBytes = 0;
  private isAnswered = false;

  constructor(request: Omit<RequestEvent, 'type'>) {
    // A request may hold a key from an environment variable. By now the program has read its env files.
    if (!hasToldVariables) report({ type: 'variables', env: { ...process.env } });
    this.packets = startReport({ type: 'request', ...request });
    hasToldVariables = this.packets !== undefined;
  }

  sent(chunk: Uint8Array): void {
    if (this.requestBytes <= MOST_REQUEST_BYTES) this.packets?.sent(chunk);
    this.requestBytes += chunk.byteLength;
  }

  answered(status: number, headers: [string, string][]): void {
    if (this.isAnswered) return;
    this.isAnswered = true;
    this.packets?.answered({ status, headers, encoding: lowerCased(headers)['content-encoding'] });
  }

  /** Says whether it takes more. */
  received(chunk: unknown): boolean {
    if (this.replyBytes <= MOST_REPLY_BYTES) this.packets?.received(chunk);
    if (typeof chunk === 'string' || chunk instanceof Uint8Array) this.replyBytes += chunk.length;
    return this.replyBytes <= MOST_REPLY_BYTES;
  }

  end(): void {
    this.packets?.end();
  }

  /** For a reply that the client left before its end. */
  abandon(): void {
    this.packets?.abandon();
  }
}

export function tapServers(): void {
  subscribe('http.server.request.start', (message) => {
    const { request, response } = message as { request: Http.IncomingMessage; response: Http.ServerResponse };
    guarded(() => serve(request, response, request.socket.localPort));
  });
}

/** Bun's `node:http` publishes nothing. */
export function tapBunHttpServers(): void {
  const { Server } = load('node:http') as typeof Http;
  observe<Http.Server>(Server.prototype, 'emit', (server, [event, request, response]) => {
    if (event !== 'request') return;
    const { port } = server.address() as { port?: number };
    serve(request as Http.IncomingMessage, response as Http.ServerResponse, port);
  });
}

function serve(request: Http.IncomingMessage, response: Http.ServerResponse, port: number | undefined): void {
  if (!port) return;
  const { method = '', url: target = '' } = request;
  const served = new Served({ port, method, target, headers: lowerCased(Object.entries(request.headers)) });
  replies.set(response, served);
  observe(request, 'push', (_request, [chunk]) => chunk instanceof Uint8Array && served.sent(chunk));
  if (!isReplyTapped) tapReplies((load('node:http') as typeof Http).ServerResponse.prototype);
  isReplyTapped = true;
}

/** The end is reported before it is sent, since the client may stop the server as soon as it has its reply. */
function tapReplies(prototype: object): void {
  wrap<Http.ServerResponse>(prototype, 'writeHead', (response, args, writeHead) => {
    const result = writeHead(...args);
    guarded(() => answer(response));
    return result;
  });
  observe<Http.ServerResponse>(prototype, 'write', (response, [chunk]) => replies.get(response)?.received(chunk));
  observe<Http.ServerResponse>(prototype, 'end', (response, [chunk]) => {
    answer(response);
    replies.get(response)?.received(chunk);
    replies.get(response)?.end();
  });
  observe<Http.ServerResponse>(prototype, 'emit', (response, [event]) => {
    if (event === 'close') replies.get(response)?.abandon();
  });
}

function answer(response: Http.ServerResponse): void {
  // `getHeaders` lacks those that were given only to `writeHead`.
  const { _header: head } = response as { _header?: unknown };
  const headers: [string, string][] = [];
  for (const [name, values] of Object.entries(response.getHeaders())) {
    for (const value of [values].flat()) headers.push([name, String(value)]);
  }
  replies.get(response)?.answered(response.statusCode, typeof head === 'string' ? headerLines(head) : headers);
}
