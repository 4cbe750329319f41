import { variableIn, withVariables, type Environment } from '../system/environment';

export type Provider = 'anthropic' | 'openai' | 'gemini';

export const VENDOR_URLS: Record<Provider, string> = {
  anthropic: 'https://api.anthropic.com',
  openai: 'https://api.openai.com/v1',
  gemini: 'https://generativelanguage.googleapis.com',
};

/** The variables that name a base URL. An alias is read by LangChain or LiteLLM, and not by the vendor's SDK. */
export const VARIABLES = [
  { name: 'ANTHROPIC_BASE_URL', provider: 'anthropic', alias: false },
  { name: 'ANTHROPIC_API_URL', provider: 'anthropic', alias: true },
  { name: 'OPENAI_BASE_URL', provider: 'openai', alias: false },
  { name: 'OPENAI_API_BASE', provider: 'openai', alias: true },
  { name: 'GOOGLE_GEMINI_BASE_URL', provider: 'gemini', alias: false },
] as const;

export type Variable = (typeof VARIABLES)[number]['name'];

/** Where each variable's traffic goes. A variable that is absent here is left as it is. */
export type Upstreams = Partial<Record<Variable, string>>;

/** Beside each variable that we set, this one keeps its upstream, for a capture that starts inside another. */
export function upstreamVariable(name: Variable): string {
  return `CACHEBLAME_UPSTREAM_${name}`;
}

/** Keeps one of our base URLs while the Node hook hides it from a program. */
export function hiddenVariable(name: Variable): string {
  return `CACHEBLAME_HIDDEN_${name}`;
}

export function isProxyUrl(url: string): boolean {
  return /^http:\/\/127\.0\.0\.1:\d+\/cacheblame\//.test(url);
}

/** The environment as if no capture had touched it, so that it does not matter whether that capture still runs. */
export function withoutCapture(env: Environment): Environment {
  const changes: Environment = {};
  for (const { name, provider } of VARIABLES) {
    const upstream = variableIn(env, upstreamVariable(name));
    changes[upstreamVariable(name)] = undefined;
    changes[hiddenVariable(name)] = undefined;
    if (!upstream || !isProxyUrl(variableIn(env, name) ?? '')) continue;
    changes[name] = upstream === VENDOR_URLS[provider] ? undefined : upstream;
  }
  return withVariables(env, changes);
}

/** Without this, a client would send its request for our loopback address, key and all, to the network's proxy. */
export function loopbackExemption(env: Environment): Record<string, string> {
  if (!Object.entries(env).some(([name, value]) => value && /^(?:https?|all)_proxy$/i.test(name))) return {};
  const exempt = (list: string | undefined): string => {
    const hosts = (list ?? '').split(/[\s,]+/).filter(Boolean);
    return (hosts.includes('*') || hosts.includes('127.0.0.1') ? hosts : [...hosts, '127.0.0.1']).join();
  };
  const upper = variableIn(env, 'NO_PROXY');
  const lower = variableIn(env, 'no_proxy');
  return { NO_PROXY: exempt(upper || lower), no_proxy: exempt(lower || upper) };
}
