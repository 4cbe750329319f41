import type { IncomingMessage, ServerResponse } from 'node:http';
import { PassThrough, type Duplex } from 'node:stream';
import type { Dispatcher } from 'undici';
import { isProxyUrl } from '../variables';
import type { Network } from './network';
import type { ProxyRefusal, ProxyTarget } from './routes';

/** These describe one connection, not the message. Node has already answered `expect`. */
const HOP_HEADER = /^(?:host|connection|keep-alive|proxy-.*|te|trailer|transfer-encoding|upgrade|expect)$/i;

export interface Observer {
  onHead?(status: number, encoding?: string): void;
  onData?(chunk: Buffer): void;
  /** Makes the request an upgrade. Gets the upstream's side of the connection, once the client has its 101. */
  onUpgrade?(upstream: Duplex): void;
}

/** Relays one call. Each chunk is passed on as it comes, and each side learns when the other has gone. */
export function forward(
  request: IncomingMessage,
  response: ServerResponse,
  target: ProxyTarget,
  network: Network,
  observer: Observer,
): void {
  const hasBody = request.headers['transfer-encoding'] ?? Number(request.headers['content-length']) > 0;
  // undici destroys the body of a failed request. If that were the client's own stream, it could get no answer.
  const body = hasBody ? request.pipe(new PassThrough()) : undefined;
  body?.on('error', () => undefined).on('close', () => request.unpipe(body).resume());

  let controller: Dispatcher.DispatchController | undefined;
  let settled = false;
  let clientGone = false;
  const abort = (): void => controller?.abort(new Error('The client has gone.'));
  response.on('drain', () => controller?.resume());
  response.on('close', () => {
    clientGone = true;
    if (!settled) abort();
  });

  const fail = (error: Error): void => {
    settled = true;
    body?.destroy();
    if (clientGone) return;
    // Closing without the last chunk delivers what has arrived, and still shows the client that it was cut.
    if (response.headersSent) return response.socket?.destroySoon();
    observer.onHead?.(502);
    refuse(response, { status: 502, message: explain(error, target.upstream) });
  };

  const handler: Dispatcher.DispatchHandler = {
    onRequestStart(started) {
      controller = started;
      if (clientGone) abort();
    },
    onRequestUpgrade(started, status, _headers, upstream) {
      settled = true;
      response.writeHead(status, rawHeaders(started).flat()).flushHeaders();
      observer.onUpgrade?.(upstream);
    },
    onResponseStart(started, status, headers, statusMessage) {
      if (status < 200) return;
      const kept = rawHeaders(started).filter(([name]) => !HOP_HEADER.test(name));
      // This sends the head at once, as flushHeaders does, but without encoding its bytes again as UTF-8.
      response.writeHead(status, statusMessage, kept.flat()).write('', 'latin1');
      observer.onHead?.(status, headers['content-encoding']?.toString());
    },
    onResponseData(started, chunk) {
      if (!response.write(chunk)) started.pause();
      observer.onData?.(chunk);
    },
    onResponseEnd() {
      settled = true;
      response.end();
    },
    onResponseError: (_started, error) => fail(error),
  };

  response.sendDate = false;
  try {
    const { upstream, path } = target;
    const upgrade = observer.onUpgrade ? request.headers.upgrade : undefined;
    const headers = upstreamHeaders(request, upstream);
    const method = request.method ?? 'GET';
    network(upstream).dispatch({ origin: upstream.origin, path, method, headers, body, upgrade }, handler);
  } catch (error) {
    fail(error as Error);
  }
}

/** In the shape that the Anthropic, OpenAI and Google SDKs all print. */
export function refuse(response: ServerResponse, { status, message }: ProxyRefusal): void {
  const body = JSON.stringify({ type: 'error', error: { type: 'proxy_error', message: `Cacheblame: ${message}` } });
  response.writeHead(status, { 'content-type': 'application/json', 'content-length': Buffer.byteLength(body) });
  response.end(body);
}

export function pairs(raw: string[]): [string, string][] {
  const headers: [string, string][] = [];
  for (let index = 0; index < raw.length; index += 2) headers.push([raw[index] ?? '', raw[index + 1] ?? '']);
  return headers;
}

function rawHeaders(controller: Dispatcher.DispatchController): [string, string][] {
  return pairs((controller.rawHeaders as Buffer[]).map((bytes) => bytes.toString('latin1')));
}

function upstreamHeaders(request: IncomingMessage, upstream: URL): Record<string, string | string[]> {
  const headers = new Map<string, string | string[]>();
  for (const [name, value] of pairs(request.rawHeaders)) {
    const earlier = headers.get(name);
    if (!HOP_HEADER.test(name)) headers.set(name, earlier === undefined ? value : [earlier, value].flat());
  }
  // The client never saw the user and password in its base URL, so it could not send them.
  if (upstream.username && !request.headers.authorization) {
    const login = decodeURIComponent(`${upstream.username}:${upstream.password}`);
    headers.set('authorization', `Basic ${Buffer.from(login).toString('base64')}`);
  }
  return Object.fromEntries(headers);
}

function explain(error: NodeJS.ErrnoException, upstream: URL): string {
  return isProxyUrl(upstream.href)
    ? 'The base URL that was already set is that of an earlier capture, which has stopped. Remove it and start again.'
    : `Could not reach ${upstream.host}: ${error.message || error.code}`;
}
