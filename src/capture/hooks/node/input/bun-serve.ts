// Reports the requests of `Bun.serve`, whose handlers take a `Request` and give a `Response`.
import { lowerCased } from '../copy';
import { guarded, wrap } from '../guarded';
import { Served } from './requests';

interface Server {
  port: number;
}
type Handler = (this: unknown, request: Request, server: Server) => unknown;

export function tapBunServe(bun: object): void {
  wrap(bun, 'serve', (_self, args, serve) => {
    // `node:http` has a tap of its own.
    if ('onNodeHTTPRequest' in Object(args[0])) return serve(...args);
    const tapped = guarded(() => withTappedHandlers(args[0] as Record<string, unknown>));
    return serve(tapped ?? args[0], ...args.slice(1));
  });
}

function withTappedHandlers(options: Record<string, unknown>): object {
  const changed: PropertyDescriptorMap = {};
  if (typeof options.fetch === 'function') changed.fetch = { value: tapped(options.fetch as Handler) };
  if (options.routes) changed.routes = { value: tappedRoutes(options.routes) };
  return Object.create(options, changed) as object;
}

/** A route is a handler, a table of them by method, or something static, which is left as it is. */
function tappedRoutes(route: unknown): unknown {
  if (typeof route === 'function') return tapped(route as Handler);
  if (typeof route !== 'object' || !route || Object.getPrototypeOf(route) !== Object.prototype) return route;
  return Object.fromEntries(Object.entries(route).map(([name, inner]) => [name, tappedRoutes(inner)]));
}

function tapped(handler: Handler): Handler {
  return function (request, server) {
    const watch = guarded(() => watchRequest(request, server));
    const result = handler.call(this, request, server);
    const watched = (response: unknown): unknown => guarded(() => watch?.(response)) ?? response;
    return result instanceof Promise ? result.then(watched) : watched(result);
  };
}

/** Gives the function that takes the handler's result. */
function watchRequest(request: Request, { port }: Server): ((response: unknown) => void) | undefined {
  if (request.headers.has('upgrade')) return undefined;
  const { pathname, search } = new URL(request.url);
  const served = new Served({
    port,
    method: request.method,
    target: pathname + search,
    headers: lowerCased(request.headers),
  });
  const body = request.clone().arrayBuffer();
  const isCopied = body.then((bytes) => served.sent(new Uint8Array(bytes))).catch(() => undefined);
  return (response) => {
    if (!(response instanceof Response)) return served.abandon();
    const cookies = response.headers.getSetCookie();
    // Those of a route's `request.cookies` are added to the response later.
    const later = (request as { cookies?: { toSetCookieHeaders(): string[] } }).cookies?.toSetCookieHeaders() ?? [];
    const headers = [...response.headers].filter(([name]) => name !== 'set-cookie');
    served.answered(response.status, [
      ...headers,
      ...[...cookies, ...later].map((one): [string, string] => ['set-cookie', one]),
    ]);
    // A clone of a stream would go on reading after the client has left, so only JSON is copied.
    const isJson = response.headers.get('content-type')?.startsWith('application/json');
    const reply = isJson ? response.clone().text() : Promise.resolve('');
    Promise.all([reply, isCopied])
      .then(([text]) => served.received(text))
      .catch(() => undefined)
      .finally(() => served.end());
  };
}
