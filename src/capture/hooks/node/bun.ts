// Bun's fetch publishes no bodies, so it is wrapped. A clone of the response would go on reading after a cancel.
import { callers } from './callers';
import { Copy, isWanted } from './copy';
import { guarded, load, wrap } from './guarded';
import { tapRequests, tapSessions } from './http';

export function tapBun(): void {
  tapFetch();
  for (const name of ['node:http', 'node:https']) {
    wrap(load(name) as object, 'request', (_self, args, original) => {
      const request = original(...args) as object;
      guarded(() => Object.hasOwn(request, 'write') && tapRequests(request));
      return request;
    });
  }
  wrap(load('node:http2') as object, 'connect', (_self, args, original) => {
    const session = original(...args) as object;
    guarded(() => tapSessions(session));
    return session;
  });
}

function tapFetch(): void {
  wrap(globalThis, 'fetch', (_self, args, original) => {
    const copy = guarded(() => copyRequest(...(args as Parameters<typeof fetch>)));
    const answer = original(...args) as Promise<Response>;
    if (!copy) return answer;
    return answer.then(
      (response) => guarded(() => copyResponse(response, copy)) ?? response,
      (error: unknown) => {
        guarded(() => copy.end());
        throw error;
      },
    );
  });
}

function copyRequest(input: string | URL | Request, init?: RequestInit): Copy | undefined {
  const request = input instanceof Request ? input : undefined;
  const url = input instanceof Request ? input.url : String(input);
  if (!isWanted((init?.method ?? request?.method)?.toUpperCase(), url)) return undefined;
  const copy = new Copy(url, new Headers(init?.headers ?? request?.headers), callers());
  const body = init?.body ?? undefined;
  if (typeof body === 'string' || ArrayBuffer.isView(body)) copy.sent(body);
  else {
    // A stream can be read only once, so it is left to the request.
    let whole: Request | Response | undefined;
    if (body === undefined) whole = request?.clone();
    else if (body instanceof Blob || body instanceof ArrayBuffer) whole = new Response(body);
    whole
      ?.arrayBuffer()
      .then((bytes) => copy.sent(new Uint8Array(bytes)))
      .catch(() => undefined);
  }
  return copy;
}

function copyResponse(response: Response, copy: Copy): Response {
  copy.answered({ status: response.status });
  const reader = (response.body as ReadableStream<Uint8Array> | null)?.getReader();
  if (!reader) {
    copy.end();
    return response;
  }
  const end = (): unknown => guarded(() => copy.end());
  const body = new ReadableStream<Uint8Array>({
    async pull(controller) {
      const { done, value } = await reader.read().catch((error: unknown) => {
        end();
        throw error;
      });
      if (done) end();
      if (done) return controller.close();
      guarded(() => copy.received(value));
      controller.enqueue(value);
    },
    cancel(reason) {
      end();
      return reader.cancel(reason);
    },
  });
  const { url, redirected } = response;
  return Object.defineProperties(new Response(body, response), {
    url: { value: url },
    redirected: { value: redirected },
  });
}
