// A request that is led to the scripted provider carries the URL that it was meant for in its path.
const DIVERTED = /^(?:http:\/\/[^/]+)?\/cacheblame-offline\/(https?)\/(.*)$/s;

export function divertedPath({ protocol, host, pathname, search }: URL): string {
  return `/cacheblame-offline/${protocol.slice(0, -1)}/${host}${pathname}${search}`;
}

/** Takes a URL or a path. Gives any other as it is. */
export function meantUrl(url: string): string {
  return url.replace(DIVERTED, '$1://$2');
}

export function isLoopback(host: string): boolean {
  return /^(?:(?:.+\.)?localhost\.?|(?:::ffff:)?127(?:\.\d+){3}|0\.0\.0\.0|\[?::1?\]?)$/i.test(host);
}
