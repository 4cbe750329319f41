// The clients of node:http, node:https and node:http2.
import type { ClientRequest, IncomingMessage } from 'node:http';
import type { ClientHttp2Session, ClientHttp2Stream, IncomingHttpHeaders } from 'node:http2';
import type { Frame } from '../protocol';
import { callers } from './callers';
import { Copy, headerLines, isWanted } from './copy';
import { onFirstEmitter } from './emitters';
import { guarded, observe, wrap } from './guarded';

const senders = new WeakMap<ClientRequest, Frame[]>();
const copies = new WeakMap<ClientRequest, Copy | null>();

export function tapHttp(): void {
  onFirstEmitter('ClientRequest', 'onSocket', tapRequests);
  onFirstEmitter('ClientHttp2Session', 'request', tapSessions);
}

/** Takes the class's prototype or, in Bun, where each request has methods of its own, one request. */
export function tapRequests(prototype: object): void {
  // The constructor sets the Host header. By the time that a piped body is written, the caller has left the stack.
  observe<ClientRequest>(prototype, 'setHeader', (request) => {
    if (!senders.has(request) && isWanted(request.method, request.path)) senders.set(request, callers());
  });
  for (const name of ['write', 'end']) {
    wrap<ClientRequest>(prototype, name, (request, args, original) => {
      const wasOpen = !request.writableEnded;
      const result = original(...args);
      guarded(() => {
        if (!copies.has(request)) copies.set(request, copyRequest(request, senders.get(request)));
        if (wasOpen) copies.get(request)?.sent(args[0], args[1]);
      });
      return result;
    });
  }
}

function copyRequest(request: ClientRequest, frames: Frame[] | undefined): Copy | null {
  const { method, path, protocol } = request;
  if (!isWanted(method, path, request.hasHeader('upgrade'))) return null;
  const { _header: head, port } = request as { _header?: string; port?: number };
  const headers = head ? headerLines(head) : Object.entries(request.getHeaders());
  const named = headers.find(([name]) => name.toLowerCase() === 'host')?.[1];
  const host = String(named ?? (port && port !== 80 && port !== 443 ? `${request.host}:${port}` : request.host));
  const copy = new Copy(path.startsWith('/') ? `${protocol}//${host}${path}` : path, headers, frames ?? callers());
  let response: IncomingMessage | undefined;
  // A listener would not do: Node discards a response only if nothing listens for it.
  observe(request, 'emit', (_request, [event, argument]) => {
    if ((event === 'close' && !response) || event === 'upgrade') copy.end();
    if (event !== 'response') return;
    response = argument as IncomingMessage;
    copy.answered({ status: response.statusCode ?? 0, encoding: response.headers['content-encoding'] });
    observe(response, 'emit', (_response, [name]) => name === 'close' && copy.end());
    observe(response, 'push', (_response, [chunk]) => (chunk === null ? copy.end() : copy.received(chunk)));
  });
  return copy;
}

export function tapSessions(prototype: object): void {
  wrap<ClientHttp2Session>(prototype, 'request', (session, args, original) => {
    const stream = original(...args) as ClientHttp2Stream;
    guarded(() => isUndicis(session) || copyStream(stream));
    return stream;
  });
}

/** Whether undici made this session. Its requests are copied by the tap on undici. */
function isUndicis(session: ClientHttp2Session): boolean {
  return Object.getOwnPropertySymbols(session).some(({ description }) => description === 'open streams');
}

function copyStream(stream: ClientHttp2Stream): void {
  const { ':method': method, ':path': path, ':scheme': scheme, ':authority': authority, host } = stream.sentHeaders;
  if (!isWanted(method, path)) return;
  const url = `${String(scheme)}://${String(authority ?? host)}${String(path)}`;
  const copy = new Copy(url, Object.entries(stream.sentHeaders), callers());
  for (const name of ['write', 'end']) {
    observe(stream, name, (_stream, [chunk, encoding]) => stream.writableEnded || copy.sent(chunk, encoding));
  }
  observe(stream, 'push', (_stream, [chunk]) => copy.received(chunk));
  observe(stream, 'emit', (_stream, [event, argument]) => {
    if (event === 'response') {
      const headers = argument as IncomingHttpHeaders;
      copy.answered({ status: Number(headers[':status']), encoding: headers['content-encoding'] });
    }
    if (event === 'end' || event === 'close') copy.end();
  });
}
