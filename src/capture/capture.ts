import { createHmac, randomBytes } from 'node:crypto';
import type { Notice } from './proxy/messages';
import { RelayThread } from './proxy/supervisor';
import { prepareCapture } from './store/files';
import { loopbackExemption, upstreamVariable, VARIABLES, type Environment, type Upstreams } from './variables';

export type { Notice };

/** The same address gives the same base URLs, so settings that were pasted into a config file stay valid. */
export interface CaptureAddress {
  port: number;
  secret: string;
}

export interface CaptureOptions {
  /** The path of the bundle of proxy/thread.ts. */
  script: string;
  file: string;
  /** Names the network's proxy and extra certificates. */
  env: Environment;
  /** Called once for each distinct notice, and for every restart. */
  onNotice: (notice: Notice) => void;
  /** An earlier capture's address. If its port is taken, another is chosen. */
  address?: CaptureAddress;
}

export interface Capture {
  address: CaptureAddress;
  /** Whether the file already held a capture, which is now being added to. */
  appending: boolean;
  /** Registers the upstreams, beside any earlier ones, and gives the variables to add to a program's environment. */
  environment(upstreams: Upstreams): Promise<Record<string, string>>;
  /** Cuts the calls in flight, writes everything out, and gives the number of turns that were recorded. */
  stop(): Promise<number>;
}

/** Starts the proxy on threads of its own. Rejects if the file cannot be written or is not a capture. */
export async function startCapture(options: CaptureOptions): Promise<Capture> {
  const { script, file, env, onNotice } = options;
  const appending = await prepareCapture(file);
  const relay = new RelayThread({ script, file, env: { ...env } }, onNotice);
  const port = await relay.start(options.address?.port ?? 0);
  const secret = options.address?.secret ?? randomBytes(16).toString('hex');

  async function environment(upstreams: Upstreams): Promise<Record<string, string>> {
    const variables = loopbackExemption(env);
    for (const { name, provider } of VARIABLES) {
      const upstream = upstreams[name];
      if (!upstream) continue;
      const prefix = `http://127.0.0.1:${port}/cacheblame/`;
      // A URL of our own was pasted into the project's settings. Going through it twice would record each turn twice.
      if (upstream.startsWith(prefix)) continue;
      // Other users of the machine can reach the port, but cannot guess the path.
      const token = createHmac('sha256', secret)
        .update(`${provider} ${new URL(upstream).href}`)
        .digest('hex')
        .slice(0, 24);
      await relay.addRoute({ token, provider, upstream });
      variables[name] = prefix + token + (provider === 'openai' ? '/v1' : '');
      variables[upstreamVariable(name)] = upstream;
    }
    return variables;
  }

  return { address: { port, secret }, appending, environment, stop: () => relay.stop() };
}
