// Node's fetch and every installed copy of undici publish their requests on the same channels.
import { subscribe } from 'node:diagnostics_channel';
import { callers } from './callers';
import { Copy, headerLines, isWanted } from './copy';
import { guarded, observe, wrap } from './guarded';

interface UndiciRequest {
  origin: string | URL;
  method: string;
  path: string;
  upgrade?: string | null;
  /** Names and values in turn. Version 5 has the lines of the head. */
  headers: unknown[] | string;
}

interface Message {
  request: UndiciRequest;
  response?: { statusCode: number; headers: unknown[] | Record<string, unknown> };
  chunk?: unknown;
}

const copies = new WeakMap<object, Copy>();
/** Taken now, before a test can put a fake in its place. */
const nextTick = process.nextTick.bind(process);
let newestCopy: Copy | undefined;

export function tapUndici(): void {
  // fetch creates its request before it returns.
  wrap(globalThis, 'fetch', (_self, args, original) => {
    const earlier = newestCopy;
    const answer = original(...args);
    return newestCopy && newestCopy !== earlier ? addAwaiters(newestCopy, answer) : answer;
  });
  on('create', ({ request }) => {
    if (!isWanted(request.method, request.path, Boolean(request.upgrade))) return;
    // A request to a network's proxy has the whole URL as its path.
    const url = request.path.startsWith('/') ? new URL(request.origin).origin + request.path : request.path;
    const headers = typeof request.headers === 'string' ? headerLines(request.headers) : pairs(request.headers);
    if (request.upgrade) return new Copy(url, [...headers, ['upgrade', request.upgrade]], []).end();
    const copy = new Copy(url, headers, callers());
    copies.set(request, copy);
    newestCopy = copy;
    // Version 6, which Node 20 and 22 hold, has no channels for the bodies.
    observe(request, 'onBodySent', (_request, [chunk]) => copy.sent(chunk));
    observe(request, 'onData', (_request, [chunk]) => copy.received(chunk));
  });
  on('bodyChunkSent', ({ request, chunk }) => 'onBodySent' in request || copies.get(request)?.sent(chunk));
  on('bodyChunkReceived', ({ request, chunk }) => 'onData' in request || copies.get(request)?.received(chunk));
  on('headers', ({ request, response }) => {
    const copy = copies.get(request);
    if (!copy || !response) return;
    const headers = Array.isArray(response.headers) ? pairs(response.headers) : Object.entries(response.headers);
    const encodings = headers.filter(([name]) => name.toLowerCase() === 'content-encoding');
    copy.answered({ status: response.statusCode, encoding: encodings.map(([, value]) => String(value)).join() });
  });
  for (const event of ['trailers', 'error']) on(event, ({ request }) => copies.get(request)?.end());
}

/**
 * An async function that returns another's promise is linked to it only a few microtasks later. Anthropic's SDK calls
 * fetch before that, so the functions that await the answer are looked up again once those microtasks have run.
 */
async function addAwaiters(copy: Copy, answer: unknown): Promise<unknown> {
  await new Promise((resolve) => nextTick(resolve));
  guarded(() => copy.addCallers(callers()));
  return await answer;
}

function on(event: string, listener: (message: Message) => unknown): void {
  subscribe(`undici:request:${event}`, (message) => guarded(() => listener(message as Message)));
}

/** Undici lists headers as `[name, value, name, value, …]`. */
function pairs(flat: unknown[]): [string, unknown][] {
  const found: [string, unknown][] = [];
  for (let i = 0; i < flat.length; i += 2) found.push([String(flat[i]), flat[i + 1]]);
  return found;
}
