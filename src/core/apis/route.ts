import { asArray, asString, at } from '../base/json';
import { memoised } from '../base/memoise';
import type { Exchange } from '../model/exchange';
import { hostOf, hostProviderOf } from '../providers';
import type { Provider } from '../providers/provider';

/** The way that a request took to its model. */
export interface Route {
  /** Empty where the log has no URL. */
  host: string;
  port?: string;
  provider?: Provider;
  /** The cloud region, or on Azure the resource. */
  region?: string;
  /** The provider that a router passed it to. */
  upstream?: string;
  /** A digest of the headers that name the account. */
  account?: string;
}

const REGIONS = [
  /^bedrock[\w-]*\.([\w-]+)\./,
  /^([\w-]+)-aiplatform\./,
  /^([\w-]+)\.[\w.]+\.azure\.com/,
  /^([a-z]{2})\.api\.openai\.com/,
  /\/locations\/([\w-]+)/,
];
const PROFILE = /(?:^|\/)(us|eu|apac|au|jp|global)\.(?:anthropic|amazon)\./;

const routesOf = memoised((url) =>
  memoised((model): Route => {
    const host = hostOf(url);
    return {
      host,
      port: /^[^/]*\/\/[^/]*:(\d+)(?:\/|$)/.exec(url)?.[1],
      provider: hostProviderOf({ model, url: host }),
      region: regionIn(url.slice(url.indexOf(host))) ?? PROFILE.exec(model)?.[1],
      upstream: undefined,
      account: undefined,
    };
  }),
);

export function routeOf({ url = '', headers, response }: Exchange, model: string | null): Route {
  const route = routesOf(url)(model ?? '');
  const endpoints = asArray(at(response, 'openrouter_metadata', 'endpoints', 'available'));
  const selected = endpoints.find((endpoint) => at(endpoint, 'selected'));
  const upstream = asString(response?.provider ?? at(selected, 'provider'));
  const account = headers?.['cacheblame-account'];
  return upstream === undefined && account === undefined ? route : { ...route, upstream, account };
}

function regionIn(address: string): string | undefined {
  return REGIONS.map((pattern) => pattern.exec(address)?.[1]).find(Boolean);
}
