import type { IncomingMessage } from 'node:http';
import type { Provider } from '../variables';

export interface ProxyRoute {
  /** The secret path segment that selects this route. */
  token: string;
  provider: Provider;
  upstream: string;
}

export interface ProxyTarget {
  upstream: URL;
  /** The path and query to ask the upstream for, with the client's own spelling kept. */
  path: string;
}

export interface ProxyRefusal {
  status: number;
  message: string;
}

/** A request chooses among the routes that the host registered, and can never name an upstream of its own. */
export function findTarget(request: IncomingMessage, routes: ProxyRoute[]): ProxyTarget | ProxyRefusal {
  const { host, origin, 'sec-fetch-site': site } = request.headers;
  // Node's fetch sends sec-fetch-mode too, but only browsers send these two.
  if (origin !== undefined || site !== undefined) return { status: 403, message: 'Web pages may not use this proxy.' };
  if (!['127.0.0.1', 'localhost'].some((name) => host === `${name}:${request.socket.localPort}`)) {
    return { status: 403, message: 'This proxy answers only to its own loopback address.' };
  }

  const [, token, path = '', query] = /^\/cacheblame\/(\w+)(\/[^?]*)?(?:\?(.*))?$/.exec(request.url ?? '') ?? [];
  const route = routes.find((candidate) => candidate.token === token);
  if (!route) return { status: 404, message: 'This base URL is not one of the running capture. Start a new one.' };

  const upstream = new URL(route.upstream);
  const queries = [upstream.search.slice(1), query].filter(Boolean).join('&');
  return { upstream, path: (joinPath(route, upstream.pathname, path) || '/') + (queries && `?${queries}`) };
}

function joinPath({ provider }: ProxyRoute, basePath: string, path: string): string {
  const base = basePath.replace(/\/+$/, '');
  // Our OpenAI base URL ends in /v1, which stands for the whole of the upstream's path.
  if (provider === 'openai' || base.endsWith('/v1')) return base + path.replace(/^\/v1(?=\/|$)/, '');
  // The AI SDK reads the same variable as Anthropic's own SDK, but expects the version to be in it.
  const lacksVersion = provider === 'anthropic' && /^\/(?:messages|files|skills)\b/.test(path) && !/\/v\d/.test(base);
  return base + (lacksVersion ? '/v1' : '') + path;
}
