import { readFileSync } from 'node:fs';
import tls from 'node:tls';
import { Agent, EnvHttpProxyAgent, type Dispatcher } from 'undici';
import { variableIn, type Environment } from '../../system/environment';
import type { Notice } from '../record/messages';

/** The agent would have read these itself, whichever language it is written in. */
const CA_VARIABLES = ['NODE_EXTRA_CA_CERTS', 'SSL_CERT_FILE', 'REQUESTS_CA_BUNDLE', 'CURL_CA_BUNDLE'];

/** A model may think in silence for as long as its client is willing to wait. */
const NO_TIMEOUTS = { headersTimeout: 0, bodyTimeout: 0 };

export type Network = (upstream: URL) => Dispatcher;

/** `localhost`, `127.0.0.1` or `[::1]`. */
const LOOPBACK_HOST = /^(?:localhost|127(?:\.\d+){3}|\[::1\])$/;

/** Reaches upstreams as the agent would have: through its HTTPS_PROXY, and trusting its certificates. */
export function createNetwork(env: Environment, notify: (notice: Notice) => void): Network {
  const connect = { secureContext: tls.createSecureContext({ ca: certificates(env, notify) }) };
  const direct = new Agent({ ...NO_TIMEOUTS, connect });
  const setting = (name: string): string => variableIn(env, name) || variableIn(env, name.toUpperCase()) || '';
  let proxied: Dispatcher | undefined;
  return (upstream) => {
    if (LOOPBACK_HOST.test(upstream.hostname)) return direct;
    // Made on first use, so that a malformed proxy address fails the requests that need it and no others.
    proxied ??= new EnvHttpProxyAgent({
      ...NO_TIMEOUTS,
      connect,
      proxyTls: connect,
      // A plain HTTP request is forwarded as it is. Only HTTPS needs a CONNECT tunnel.
      proxyTunnel: false,
      httpProxy: proxyUrl(setting('http_proxy') || setting('all_proxy')),
      httpsProxy: proxyUrl(setting('https_proxy')),
      noProxy: setting('no_proxy'),
    });
    return proxied;
  };
}

function proxyUrl(address: string): string {
  return address === '' || address.includes('://') ? address : `http://${address}`;
}

function certificates(env: Environment, notify: (notice: Notice) => void): string[] {
  const extra = CA_VARIABLES.flatMap((name) => {
    const file = variableIn(env, name);
    try {
      return file ? readFileSync(file, 'utf8') : [];
    } catch (error) {
      notify({ kind: 'network', message: `The certificates in ${name} are not used: ${(error as Error).message}` });
      return [];
    }
  });
  // Node can read the system's store from 22.15 on.
  const { getCACertificates } = tls as { getCACertificates?: (store: string) => string[] };
  return [...tls.rootCertificates, ...(getCACertificates?.('system') ?? []), ...extra];
}
